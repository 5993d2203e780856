import Foundation
import ModelGenChanges
import ModelGenTestSupport
import Testing

@_spi(Generated) @testable import ModelGenRuntime

/// Changes that look harmless, and would leave other values than the app expects.
@Suite struct MigrationLossTests {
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

        static let entities = entity("Trip", "", "stops transformable?")

        func open(_ type: any (Codable & SendableMetatype).Type, versions: [ModelVersion] = []) throws
            -> ManagedObjectContext
        {
            let json = #"{"version": 1, "name": "Test", "entities": [\#(Self.entities)]}"#
            let schema = _Schema(modelJSON: json, transformables: ["Trip.stops": type])
            let model = ManagedObjectModel(_schema: schema, versions: versions)
            return try PersistentContainer(model: model, url: folder["store"]).newContext()
        }

        func version(_ type: String, dropping: [String] = []) throws -> ModelVersion {
            let model = StoredModel(try describe(Self.entities), swiftTypes: ["Trip.stops": type])
            return ModelVersion(model, digest: nil, dropping: dropping, isRetroactive: false)
        }

        func stored(_ context: ManagedObjectContext) throws -> [String] { try context.sql("SELECT stops FROM Trip") }

        @Test func aNewTypeIsRefusedUnlessAVersionAnswersIt() throws {
            for versions in [[], [try version("Array<String>")]] {
                let error = #expect(throws: MigrationError.self) { try open([String].self, versions: versions) }
                #expect(error?.description.contains("Trip.stops: changed from Array<Int64> to Array<String>") == true)
            }
            let versions = [try version("Array<Int64>"), try version("Array<String>", dropping: ["Trip.stops"])]
            #expect(try stored(open([String].self, versions: versions)) == ["", ""])
        }

        @Test func aHotfixsNewTypeIsNotDroppedAgainAfterTheMerge() throws {
            let first = try version("Array<Int64>")
            let fix = try version("Array<String>", dropping: ["Trip.stops"])
            let hotfix = try open([String].self, versions: [first, fix])
            try hotfix.all("Trip")[0].setStoredValue(.binary(Data(#"["Oslo"]"#.utf8)), at: 0)
            try hotfix.save()
            let merged = [first, first.withStep("main") { _ in }, fix]
            #expect(try stored(open([String].self, versions: merged)) == [#"["Oslo"]"#, ""])
        }

        @Test func aNewTypeIsDroppedByItsEntitysOldName() throws {
            let tours = entity("Tour", #""renamedFrom": "Trip""#, "stops transformable?")
            let renamed = StoredModel(try describe(tours), swiftTypes: ["Tour.stops": "Array<String>"])
            let model = try release([
                version("Array<Int64>"),
                ModelVersion(renamed, digest: nil, dropping: ["Trip.stops"], isRetroactive: false),
            ])
            let context = try PersistentContainer(model: model, url: folder["store"]).newContext()
            #expect(try context.sql("SELECT stops FROM Tour") == ["", ""])
        }

        @Test func aStepReadsTheOldType() throws {
            let sum = try version("Int64").withStep("sum", replacing: ["Trip.stops"]) { step in
                try step.forEach("Trip") { old, trip in
                    let sum = try old.value("stops", as: [Int64].self)?.reduce(0, +)
                    trip.setStoredValue(try TransformableCoding.encode(sum), at: 0)
                }
            }
            #expect(try stored(open(Int64.self, versions: [version("Array<Int64>"), sum])) == ["3", "0"])
        }

        @Test func aStoreThatKnowsNoTypesTakesTheApps() throws {
            _ = try open([Int64].self).sql("DELETE FROM _modelgen WHERE name LIKE 'type %'")
            #expect(try stored(open([Int32].self)) == ["[1,2]", "[]"])
            #expect(throws: MigrationError.self) { try open([Int64].self) }
        }
    }
}
