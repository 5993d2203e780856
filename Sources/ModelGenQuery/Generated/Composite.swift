extension StoredValue {
    /// For generated code: a composite, less its members that have no value.
    @_spi(Generated) public static func _composite(_ members: [String: StoredValue]) -> StoredValue {
        .composite(members.filter { !$0.value.isNull })
    }

    /// For generated code: one member of a composite, or its type's empty value.
    @_spi(Generated) public func _member<Value: AttributeValue>(_ name: String) -> Value {
        guard case .composite(let members) = self else { return Value._empty }
        return Value(storedValue: members[name] ?? .null) ?? Value._empty
    }
}

/// For generated code: the default of a composite inside another. It is a default argument, and so cannot be SPI.
public func _compositeValue<Value: AttributeValue>(_ value: StoredValue) -> Value {
    Value(storedValue: value) ?? Value._empty
}
