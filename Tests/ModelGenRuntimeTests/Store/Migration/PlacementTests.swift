import Foundation
import Testing

@testable import ModelGenRuntime

/// Where stores stand that did not simply have the first few versions of a history.
@Suite struct PlacementTests {
    static let plain = entity("Item", "", "size int32")
    static let noted = entity("Item", "", "size int32", "note string?")

    func scaling(_ entities: String, by factor: Int, as name: String) throws -> ModelVersion {
        try version(entities).mapping("size", to: "size", as: name) { ($0 as Int) * factor }
    }

    /// A store as release 0.2 left it: with no versions, and with the names of its steps.
    func earlierStore(_ entities: String, steps: [String] = [], _ values: KeyValuePairs<String, Any?> = ["size": 1])
        throws -> EvolvingStore
    {
        try EvolvingStore(entities) { context in
            for name in steps { _ = try context.sql("INSERT INTO _modelgen VALUES ('step \(name)', '\(name)')") }
            try context.make("Item", values)
        }
    }

    func store(_ versions: [ModelVersion], _ values: KeyValuePairs<String, Any?> = ["size": 1]) throws -> EvolvingStore
    {
        try EvolvingStore(release(versions)) { try $0.make("Item", values) }
    }

    @Test func aNewStoreStartsAtTheNewestVersion() throws {
        let versions = try [version(Self.plain), scaling(Self.plain, by: 2, as: "double")]
        let store = try store(versions)
        #expect(try store.open(release(versions)).column("Item", "size") == ["1"])
    }

    @Test func aNewerStoreIsRefused() throws {
        let renamed = entity("Item", "", #"length int32 "renamedFrom": "size""#)
        let versions = try [version(Self.plain), scaling(Self.plain, by: 2, as: "double"), version(renamed)]
        let store = try store(versions, ["length": 1])
        #expect(try store.refusal(release(versions[...1])) == ["version 3"])
        #expect(try store.refusal(release(versions[...0])) == ["double"])
        #expect(try store.refusal(renamed) == ["double"])
    }

    @Test func aReadOnlyStoreOfFormat1Opens() throws {
        let store = try earlierStore(Self.noted, steps: ["triple"])
        let model = try release([
            version(Self.plain), scaling(Self.noted, by: 2, as: "double"), scaling(Self.noted, by: 3, as: "triple"),
        ])
        let container = try PersistentContainer(model: model, url: store.url, options: StoreOptions(isReadOnly: true))
        #expect(try container.newContext().column("Item", "size") == ["1"])
    }

    @Test(arguments: [
        (plain, [], "30"), (plain, ["double", "unknown"], "15"), (noted, ["double"], "5"), (noted, [], "10"),
        (noted, ["double", "quintuple"], "1"),
    ])
    func anEarlierStoreIsPlacedByItsModelAndItsStepNames(entities: String, steps: [String], size: String) throws {
        let model = try release([
            version(Self.plain), scaling(Self.plain, by: 2, as: "double"), scaling(Self.noted, by: 3, as: "triple"),
            scaling(Self.noted, by: 5, as: "quintuple"),
        ])
        let store = try earlierStore(entities, steps: steps)
        for _ in 0..<2 { #expect(try store.open(model).column("Item", "size") == [size]) }
    }

    @Test(arguments: [(false, "nil"), (true, "kept")])
    func aModelThatRecursCountsAsTheLaterOnlyIfThatCameBeforeTheHistory(isRetroactive: Bool, note: String) throws {
        let model = try release([
            ModelVersion(describe(Self.noted), isRetroactive: isRetroactive),
            ModelVersion(describe(Self.plain), dropping: ["Item.note"], isRetroactive: isRetroactive),
            version(Self.noted),
        ])
        let store = try earlierStore(Self.noted, ["size": 1, "note": "kept"])
        #expect(try store.open(model).column("Item", "note") == [note])
    }

    @Test func aStoreFromBeforeTheFirstVersionTakesEveryStep() throws {
        let model = try release([
            version(entity("Item", "", "size int32", "a bool?", "b bool?")),
            scaling(entity("Item", "", "size int32", "a bool?", "b bool?", "note string?"), by: 2, as: "double"),
            version(Self.noted, dropping: ["Item.a", "Item.b"]),
        ])
        let store = try earlierStore(Self.plain)
        #expect(try store.open(model).column("Item", "size") == ["2"])
    }

    @Test func aRecordedStepAcceptsNoLossWithoutRunning() throws {
        let moving = try version(Self.plain).withStep("move", replacing: ["Item.note"]) { _ in Issue.record("it ran") }
        let store = try earlierStore(Self.noted, steps: ["move"])
        #expect(try store.refusal(release([version(Self.noted), moving])) == ["Item.note"])
    }

    @Test func aDevelopmentBuildsStoreTakesTheStepThatIsLockedLater() throws {
        let first = try version(Self.plain)
        let wider = entity("Item", "", #"length decimal "renamedFrom": "size""#)
        let store = try store([first])
        _ = try store.open(ManagedObjectModel(describe(wider), versions: [first]))
        let locked = try version(wider).mapping("size", to: "length", as: "units") { Decimal($0 as Int32) / 100 }
        #expect(try store.open(release([first, locked])).column("Item", "length") == ["0.01"])
    }

    @Test func storesOfAHotfixAndOfMainBothOpenAfterTheMerge() throws {
        let first = try version(entity("Item", "", "size int32", "code string?", #"kind string "default": "x""#))
        func fixing(_ entities: String) throws -> ModelVersion {
            try version(entities).mapping("code", to: "number", as: "fix", replacing: ["Item.code"]) {
                Int($0 as String)
            }
        }
        let hotfix = try fixing(entity("Item", "", "size int64", "number int32?", "kind string?") + entity("Log"))
        let main = try scaling(
            entity("Item", "", "size int32", "code string?", #"kind string "default": "x""#, "note string?"), by: 2,
            as: "double")
        let merged = try fixing(
            entity("Item", "", "size int64", "number int32?", "kind string?", "note string?") + entity("Log"))
        for shipped in [hotfix, main] {
            let store = try store([first], ["size": 1, "code": "7"])
            let context = try store.open(release([first, shipped]))
            let isHotfix = shipped.step?.name == "fix"
            if isHotfix {
                try context.all("Item")[0].setValue(nil, forKey: "kind")
                try context.make("Log")
                try context.save()
            }
            let after = try store.open(release([first, main, merged]))
            #expect(try after.column("Item", "size") == ["2"])
            #expect(try after.column("Item", "number") == ["7"])
            #expect(try after.column("Item", "kind") == [isHotfix ? "nil" : "x"])
            #expect(try after.all("Log").count == (isHotfix ? 1 : 0))
        }
    }

    @Test func theObjectsOfAnEntityThatAHotfixMadeConcreteWaitForTheMerge() throws {
        let child = entity("Part", #""parent": "Item""#)
        let first = try version(entity("Item", #""abstract": true"#, "size int32") + child)
        let main = try version(entity("Item", #""abstract": true"#, "size int32", "note string?") + child)
        let store = try store([first, version(Self.plain + child)])
        let merged = try release([first, main, version(Self.noted + child)])
        #expect(try store.open(merged).column("Item", "size") == ["1"])
    }

    @Test func whatNoVersionHasIsRefusedUntilOneDropsIt() throws {
        let first = try version(Self.plain)
        let store = try store([first, version(Self.noted)])
        let versions = try [first, scaling(Self.plain, by: 2, as: "double")]
        #expect(try store.refusal(release(versions)) == ["Item.note"])
        let error = #expect(throws: MigrationError.self) { try store.open(release(versions)) }
        #expect(error?.description.contains("--print-model") == true)
        let mended = try versions + [version(Self.noted), version(Self.plain, dropping: ["Item.note"])]
        #expect(try store.open(release(mended)).column("Item", "size") == ["2"])
    }

    @Test(arguments: [[], ["Box.size"]]) func aHotfixsMembersOfACompositeWaitForTheMerge(dropped: [String]) throws {
        func box(_ members: [String], dropping: [String] = []) throws -> ModelVersion {
            let attributes = members.map { $0.split(separator: " ") }.map {
                #"{"name": "\#($0[0])", "type": "\#($0[1])", "optional": true}"#
            }
            let size = #"{"name": "Size", "attributes": [\#(attributes.joined(separator: ","))]}"#
            let model = try describe(entity("Box", "", #"size composite "composite": "Size""#), composites: size)
            return ModelVersion(model, dropping: dropping)
        }
        let first = try box(["w int16", "old int16"])
        let store = try EvolvingStore(release([first, box(["w int64", "old int16", "d int16"])])) {
            try $0.make("Box", ["size": ["w": 70000, "old": 1, "d": 3]])
        }
        let rest = dropped.isEmpty ? ["old int16", "h int16"] : []
        let main = try box(["w int16"] + rest, dropping: dropped)
        #expect(try store.refusal(release([first, main])).contains("Box.size"))
        let merged = try store.open(release([first, main, box(["w int64", "d int16"] + rest)]))
        #expect(try merged.column("Box", "size") == [dropped.isEmpty ? "d=3,old=1,w=70000" : "d=3,w=70000"])
    }

    @Test(arguments: ["cafe\u{301}", "\u{301}a", "it's \"a\"\nstep *", "42", " "])
    func aStepOfAnyNameRunsOnce(name: String) throws {
        let first = try version(Self.plain)
        let fix = try scaling(Self.plain, by: 2, as: name)
        let store = try store([first])
        _ = try store.open(release([first, fix]))
        let merged = try [first, version(Self.noted), scaling(Self.noted, by: 2, as: name)]
        #expect(try store.open(release(merged)).column("Item", "size") == ["2"])
    }
}
