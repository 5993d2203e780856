import Foundation
import Testing

@testable import ModelGenRuntime

/// Histories that go wrong where a store jumps straight to the newest model.
@Suite struct SkippedReleaseTests {
    /// What the last version's only entity holds for one `Item`, which must be the same with and without skipping.
    func outcome(_ versions: [ModelVersion], from values: KeyValuePairs<String, Any?>, reading key: String) throws
        -> [String]
    {
        let outcomes = try [Array(versions.indices.dropFirst()), [versions.count - 1]].map { stops in
            let store = try EvolvingStore(release(versions[...0])) { try $0.make("Item", values) }
            let contexts = try stops.map { try store.open(release(versions[...$0])) }
            let context = try #require(contexts.last)
            return try context.column(context.graph.model.layout.entities[0].name, key)
        }
        #expect(outcomes[0] == outcomes[1])
        return outcomes[1]
    }

    func item(_ property: String, dropping: [String] = []) throws -> ModelVersion {
        try version(entity("Item", "", property), dropping: dropping)
    }

    @Test func textToCentsToADouble() throws {
        let versions = try [
            item("price string"),
            item("price int64").mapping("price", to: "price", as: "cents", replacing: ["Item.price"]) {
                (text: String) in
                Double(text).map { Int64($0 * 100) }
            },
            item("price double").mapping("price", to: "price", as: "units", replacing: ["Item.price"]) {
                (cents: Int64) in
                Double(cents) / 100
            },
        ]
        #expect(try outcome(versions, from: ["price": "12.50"], reading: "price") == ["12.5"])
    }

    @Test func minutesToSecondsThenAWiderInteger() throws {
        let versions = try [
            item("length int16"),
            item("length int32").mapping("length", to: "length", as: "seconds") { ($0 as Int) * 60 },
            item("length int64"),
        ]
        #expect(try outcome(versions, from: ["length": 2], reading: "length") == ["120"])
    }

    @Test(arguments: [
        (entity("Item", "", #"cost decimal "renamedFrom": "price""#), "cost"),
        (entity("Product", #""renamedFrom": "Item""#, "price decimal"), "price"),
    ])
    func centsToADecimalThenARename(renamed: String, key: String) throws {
        let versions = try [
            item("price int64"),
            item("price decimal").mapping("price", to: "price", as: "units") { Decimal($0 as Int64) / 100 },
            version(renamed),
        ]
        #expect(try outcome(versions, from: ["price": 1999], reading: key) == ["19.99"])
    }

    @Test func addFiveMinutesThenMinutesToSeconds() throws {
        let versions = try [
            item("length int16"), item("length int16").mapping("length", to: "length", as: "pad") { ($0 as Int) + 5 },
            item("length int32").mapping("length", to: "length", as: "seconds") { ($0 as Int) * 60 },
        ]
        #expect(try outcome(versions, from: ["length": 40], reading: "length") == ["2700"])
    }

    @Test func oneStepFillsWhatTheNextMoves() throws {
        let versions = try [
            item("code int16"),
            item("label string?").mapping("code", to: "label", as: "fill", replacing: ["Item.code"]) {
                "no. \($0 as Int)"
            },
            item("title string?").mapping("label", to: "title", as: "move", replacing: ["Item.label"]) { $0 as String },
        ]
        #expect(try outcome(versions, from: ["code": 7], reading: "title") == ["no. 7"])
    }

    @Test func aDroppedNameComesBackEmpty() throws {
        let versions = try [
            item("note string?"), version(entity("Item"), dropping: ["Item.note"]), item("note string?"),
        ]
        #expect(try outcome(versions, from: ["note": "private"], reading: "note") == ["nil"])
    }

    @Test(arguments: [0, 2]) func aLossIsAcceptedOnlyOnce(start: Int) throws {
        let versions = try [
            item("note string?"), version(entity("Item"), dropping: ["Item.note"]), item("note string?"),
            item("remark string?"),
        ]
        let store = try EvolvingStore(release(versions[...start])) { try $0.make("Item", ["note": "kept"]) }
        #expect(try store.refusal(release(versions)) == ["Item.note"])
    }

    @Test func aStepReplacesWhatOnlyTheSkippedReleaseHad() throws {
        let versions = try [
            version(entity("Item")), item(#"kind string "default": "plain""#),
            item("tag string?").mapping("kind", to: "tag", as: "tag", replacing: ["Item.kind"]) { "#\($0 as String)" },
        ]
        #expect(try outcome(versions, from: [:], reading: "tag") == ["#plain"])
    }

    @Test func aStepReplacesAnEntityThatGainedAProperty() throws {
        let versions = try [
            item("word string"), version(entity("Item", "", "word string", #"color string "default": "red""#)),
            version(entity("Label", "", "text string")).withStep("labels", replacing: ["Item"]) { step in
                try step.forEach(old: "Item") { old in
                    let parts = try ["color", "word"].compactMap { try old.value($0, as: String.self) }
                    try step.insert("Label").setValue(parts.joined(separator: " "), forKey: "text")
                }
            },
        ]
        #expect(try outcome(versions, from: ["word": "kite"], reading: "text") == ["red kite"])
    }
}
