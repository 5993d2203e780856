import Foundation

/// Shows a struct only the attributes that its coding keys name, so that a fetch makes no object and reads no other
/// column.
///
/// It gives the same results and errors as `ValueDecoder`, to which it leaves all but the plainest values. A struct
/// that asks for anything else, such as a relationship, is read from whole objects after all.
struct RowDecoder: Decoder {
    /// What the rows of one fetch share.
    fileprivate final class Shape {
        let owner: Any.Type
        /// The coding key of each attribute in a row.
        let names: [String]
        let coders: [AttributeCoder]
        /// The type of the struct's coding keys, once it has asked for a container.
        var keyType: (any CodingKey.Type)?
        /// Whether the struct has asked for what a row lacks. It may have caught the error.
        var isTooNarrow: Bool = false

        init(owner: Any.Type, names: [String] = [], coders: [AttributeCoder] = []) {
            self.owner = owner
            self.names = names
            self.coders = coders
        }

        /// A struct has few keys, so a search is quicker than hashing one.
        func column(named name: String) -> Int? {
            names.firstIndex { $0.utf8.count == name.utf8.count && $0 == name }
        }

        func refuse() -> any Error {
            isTooNarrow = true
            return ModelError("\(owner) cannot be read from its columns alone")
        }
    }

    fileprivate let shape: Shape
    /// Nil while the struct is only being asked for its keys.
    private let row: (id: ManagedObjectID, values: [StoredValue])?

    var codingPath: [any CodingKey] { [] }
    var userInfo: [CodingUserInfoKey: Any] { [:] }

    /// Nil where the struct needs whole objects.
    static func read<Value: EntityValue & Decodable>(
        _ type: Value.Type, matching request: FetchSpecification, of plan: CodingPlan, in graph: any GraphContext
    ) throws -> [Value]? {
        // Only `init(from:)` tells the type of the keys. It is stopped as soon as it has.
        let probe = Shape(owner: type)
        _ = try? Value(from: RowDecoder(shape: probe, row: nil))
        guard let keyType = probe.keyType else { return nil }
        let names = plan.entity.properties.flatMap { [$0.name, $0.traits.swiftName].compactMap(\.self) }
        var columns: [String] = []
        var attributes: [ResolvedAttribute] = []
        for name in names + plan.keys.map(\.key.stringValue)
        where !columns.contains(name) && keyType.init(stringValue: name) != nil {
            guard case .attribute(let attribute) = plan.property(forStructKey: name), attribute.hasColumn else {
                return nil
            }
            columns.append(name)
            attributes.append(attribute)
        }
        let shape = Shape(owner: type, names: columns, coders: attributes.map { AttributeCoder($0, in: plan.schema) })
        let slots: [Int] = attributes.map(\.slot)
        let decodesID = keyType.init(stringValue: "objectID") != nil
        // The first value shows whether the struct has room for an ID. If not, no row needs a box.
        var keepsID = true
        var found: [Value] = []
        do {
            try graph.forEachRow(of: plan.entity, matching: request, reading: attributes) { plainID, values in
                let id =
                    keepsID ? plainID.carrying(ReadingBox(for: plainID, type: type, row: (slots, values))) : plainID
                var value = try Value(from: RowDecoder(shape: shape, row: (id, values)))
                if value.objectID == nil { value.objectID = id }
                if found.isEmpty { keepsID = decodesID || value.objectID != nil }
                found.append(value)
            }
        } catch  where shape.isTooNarrow {}
        return shape.isTooNarrow ? nil : found
    }

    func container<Key: CodingKey>(keyedBy type: Key.Type) throws -> KeyedDecodingContainer<Key> {
        guard let row else {
            shape.keyType = type
            throw shape.refuse()
        }
        return KeyedDecodingContainer(Columns<Key>(shape: shape, id: row.id, values: row.values))
    }

    func unkeyedContainer() throws -> any UnkeyedDecodingContainer { throw shape.refuse() }

    func singleValueContainer() throws -> any SingleValueDecodingContainer { throw shape.refuse() }
}

private struct Columns<Key: CodingKey>: KeyedDecodingContainerProtocol {
    let shape: RowDecoder.Shape
    let id: ManagedObjectID
    let values: [StoredValue]

    var codingPath: [any CodingKey] { [] }

    var allKeys: [Key] {
        shape.isTooNarrow = true
        return []
    }

    func contains(_ key: Key) -> Bool { true }

    func decodeNil(forKey key: Key) throws -> Bool {
        guard let column = shape.column(named: key.stringValue) else { return try decoder(for: key).decodeNil() }
        return values[column].isNull
    }

    // The commonest types have overloads, since generic code would look up the metadata of each type for each value.
    func decode(_ type: String.Type, forKey key: Key) throws -> String {
        try String(storedValue: value(key)) ?? decoder(for: key).decode(type)
    }

    func decode(_ type: Bool.Type, forKey key: Key) throws -> Bool {
        try Bool(storedValue: value(key)) ?? decoder(for: key).decode(type)
    }

    func decode(_ type: Int.Type, forKey key: Key) throws -> Int {
        try Int(storedValue: value(key)) ?? decoder(for: key).decode(type)
    }

    func decode(_ type: Int64.Type, forKey key: Key) throws -> Int64 {
        try Int64(storedValue: value(key)) ?? decoder(for: key).decode(type)
    }

    func decode(_ type: Int32.Type, forKey key: Key) throws -> Int32 {
        try Int32(storedValue: value(key)) ?? decoder(for: key).decode(type)
    }

    func decode(_ type: Double.Type, forKey key: Key) throws -> Double {
        try Double(storedValue: value(key)) ?? decoder(for: key).decode(type)
    }

    func decode<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value {
        if type == Date.self, case .date(let date) = value(key), let value = date as? Value { return value }
        if type == UUID.self, case .uuid(let uuid) = value(key), let value = uuid as? Value { return value }
        return try decoder(for: key).decode(type)
    }

    func nestedContainer<Inner>(keyedBy type: Inner.Type, forKey key: Key) throws -> KeyedDecodingContainer<Inner> {
        try decoder(for: key).container(keyedBy: type)
    }

    func nestedUnkeyedContainer(forKey key: Key) throws -> any UnkeyedDecodingContainer { throw shape.refuse() }

    func superDecoder() throws -> any Decoder { throw shape.refuse() }

    func superDecoder(forKey key: Key) throws -> any Decoder { try decoder(for: key) }

    /// Nil also for a key that the row lacks, which `decoder(for:)` refuses.
    @inline(__always)
    private func value(_ key: Key) -> StoredValue {
        guard let column = shape.column(named: key.stringValue) else { return .null }
        return values[column]
    }

    private func decoder(for key: Key) throws -> ValueDecoder {
        if let column = shape.column(named: key.stringValue) {
            return .of(values[column], shape.coders[column], key: key, in: shape.owner)
        }
        guard key.stringValue == "objectID" else { throw shape.refuse() }
        return .of(id, key: key, in: shape.owner)
    }
}
