import Foundation
import ModelGenRuntime
import Testing

/// It is read from its columns alone.
private struct Tally: EntityValue, Decodable, Equatable {
    static let entityName = "Sample"
    var objectID: ManagedObjectID?
    var id: Int = 1
    var long: Int
    var text: String?
    var real: Float?
}

private struct Memo: EntityValue, Decodable {
    static let entityName = "Note"
    var objectID: ManagedObjectID?
    var text: String
}

private struct Sale: EntityValue, Decodable {
    struct Item: EntityValue, Decodable {
        static let entityName = "Line"
        let position: Int
        var count: Int
    }

    struct Buyer: EntityValue, Decodable {
        static let entityName = "Customer"
        var objectID: ManagedObjectID?
        var name: String
        var notes: [Memo]
    }

    static let entityName = "Order"
    var objectID: ManagedObjectID?
    var paid: Date?
    var customer: Buyer
    var lines: [Item]
}

/// A struct that was fetched writes its own edits, and erases nobody else's.
@Suite struct StaleStructTests {
    private let shop: Shop
    private var context: ManagedObjectContext { shop.context }

    init() throws {
        shop = try Shop()
        try shop.decode(Sample.self, "{'id': 1, 'long': 100, 'text': 'old', 'real': 0.1}")
        try shop.decode(
            Customer.self,
            """
            {'email': 'a', 'notes': [{'text': 'one'}],
             'orders': [{'number': 1, 'lines': [{'position': 1}]}, {'number': 2}]}
            """)
        try shop.reopen()
    }

    private func tally() throws -> Tally { try Tally.fetchAll(in: context)[0] }

    private func sale() throws -> Sale { try Sale.fetchAll(in: context)[0] }

    /// Saves as an app does that hands a copy to a background task.
    private func saveCopy(_ value: some EntityValue) throws {
        let other = shop.container.newContext()
        try value.save(in: other)
        try other.save()
        try shop.reopen()
    }

    @Test(arguments: [5, 10], [false, true]) func twoEditsOfOneValueConflict(second: Int, isFromObject: Bool) throws {
        var early = try tally()
        var late = try isFromObject ? Tally(shop.all("Sample")[0]) : tally()
        early.long += 10
        late.long += second
        try saveCopy(early)
        #expect(throws: ConflictError.self) { try late.save(in: context) }
        #expect(try tally().long == 110)
    }

    @Test func soDoTwoVariablesFromOneFetch() throws {
        var early = try tally()
        var late = early
        (early.long, late.long) = (110, 105)
        try early.save(in: context)
        #expect(throws: ConflictError.self) { try late.save(in: context) }
    }

    @Test(arguments: [(MergePolicy.objectWins, 105), (.storeWins, 110)])
    func aMergePolicySettlesTheConflict(policy: MergePolicy, result: Int) throws {
        var (early, late) = (try tally(), try tally())
        (early.long, late.long, late.text) = (110, 105, "new")
        try saveCopy(early)
        context.mergePolicy = policy
        try late.save(in: context)
        #expect(try tally().long == result)
        #expect(try tally().text == "new")
    }

    @Test func whatItDidNotChangeIsNotPutBack() throws {
        var (early, late) = (try tally(), try tally())
        (early.long, early.real) = (110, 2)
        try saveCopy(early)
        for text in ["new", "newer"] {
            late.text = text
            try late.save(in: context)
            #expect(try tally() == Tally(objectID: late.objectID, long: 110, text: text, real: 2))
        }
        late.long += 5
        #expect(throws: ConflictError.self) { try late.save(in: context) }
    }

    @Test(arguments: [false, true]) func itCanBeSavedAgainAndEditedAgain(asCopy: Bool) throws {
        var value = try tally()
        for number in [110, 110, 120, 100] {
            value.long = number
            if asCopy { try saveCopy(value) } else { try value.save(in: context) }
            #expect(try tally().long == number)
        }
    }

    @Test func aSaveThatWasRolledBackCanBeRepeated() throws {
        var value = try tally()
        for number in [110, 120] {
            value.long = number
            try value.save(in: context)
        }
        context.rollback()
        try value.save(in: context)
        #expect(try tally().long == 120)
    }

    @Test func butAnEditThatARivalHasUndoneStaysUndone() throws {
        var value = try tally()
        value.long = 110
        try saveCopy(value)
        try shop.all("Sample")[0].setValue(100, forKey: "long")
        try value.save(in: context)
        #expect(try tally().long == 100)
    }

    @Test func oneThatWasMadeOrDecodedIsAnAssignment() throws {
        let id = try #require(try tally().objectID)
        let decoded = try shop.decode(ManagedObjectID.self, shop.encode(id))
        #expect(Set([id, decoded]).count == 1)
        for value in [Tally(long: 100), Tally(objectID: decoded, long: 100)] {
            try shop.all("Sample")[0].setValue(110, forKey: "long")
            try value.save(in: context)
            #expect(try tally().long == 100)
        }
    }

    @Test func aConstantIDIsFetchedAndGuardsToo() throws {
        struct Fixed: EntityValue, Decodable {
            static let entityName = "Note"
            let objectID: ManagedObjectID?
            var text: String
        }
        var (early, late) = (try Fixed.fetchAll(in: context)[0], try Fixed.fetchAll(in: context)[0])
        for text in ["two", "three"] {
            early.text = text
            try early.save(in: context)
        }
        late.text = "four"
        #expect(throws: ConflictError.self) { try late.save(in: context) }
        #expect(try shop.all("Note").map { $0.text("text") } == ["three"])
    }

    @Test func nestedValuesAndMembersAreNotPutBack() throws {
        var (early, late) = (try sale(), try sale())
        early.lines[0].count = 7
        early.lines.append(.init(position: 2, count: 8))
        early.customer.name = "Ann"
        try saveCopy(early)
        for text in ["two", "three"] {
            late.customer.notes[0].text = text
            try late.save(in: context)
            #expect(try sale().customer.notes.map(\.text) == [text])
        }
        #expect(try sale().lines.map(\.count) == [7, 8])
        #expect(try sale().customer.name == "Ann")
        late.lines = []
        #expect(throws: ConflictError.self) { try late.save(in: context) }
    }

    @Test func aValueThatTwoOthersShareIsNotPutBack() throws {
        var sales = try Sale.fetchAll(in: context)
        sales[0].customer.name = "Ann"
        try saveCopy(sales[0].customer)
        try saveCopy(sales[1].customer)
        try saveCopy(sales[1])
        #expect(try sale().customer.name == "Ann")
    }

    @Test func aMemberThatIsInsertedAnewDoesNotReplaceAnEditedOne() throws {
        struct Writer: EntityValue, Decodable {
            struct Text: EntityValue, Decodable {
                static let entityName = "Note"
                let text: String
            }
            static let entityName = "Customer"
            var objectID: ManagedObjectID?
            let notes: [Text]
        }
        let writer = try Writer.fetchAll(in: context)[0]
        try writer.save(in: context)
        try shop.all("Customer")[0].get("notes", as: [ManagedObject].self)?[0].setValue("two", forKey: "text")
        #expect(throws: ConflictError.self) { try writer.save(in: context) }
    }
}
