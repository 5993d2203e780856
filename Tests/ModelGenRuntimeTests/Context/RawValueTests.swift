import Foundation
@_spi(Generated) import ModelGenRuntime
import Testing

private final class Ticket: ManagedObject {}

private enum Priority: String, CaseIterable, Comparable {
    case low, medium, high

    static func < (lhs: Self, rhs: Self) -> Bool { allCases.firstIndex(of: lhs)! < allCases.firstIndex(of: rhs)! }
}

/// It has an order, but no list of its values.
private struct Word: RawRepresentable, Comparable {
    let rawValue: String

    static func < (lhs: Self, rhs: Self) -> Bool { lhs.rawValue.count < rhs.rawValue.count }
}

private struct Bytes: RawRepresentable, Equatable { let rawValue: UInt64 }

private struct Flags: OptionSet { let rawValue: UInt64 }

private struct Volume: EntityValue, Decodable {
    static let entityName = "Ticket"
    var objectID: ManagedObjectID?
    var priority: String?
    var size: UInt64
}

/// Users' own types over a string or a number.
@Suite struct RawValueTests {
    private let shop: Shop
    private let priority = Field<Ticket, Priority>(_rawKey: "priority", in: nil)
    private let huge: UInt64 = 1 << 63 + 5

    init() throws {
        shop = try Shop(
            entities: """
                { 'name': 'Ticket', 'attributes': [
                  { 'name': 'priority', 'type': 'string', 'optional': true },
                  { 'name': 'size', 'type': 'int64', 'default': 0 }] }
                """, classes: ["Ticket": Ticket.self])
    }

    private func insertPriorities(saving: Bool) throws {
        for name in ["medium", "high", "low"] {
            try shop.insert("Ticket", ["priority": name])
            if saving { try shop.context.save() }
        }
    }

    private func names(_ request: EntityRequest<Ticket>) throws -> [String?] {
        try shop.context.fetch(request).map { $0.text("priority") }
    }

    @Test func aFilterFollowsTheEnumsOwnOrder() throws {
        try insertPriorities(saving: true)
        try shop.insert("Ticket")
        #expect(try names(Ticket.all().filter(priority > .low)) == ["medium", "high"])
        #expect(try names(Ticket.all().filter(priority >= .high)) == ["high"])
        #expect(try names(Ticket.all().filter(priority <= .medium)) == ["medium", "low"])
        #expect(try names(Ticket.all().filter(priority < .low)) == [])
        #expect(try names(Ticket.all().filter(priority.rawValue > "low")) == ["medium"])
    }

    @Test(arguments: [false, true]) func aSortFollowsTheTypesOwnOrder(isSaved: Bool) throws {
        try insertPriorities(saving: isSaved)
        #expect(try names(Ticket.all().sorted(by: priority)) == ["low", "medium", "high"])
        #expect(try names(Ticket.all().sorted(by: priority, .descending).limit(1)) == ["high"])
        #expect(try names(Ticket.all().sorted(by: priority.rawValue)) == ["high", "low", "medium"])
        let word = Field<Ticket, Word>(_rawKey: "priority", in: nil)
        #expect(try names(Ticket.all().sorted(by: word)) == ["low", "high", "medium"])
    }

    @Test func soDoAggregates() throws {
        try insertPriorities(saving: true)
        try shop.insert("Ticket", ["priority": "urgent"])
        let values = Ticket.all()._values(of: priority)
        #expect(try shop.context.min(values) == .low)
        #expect(try shop.context.max(values) == .high)
        #expect(try shop.context.distinct(values) == [nil, .low, .medium, .high])
    }

    @Test func aDefaultThatTheEnumLacksIsNeverAnotherCase() async throws {
        let result = await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) {
            _ = _defaultCase("urgent") as Priority
        }
        let message = String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
        #expect(message.contains("urgent is not a raw value of Priority"))
    }

    @Test func anUnsignedNumberThatWouldWrapIsRefused() throws {
        #expect(throws: EntityValueError.self) { try Volume(size: huge).save(in: shop.context) }
        let ticket = Ticket(context: shop.context)
        #expect(throws: ModelError.self) { try ticket.setValue(huge, forKey: "size") }
        ticket._setRaw("size", Bytes(rawValue: huge))
        #expect(try shop.context.refusals() == ["Ticket.size type"])
        ticket._set("size", Optional(UInt(huge)))
        #expect(try shop.context.refusals() == ["Ticket.size type"])
    }

    @Test func aSnapshotRefusesItToo() throws {
        struct Copy: EntitySnapshot {
            typealias _Entity = Ticket
            var _storage: _SnapshotStorage
        }
        var copy = Copy(Ticket(context: shop.context))
        copy._storage._setRaw("size", Bytes(rawValue: huge))
        #expect(throws: ModelError.self) { try copy.save(in: shop.context) }
    }

    @Test func oneThatIsStoredWrappedReadsAndSavesAsBefore() throws {
        let ticket = try shop.insert("Ticket", ["size": Int64(bitPattern: huge)])
        try shop.context.save()
        #expect(ticket._getRaw("size") == Bytes(rawValue: huge))
        ticket._setRaw("size", Bytes(rawValue: huge))
        var volume = try Volume(ticket)
        #expect(volume.size == huge)
        volume.priority = "low"
        try volume.save(in: shop.context)
        try shop.context.save()
        #expect(ticket.text("priority") == "low")
    }

    @Test func anOptionSetHasAll64Bits() throws {
        let ticket = Ticket(context: shop.context)
        ticket._setRaw("size", Flags(rawValue: huge))
        try shop.context.save()
        #expect(ticket._getRaw("size") == Flags(rawValue: huge))
    }
}
