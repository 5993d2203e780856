/// A closure of `MigrationPolicy.converting`, made to work on stored values.
struct Converter: Sendable {
    /// The types of attribute whose values the closure takes.
    let reads: [AttributeType]
    /// The name of the type that it takes, as a store records a transformable's.
    let swiftType: String
    /// Takes a stored value and the type of the attribute that the result is for.
    let convert: @Sendable (StoredValue, AttributeType) throws -> StoredValue
    /// Nil where the type of its result does not tell.
    private let writes: [AttributeType]?

    init<Old: AttributeValue, New: AttributeValue>(
        _ attribute: String, values convert: @escaping @Sendable (Old) throws -> New
    ) {
        reads = Self.attributeTypes(of: Old.self) ?? [.composite]
        swiftType = String(describing: Old.self)
        writes = Self.attributeTypes(of: New.self)
        self.convert = { stored, _ in
            if let old = Old(losslessly: stored) { return try convert(old).storedValue }
            return try Self.skip(stored, of: attribute, taking: Old.self)
        }
    }

    /// For a closure that takes or gives the type of a transformable.
    init<Old: Decodable & SendableMetatype, New: Encodable & SendableMetatype>(
        _ attribute: String, codables convert: @escaping @Sendable (Old) throws -> New
    ) {
        let plain = Old.self as? any AttributeValue.Type
        reads = plain == nil ? [.transformable] : Self.attributeTypes(of: Old.self) ?? [.composite]
        swiftType = String(describing: Old.self)
        writes = nil
        let null = StoredValue.binary(Data("null".utf8))
        self.convert = { stored, target in
            let old: Old? =
                if let plain {
                    plain.init(losslessly: stored).flatMap { $0 as? Old }
                } else {
                    // A value that does not decode is refused below.
                    try? TransformableCoding.decode(Old.self, from: stored.isNull ? null : stored)
                }
            guard let old else { return try Self.skip(stored, of: attribute, taking: Old.self) }
            let new = try convert(old)
            if target != .transformable, let new = new as? any AttributeValue { return new.storedValue }
            let encoded = try TransformableCoding.encode(Optional(new))
            return encoded == null ? .null : encoded
        }
    }

    /// Whether its results may fit an attribute of this type.
    func gives(_ type: AttributeType) -> Bool {
        writes?.contains { $0 == type || ($0.isNumber && type.isNumber) } ?? true
    }

    /// What becomes of a value that the closure cannot take: nil stays nil.
    private static func skip(_ stored: StoredValue, of attribute: String, taking type: Any.Type) throws -> StoredValue {
        guard stored.isNull else {
            throw MigrationError([(attribute, "the closure takes \(type), which a stored value is not")])
        }
        return .null
    }

    private static func attributeTypes(of type: Any.Type) -> [AttributeType]? {
        func either<Value>(_ value: Value.Type) -> Bool { type == Value.self || type == Value?.self }
        let table: [(isMatch: Bool, types: [AttributeType])] = [
            (either(Int16.self), [.int16]), (either(Int32.self), [.int32]), (either(Int64.self), [.int64]),
            (either(Int.self), [.int16, .int32, .int64]),
            (either(Float.self), [.float]), (either(Double.self), [.double]), (either(Decimal.self), [.decimal]),
            (either(Bool.self), [.bool]),
            (either(String.self), [.string]), (either(Date.self), [.date]), (either(UUID.self), [.uuid]),
            (either(URL.self), [.url]),
            (either(Data.self), [.binary, .transformable]),
        ]
        return table.first(where: \.isMatch)?.types
    }
}

extension AttributeValue {
    /// Unlike `init(storedValue:)`, it fails where an optional would take a value of the wrong type for nil.
    init?(losslessly stored: StoredValue) {
        guard let value = Self(storedValue: stored), value.storedValue.isNull == stored.isNull else { return nil }
        self = value
    }
}
