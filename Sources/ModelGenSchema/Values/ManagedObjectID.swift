/// Names one object in one store. It can cross threads, be encoded, and stays the same when its object is saved.
public struct ManagedObjectID: Sendable, Hashable, Codable, LosslessStringConvertible {
    /// The runtime's store identifier, or the whole of Core Data's URI for the object.
    package let store: String
    /// The runtime's row ID, which is unique in its store; 0 on Core Data.
    package let key: Int64
    /// Core Data's own ID, which a predicate needs and only a coordinator could get back from the URI.
    /// In the ID of a fetched struct, a `ReadingBox` holds that and what the struct has read.
    package let native: (any AnyObject & Sendable)?

    package init(store: String, key: Int64, native: (any AnyObject & Sendable)? = nil) {
        self.store = store
        self.key = key
        self.native = native
    }

    /// Reads an ID back from its `description`.
    public init?(_ description: String) {
        guard let mark = description.lastIndex(of: "#"), let key = Int64(description[mark...].dropFirst()) else {
            return nil
        }
        self.init(store: String(description[..<mark]), key: key)
    }

    /// The ID as text.
    public var description: String { "\(store)#\(key)" }

    /// Decodes the ID from a string.
    public init(from decoder: any Decoder) throws {
        let container: any SingleValueDecodingContainer = try decoder.singleValueContainer()
        guard let id = ManagedObjectID(try container.decode(String.self)) else {
            throw DecodingError.dataCorruptedError(in: container, debugDescription: "not a managed object's ID")
        }
        self = id
    }

    /// Encodes the ID as a string.
    public func encode(to encoder: any Encoder) throws {
        var container: any SingleValueEncodingContainer = encoder.singleValueContainer()
        try container.encode(description)
    }

    /// Whether both name the same object.
    public static func == (lhs: Self, rhs: Self) -> Bool { lhs.key == rhs.key && lhs.store == rhs.store }

    /// Hashes what `==` compares.
    public func hash(into hasher: inout Hasher) {
        hasher.combine(key)
        hasher.combine(store)
    }
}
