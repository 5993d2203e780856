import Foundation
@_spi(Generated) import ModelGenRuntime

/// Classes as the generator writes them, and schemas of other ages to run them against.
enum Keyed {
    enum Level: Int { case low, high }

    struct Point: AttributeValue, Codable, Equatable {
        var x: Double

        init(x: Double) { self.x = x }
        init?(storedValue: StoredValue) {
            guard case .composite = storedValue else { return nil }
            x = storedValue._member("x")
        }
        var storedValue: StoredValue { ._composite(["x": x.storedValue]) }
        static var _empty: Point { Point(x: 0) }
    }

    class Tag: ManagedObject {}

    class Item: ManagedObject {
        struct Snapshot: EntitySnapshot {
            typealias _Entity = Item
            var _storage: _SnapshotStorage
            var _properties: KeyValuePairs<String, Any?> { [:] }
        }
    }

    final class Part: Item {
        struct Snapshot: EntitySnapshot {
            typealias _Entity = Part
            var _storage: _SnapshotStorage
            var _properties: KeyValuePairs<String, Any?> { [:] }
        }
    }

    /// The JSON of each property of `Item`, less its name.
    static let properties: KeyValuePairs<String, String> = [
        "title": #""type": "string""#, "n": #""type": "int16""#, "é": #""type": "int32""#,
        "größe": #""type": "int64""#, "ratio": #""type": "float""#, "weight": #""type": "double""#,
        "price": #""type": "decimal""#, "isDone": #""type": "bool""#, "date": #""type": "date""#,
        "bytes": #""type": "binary""#, "token": #""type": "uuid""#, "link": #""type": "url""#,
        "level": #""type": "int16""#, "labels": #""type": "transformable", "swiftType": "[String]""#,
        "blob": #""type": "transformable""#, "point": #""type": "composite", "composite": "Point""#,
        "cache": #""type": "undefined", "transient": true"#, "owner": #""destination": "Tag""#,
        "tags": #""destination": "Tag", "toMany": true"#,
        "steps": #""destination": "Tag", "toMany": true, "ordered": true"#,
    ]

    /// A container whose `Item` has `properties`, with `changes` made to them: nil removes one, and new ones come first.
    static func container(
        changing changes: [String: String?] = [:],
        types: [String: any (Codable & SendableMetatype).Type] = ["Item.labels": [String].self]
    ) throws -> PersistentContainer {
        let kept = properties.filter { changes[$0.key] == nil }.map { ($0.key, $0.value) }
        let all = changes.compactMapValues { $0 }.sorted { $0.key < $1.key }.map { ($0.key, $0.value) } + kept
        func list(having field: String) -> String {
            all.filter { $0.1.hasPrefix("\"\(field)") }.map { #"{"name": "\#($0)", "optional": true, \#($1)}"# }
                .joined(separator: ",")
        }
        let json = """
            {"version": 1, "name": "Keyed", "entities": [
              {"name": "Item", "attributes": [\(list(having: "type"))], "relationships": [\(list(having: "destination"))]},
              {"name": "Part", "parent": "Item", "attributes": [{"name": "code", "type": "string", "optional": true}]},
              {"name": "Tag"}],
             "composites": [{"name": "Point", "attributes": [{"name": "x", "type": "double"}]}]}
            """
        let schema = _Schema(
            modelJSON: json, classes: ["Item": Item.self, "Part": Part.self, "Tag": Tag.self], transformables: types)
        return try PersistentContainer(model: ManagedObjectModel(_schema: schema))
    }

    /// One property's accessors. Reading tells whether it holds what writing gives it; nil where it is empty.
    struct Property: Sendable, CustomStringConvertible {
        let description: String
        let write: @Sendable (Item, Tag) -> Void
        let read: @Sendable (Item, Tag) -> Bool?
        var writeSnapshot: (@Sendable (inout _SnapshotStorage, Tag) -> Void)?
        var readSnapshot: (@Sendable (_SnapshotStorage, Tag) -> Bool?)?
    }

    private static func attribute<Value: AttributeValue & Equatable & Sendable>(_ key: StaticString, _ value: Value)
        -> Property
    {
        Property(
            description: "\(key)", write: { item, _ in item._set(key, value) },
            read: { item, _ in (item._get(key) as Value?).map { $0 == value } },
            writeSnapshot: { storage, _ in storage._set(key, value) },
            readSnapshot: { storage, _ in (storage._get(key) as Value?).map { $0 == value } })
    }

    static let accessors: [Property] = [
        attribute("title", "Emma"), attribute("n", Int16(1)), attribute("é", Int32(2)), attribute("größe", Int64(3)),
        attribute("ratio", Float(0.5)), attribute("weight", 1.5), attribute("price", Decimal(7)),
        attribute("isDone", true), attribute("date", Date(timeIntervalSinceReferenceDate: 9)),
        attribute("bytes", Data([1])), attribute("token", UUID()), attribute("link", URL(fileURLWithPath: "/a")),
        attribute("blob", Data([2])), attribute("point", Point(x: 4)),
        Property(
            description: "level", write: { item, _ in item._setRaw("level", Level.high) },
            read: { item, _ in (item._getRaw("level") as Level?).map { $0 == .high } },
            writeSnapshot: { storage, _ in storage._setRaw("level", Level.high) },
            readSnapshot: { storage, _ in (storage._getRaw("level") as Level?).map { $0 == .high } }),
        Property(
            description: "labels", write: { item, _ in item._setCodable("labels", ["a"]) },
            read: { item, _ in item.labels.map { $0 == ["a"] } },
            writeSnapshot: { storage, _ in storage._setCodable("labels", ["a"]) },
            readSnapshot: { storage, _ in (storage._getCodable("labels") as [String]?).map { $0 == ["a"] } }),
        Property(
            description: "cache", write: { item, _ in item.cache = 5 },
            read: { item, _ in item.cache.map { $0 as? Int == 5 } }),
        Property(
            description: "owner", write: { $0.owner = $1 }, read: { item, tag in item.owner.map { $0 === tag } },
            writeSnapshot: { $0._setID("owner", $1.objectID) },
            readSnapshot: { storage, tag in storage._getID("owner").map { $0 == tag.objectID } }),
        Property(description: "tags", write: { $0.tags = [$1] }, read: { $0.tags.isEmpty ? nil : $0.tags == [$1] }),
        Property(description: "steps", write: { $0.steps = [$1] }, read: { $0.steps.isEmpty ? nil : $0.steps == [$1] }),
    ]
}

extension Keyed.Item {
    var labels: [String]? {
        get { _getCodable("labels") }
        set { _setCodable("labels", newValue) }
    }

    var requiredLabels: [String] {
        get { _getCodable("labels") ?? [] }
        set { _setCodable("labels", newValue) }
    }

    var cache: Any? {
        get { _getTransient("cache") }
        set { _setTransient("cache", newValue) }
    }

    var owner: Keyed.Tag? {
        get { _getObject("owner") }
        set { _setObject("owner", newValue) }
    }

    var tags: Set<Keyed.Tag> {
        get { _getSet("tags") }
        set { _setMembers("tags", newValue) }
    }

    var steps: [Keyed.Tag] {
        get { _getArray("steps") }
        set { _setMembers("steps", newValue) }
    }
}
