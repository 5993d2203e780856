/// For generated code: typed reads by key, which objects and snapshots share.
///
/// Each finds its slot and then reads by that. A key that does not match the schema reads as empty.
public protocol _KeyReader: _SlotReader {
    /// The slot of a key. Nil where the schema lacks it or holds it as something else, which fails the next save.
    ///
    /// Implementations free nothing that the caller can see, and say so with `@_effects(releasenone)`. Otherwise each
    /// read would have to retain its object or copy its snapshot.
    func _slot(_ key: StaticString, _ access: _Access) -> Int?
}

extension _KeyReader {
    /// The stored value of an attribute of any type.
    @inlinable public func _value(_ key: StaticString) -> StoredValue {
        guard let slot = _slot(key, _Access(.attribute)) else { return .null }
        return _value(slot)
    }

    /// An attribute, or its type's empty value while it is not set.
    @inlinable @inline(__always) public func _get<Value: AttributeValue>(_ key: StaticString) -> Value {
        guard let slot = _slot(key, Value._access) else { return Value._empty }
        return _get(slot)
    }

    /// An attribute with a `swiftType`; nil for a stored value that the type does not know.
    @inlinable public func _getRaw<Value: RawRepresentable>(_ key: StaticString) -> Value?
    where Value.RawValue: AttributeValue {
        guard let slot = _slot(key, Value.RawValue._access.ofAnyWidth) else { return nil }
        return _getRaw(slot)
    }

    /// A required attribute with a `swiftType`; its default for a stored value that the type does not know.
    @inlinable public func _getRaw<Value: RawRepresentable>(
        _ key: StaticString, default fallback: Value.RawValue
    ) -> Value where Value.RawValue: AttributeValue {
        _getRaw(key) ?? _defaultCase(fallback)
    }

    /// A transformable; nil where what is stored does not decode.
    public func _getCodable<Value: Decodable>(_ key: StaticString) -> Value? {
        guard let slot = _slot(key, _Access(.codable, of: Value.self)) else { return nil }
        return _getCodable(slot)
    }
}
