import Foundation
import ModelGenTestSupport
import Testing

@_spi(Generated) @testable import ModelGenRuntime

/// Changes that look harmless, and would leave other values than the app expects.
@Suite struct MigrationLossTests {
    @Test func aClosureRunsWhereTheChangeIsAlsoSafe() throws {
        let store = try EvolvingStore(entity("Item", "", "price int64", "code string?", "size int16")) {
            try $0.make("Item", ["price": 1999, "size": 3])
        }
        let policy = MigrationPolicy.converting("Item.price") { (cents: Int64) in Decimal(cents) / 100 }
            .converting("Item.code") { (old: String?) in old ?? "legacy" }
            .converting("Item.added") { (_: Int32?) in 5 }
            // For a release in between, in which it was a string.
            .converting("Item.size") { (old: Int16) in "\(old) kB" }
        let model = entity(
            "Item", "", "price decimal", #"code string "default": """#, #"added int32 "default": 0"#, "size int32")
        for entities in [model, model + entity("Tag")] {
            let context = try store.open(entities, policy)
            #expect(
                try ["price", "code", "added", "size"].flatMap { try context.column("Item", $0) } == [
                    "19.99", "legacy", "5", "3",
                ])
        }
    }

    @Test(arguments: [">", ">>"]) func anOrderIsKeptOrItsLossRefused(inverse: String) throws {
        func model(_ name: String, isOrdered: Bool = true) -> String {
            entity("List", "", #"\#(name) >>Song "inverse": "list", "ordered": \#(isOrdered)"#)
                + entity("Song", "", "title string", #"list \#(inverse)List? "inverse": "\#(name)""#)
        }
        let store = try EvolvingStore(model("tracks")) { context in
            let songs = try ["a", "b", "c"].map { try context.make("Song", ["title": $0]) }
            try context.make("List", ["tracks": [songs[2], songs[0], songs[1]]])
        }
        #expect(try store.refusal(model("songs", isOrdered: false)) == ["List.tracks"])
        let oneWay = entity("List") + entity("Song", "", "title string", "list \(inverse)List?")
        #expect(try store.refusal(oneWay) == ["List.tracks"])
        #expect(try store.open(model("songs")).column("List", "songs.title") == ["c,a,b"])
    }

    @Test func goingBackOverASwapIsRightOrRefused() throws {
        let plain = entity("Person", "", "first string", "last string")
        let swapped = entity(
            "Person", "", #"first string "renamedFrom": "last""#, #"last string "renamedFrom": "first""#)
        let store = try EvolvingStore(plain) { try $0.make("Person", ["first": "A", "last": "B"]) }
        for (model, first) in [(swapped, "B"), (plain, "A"), (swapped, "B")] {
            #expect(try store.open(model).column("Person", "first") == [first])
        }
        // A model that the store never had may be from before the swap or after it.
        #expect(try store.refusal(plain + entity("Tag")) == ["Person.first", "Person.last"])
    }

    @Suite struct Transformables {
        let folder: TemporaryFolder

        init() throws {
            folder = try TemporaryFolder()
            let context = try open([Int64].self)
            for json in ["[1,2]", "[]"] {
                try context.make("Trip").setStoredValue(.binary(Data(json.utf8)), at: 0)
            }
            try context.save()
        }

        func open(_ type: any (Codable & SendableMetatype).Type, _ policy: MigrationPolicy = .inferred) throws
            -> ManagedObjectContext
        {
            let json = #"{"version": 1, "name": "Test", "entities": [\#(entity("Trip", "", "stops transformable?"))]}"#
            let model = ManagedObjectModel(_schema: _Schema(modelJSON: json, transformables: ["Trip.stops": type]))
            return try PersistentContainer(model: model, url: folder["store"], migration: policy).newContext()
        }

        func stored(_ context: ManagedObjectContext) throws -> [String] { try context.sql("SELECT stops FROM Trip") }

        @Test func aNewTypeIsRefusedUntilItIsConverted() throws {
            let error = #expect(throws: MigrationError.self) { try open([String].self) }
            #expect(error?.description.contains("Trip.stops: changed from Array<Int64> to Array<String>") == true)
            #expect(throws: MigrationError.self) {
                try open([String].self, .converting("Trip.stops") { (old: Data) in old })
            }
            let policy = MigrationPolicy.converting("Trip.stops") { (old: [Bool]) in old.map(\.description) }
                .converting("Trip.stops") { (old: [Int64]) in old.map(String.init) }
            for _ in 0..<2 { #expect(try stored(open([String].self, policy)) == [#"["1","2"]"#, "[]"]) }
        }

        @Test func anAcceptedLossTakesOnlyWhatDoesNotDecode() throws {
            #expect(try stored(open([String].self, .allowingLoss(of: ["Trip.stops"]))) == ["", "[]"])
        }

        @Test func aStepReadsTheOldType() throws {
            let policy = MigrationPolicy.inferred.step("sum", replacing: ["Trip.stops"]) { step in
                try step.forEach(EntityRequest(entityName: "Trip")) { old, trip in
                    let sum = try old.value("stops", as: [Int64].self)?.reduce(0, +)
                    trip.setStoredValue(try TransformableCoding.encode(sum), at: 0)
                }
            }
            #expect(try stored(open(Int64.self, policy)) == ["3", "0"])
        }

        @Test func aStoreThatKnowsNoTypesTakesTheApps() throws {
            _ = try open([Int64].self).sql("DELETE FROM _modelgen WHERE name LIKE 'type %'")
            #expect(try stored(open([Int32].self)) == ["[1,2]", "[]"])
            #expect(throws: MigrationError.self) { try open([Int64].self) }
        }
    }
}
