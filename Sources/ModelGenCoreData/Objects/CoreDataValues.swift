@_spi(Generated) import ModelGenQuery

// Stored values as Core Data holds them. Only Foundation is needed, so this is tested on every platform.

extension StoredValue {
    /// Nil for no value. A composite is a dictionary of its members.
    package var coreDataValue: Any? {
        switch self {
        case .null: nil
        case .integer(let value): NSNumber(value: value)
        case .double(let value): NSNumber(value: value)
        case .bool(let value): NSNumber(value: value)
        case .decimal(let value): NSDecimalNumber(decimal: value)
        case .string(let value): value
        case .date(let value): value
        case .binary(let value): value
        case .uuid(let value): value
        case .url(let value): value
        case .composite(let members): members.compactMapValues(\.coreDataValue)
        }
    }

    /// No value where `value` is not of the attribute's type. A transformable counts only if it holds data.
    package init(coreDataValue value: Any?, of attribute: AttributeDescription, in model: ResolvedModel) {
        let number = value as? NSNumber
        let stored: StoredValue? =
            switch attribute.type {
            case .int16, .int32, .int64: number.map { .integer($0.int64Value) }
            case .double: number.map { .double($0.doubleValue) }
            case .float: number.map { .double(Double($0.floatValue)) }
            case .decimal: number.map { .decimal($0.decimalValue) }
            case .bool: number.map { .bool($0.boolValue) }
            case .string: (value as? String).map(StoredValue.string)
            case .date: (value as? Date).map(StoredValue.date)
            case .binary, .transformable: (value as? Data).map(StoredValue.binary)
            case .uuid: (value as? UUID).map(StoredValue.uuid)
            case .url: (value as? URL).map(StoredValue.url)
            case .composite: (value as? [String: Any]).map { Self.composite($0, of: attribute, in: model) }
            case .undefined: nil
            }
        self = stored ?? .null
    }

    private static func composite(_ values: [String: Any], of attribute: AttributeDescription, in model: ResolvedModel)
        -> StoredValue
    {
        var members: [String: StoredValue] = [:]
        for member in model.composite(named: attribute.compositeName)?.attributes ?? [] {
            members[member.name] = StoredValue(coreDataValue: values[member.name], of: member, in: model)
        }
        return ._composite(members)
    }
}

extension _Schema {
    /// What Core Data holds for a value of the attribute. A transformable's stored value is its JSON.
    package func coreDataValue(_ value: StoredValue, of attribute: ResolvedAttribute) throws -> Any? {
        let description = attribute.description
        guard attribute.type == .transformable, !value.isNull, !description.isKeptAsJSONByCoreData else {
            return value.coreDataValue
        }
        if let type = transformables[attribute.qualifiedName] { return try Self.decode(type, from: value) }
        guard description.customClassName == nil, description.swiftType == nil else {
            throw ModelError("\(attribute.qualifiedName) holds an object that only its transformer can make")
        }
        return value.coreDataValue
    }

    /// The stored value for what Core Data holds. It is nil for an object of a type that is not `Codable`.
    package func storedValue(_ value: Any?, of attribute: ResolvedAttribute) throws -> StoredValue {
        guard attribute.type == .transformable, let type = transformables[attribute.qualifiedName],
            !(attribute.description.isKeptAsJSONByCoreData && value is Data)
        else { return StoredValue(coreDataValue: value, of: attribute.description, in: try model.get()) }
        return try Self.encode(value, as: type)
    }

    private static func decode<Value: Decodable>(_ type: Value.Type, from value: StoredValue) throws -> Any? {
        try TransformableCoding.decode(type, from: value)
    }

    private static func encode<Value: Encodable>(_ value: Any?, as type: Value.Type) throws -> StoredValue {
        if let value, !(value is Value) {
            throw ModelError("the stored value is of type \(Swift.type(of: value)), not \(type)")
        }
        return try TransformableCoding.encode(value as? Value)
    }
}
