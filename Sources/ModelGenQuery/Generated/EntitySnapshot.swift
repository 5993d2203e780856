/// A generated struct that holds a copy of one object's attributes, and its to-ones as IDs.
public protocol EntitySnapshot: Sendable, Hashable, CustomStringConvertible {
    /// The class that it is a copy of.
    associatedtype _Entity: ManagedEntity

    /// For generated code.
    init(_storage: _SnapshotStorage)

    /// For generated code.
    var _storage: _SnapshotStorage { get set }

    /// For generated code: the name and value of each property.
    var _properties: KeyValuePairs<String, Any?> { get }
}

extension EntitySnapshot {
    /// The ID of the object that it was taken from.
    public var objectID: ManagedObjectID { _storage.id }

    /// A snapshot with no properties generates none of this, so that an entity's first attribute only adds lines.
    public var _properties: KeyValuePairs<String, Any?> { [:] }

    /// Its class, its ID, and the name and value of each property.
    public var description: String {
        let parts: [String] = _properties.map { (name: String, value: Any?) in
            "\(name): " + ((value as? String)?.debugDescription ?? value.map { "\($0)" } ?? "nil")
        }
        return "\(_Entity.self).Snapshot(\((["objectID: \(objectID)"] + parts).joined(separator: ", ")))"
    }
}
