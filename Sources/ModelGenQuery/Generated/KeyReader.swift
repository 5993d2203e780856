/// For generated code: the getters of attributes, which objects and snapshots share.
///
/// Generated code names a property by its key, which is its name in the model. A key that does not match the schema reads
/// as empty, and fails the next save.
///
/// The getters are not SPI, because users copy them into their own files to write a property by hand.
public protocol _KeyReader {
    /// The stored value of a key, or none where the schema lacks the key or holds it as something else than `access`.
    func _value(_ key: StaticString, _ access: _Access) -> StoredValue

    /// Notes that a getter has given `standIn` for a stored raw value that `type` lacks.
    func _noteStandIn(_ standIn: StoredValue, of type: Any.Type, for key: StaticString)
}

extension _KeyReader {
    /// The stored value of an attribute of any type.
    @inlinable public func _value(_ key: StaticString) -> StoredValue { _value(key, _Access(.attribute)) }

    /// An attribute, or its type's empty value while it is not set.
    @inlinable @inline(__always) public func _get<Value: AttributeValue>(_ key: StaticString) -> Value {
        Value(storedValue: _value(key, Value._access)) ?? Value._empty
    }

    /// An attribute with a `swiftType`; nil for a stored value that the type does not know.
    @inlinable public func _getRaw<Value: RawRepresentable>(_ key: StaticString) -> Value?
    where Value.RawValue: AttributeValue {
        Value.RawValue(storedValue: _value(key, Value.RawValue._access.ofAnyWidth)).flatMap(Value.init(rawValue:))
    }

    /// A required attribute with a `swiftType`; its default for a stored value that the type does not know, which is
    /// noted so that a save can report it.
    @inlinable public func _getRaw<Value: RawRepresentable>(
        _ key: StaticString, default fallback: Value.RawValue
    ) -> Value where Value.RawValue: AttributeValue {
        if let value: Value = _getRaw(key) { return value }
        if _value(key) != .null { _noteStandIn(fallback.storedValue, of: Value.self, for: key) }
        return _defaultCase(fallback)
    }

    /// A transformable; nil where what is stored does not decode, which its setter then refuses to overwrite.
    public func _getCodable<Value: Decodable>(_ key: StaticString) -> Value? {
        try? TransformableCoding.decode(Value.self, from: _value(key, _Access(.codable, of: Value.self)))
    }
}

extension ModelError {
    /// The failure of a getter that had to give its default.
    package static func unknownRawValue(_ stored: StoredValue, of property: String, type: Any.Type) -> ModelError {
        ModelError(
            "\(property) holds \(stored), which \(type) lacks, so it was read as its default; "
                + "assign it another value, or make the attribute optional")
    }
}

extension StoredValue {
    /// Why a property's default is not written.
    package static let standInReason: String =
        "cannot be assigned its default, which stands in for a stored value that its type lacks; "
        + "if you mean it, use setValue(_:forKey:) on the object"

    /// Whether it is a value, and yet the raw value of no `Value`.
    @inlinable package func isUnknown<Value: RawRepresentable>(to _: Value.Type) -> Bool
    where Value.RawValue: AttributeValue {
        self != .null && Value.RawValue(storedValue: self).flatMap(Value.init(rawValue:)) == nil
    }
}

/// For generated code: the value that a model's default stands for.
public func _defaultCase<Value: RawRepresentable>(_ rawValue: Value.RawValue) -> Value {
    if let value = Value(rawValue: rawValue) { return value }
    // The program disagrees with its own model, whatever the data. Any other case would be a wrong value, and unlike
    // `preconditionFailure`, this keeps its message in a release build.
    fatalError("The model's default \(rawValue) is not a raw value of \(Value.self); change one of the two")
}
