import Foundation

/// Decodes and encodes one attribute's value through its own Swift type, so that the coder's strategies apply.
///
/// It is the one place that knows how each attribute type looks in JSON. A composite has a coder for each member.
struct AttributeCoder {
    let description: AttributeDescription
    let schema: _Schema
    /// The class's type for a transformable. Without one, a transformable is `Data`.
    let transformable: (any (Codable & SendableMetatype).Type)?

    init(_ attribute: ResolvedAttribute, in schema: _Schema) {
        self.description = attribute.description
        self.schema = schema
        self.transformable = attribute.type == .transformable ? schema.transformables[attribute.qualifiedName] : nil
    }

    private init(member: AttributeDescription, in schema: _Schema) {
        self.description = member
        self.schema = schema
        self.transformable = nil
    }

    /// The members of a composite.
    var members: [AttributeCoder] {
        get throws {
            let composite = try schema.model.get().composite(named: description.compositeName)
            return composite?.attributes.map { AttributeCoder(member: $0, in: schema) } ?? []
        }
    }

    /// A value of one of the commonest types, without the decoder of its own that `decode` needs.
    ///
    /// Nil for all else, a failure included: the caller then goes to `decode`, which reports it.
    static func quickValue(
        _ type: AttributeType, forKey key: AnyKey, in container: KeyedDecodingContainer<AnyKey>
    ) -> StoredValue? {
        switch type {
        case .string: try? container.decodeIfPresent(String.self, forKey: key).map(StoredValue.string)
        case .int64: try? container.decodeIfPresent(Int64.self, forKey: key).map(StoredValue.integer)
        case .int32: try? container.decodeIfPresent(Int32.self, forKey: key)?.storedValue
        case .int16: try? container.decodeIfPresent(Int16.self, forKey: key)?.storedValue
        case .double: try? container.decodeIfPresent(Double.self, forKey: key).map(StoredValue.double)
        case .bool: try? container.decodeIfPresent(Bool.self, forKey: key).map(StoredValue.bool)
        case .date: try? container.decodeIfPresent(Date.self, forKey: key).map(StoredValue.date)
        default: nil
        }
    }

    func decode(from decoder: any Decoder, convertsKeys: Bool) throws -> StoredValue {
        let container = try decoder.singleValueContainer()
        if container.decodeNil() { return .null }
        do {
            switch description.type {
            case .string: return .string(try container.decode(String.self))
            case .int16, .int32, .int64, .double, .float, .decimal, .bool: return try decodeScalar(from: container)
            case .date: return .date(try container.decode(Date.self))
            case .uuid: return .uuid(try container.decode(UUID.self))
            case .url: return .url(try container.decode(URL.self))
            case .composite: return try decodeMembers(from: decoder, convertsKeys: convertsKeys)
            case .binary, .transformable, .undefined:
                guard let transformable else { return .binary(try container.decode(Data.self)) }
                return try Self.decode(transformable, from: container)
            }
        } catch let error as DecodingError {
            throw error
        } catch {
            // JSONDecoder reports a number that does not fit with an error of its own, which has no path.
            throw DecodingError.corrupted(at: decoder.codingPath, "not a valid \(description.type)", cause: error)
        }
    }

    private static func decode<Value: Codable>(
        _ type: Value.Type, from container: any SingleValueDecodingContainer
    ) throws -> StoredValue {
        try TransformableCoding.encode(try container.decode(type))
    }

    /// A number or a Boolean, in its own form or in another that can mean only one thing, as APIs often send them.
    private func decodeScalar(from container: any SingleValueDecodingContainer) throws -> StoredValue {
        let type = description.type
        let value: StoredValue
        do {
            switch type {
            case .bool: value = .bool(try container.decode(Bool.self))
            case .double: value = .double(try container.decode(Double.self))
            case .float: value = try container.decode(Float.self).storedValue
            case .decimal: value = .decimal(try container.decode(Decimal.self))
            default: value = .integer(try container.decode(Int64.self))
            }
        } catch {
            // Where no other form fits either, the first error says best what was expected.
            let text = (try? container.decode(String.self)) ?? (try? container.decode(Int64.self))?.description
            guard let other = text.flatMap({ Self.scalar(type, spelled: $0) }) else { throw error }
            value = other
        }
        guard let fitted = value.converted(to: type) else {
            throw DecodingError.corrupted(at: container.codingPath, "\(value) does not fit in \(type)")
        }
        return fitted
    }

    /// Nil unless the whole text is a plain value. `Decimal` alone would read "1,250" as 1, and `Double` takes "nan".
    private static func scalar(_ type: AttributeType, spelled text: String) -> StoredValue? {
        if type == .bool { return ["true": true, "1": true, "false": false, "0": false][text].map(StoredValue.bool) }
        if type.integerRange != nil { return Int64(text).map(StoredValue.integer) }
        guard text.allSatisfy("0123456789+-.eE".contains), let number = Double(text), number.isFinite else {
            return nil
        }
        return type == .decimal ? Decimal(string: text).map(StoredValue.decimal) : .double(number)
    }

    /// The members whose keys are present, those that are null too.
    private func decodeMembers(from decoder: any Decoder, convertsKeys: Bool) throws -> StoredValue {
        let members = try members
        var values: [String: StoredValue] = [:]
        try Self.keys(of: members, \.jsonKey).locate(
            in: decoder.container(keyedBy: AnyKey.self), convertsKeys: convertsKeys
        ) {
            let member = members[$0]
            switch $1 {
            case .failure(let error):
                throw error
            case .null:
                values[member.description.name] = .null
            case .key(let key, let container, _):
                guard container.contains(key) else { return }
                values[member.description.name] = try member.decode(
                    from: container.superDecoder(forKey: key), convertsKeys: convertsKeys)
            }
        }
        return .composite(values)
    }

    func encode(_ value: StoredValue, to encoder: any Encoder) throws {
        if case .composite(let values) = value {
            let members = try members
            return try Self.keys(of: members, \.exportedKey).encode(to: encoder) { slot, _ in
                Encoding { try members[slot].encode(values[members[slot].description.name] ?? .null, to: $0) }
            }
        }
        var container = encoder.singleValueContainer()
        switch value {
        case .null, .composite: try container.encodeNil()
        case .string(let text): try container.encode(text)
        case .integer(let number): try container.encode(number)
        case .double(let number) where description.type == .float: try container.encode(Float(number))
        case .double(let number): try container.encode(number)
        case .decimal(let number): try container.encode(number)
        case .bool(let flag): try container.encode(flag)
        case .date(let date): try container.encode(date)
        case .uuid(let uuid): try container.encode(uuid)
        case .url(let url): try container.encode(url)
        case .binary(let data):
            guard let transformable else { return try container.encode(data) }
            try Self.encode(value, as: transformable, to: &container)
        }
    }

    private static func encode<Value: Codable>(
        _ value: StoredValue, as type: Value.Type, to container: inout any SingleValueEncodingContainer
    ) throws {
        try container.encode(TransformableCoding.decode(type, from: value))
    }

    private static func keys(of members: [AttributeCoder], _ key: (PropertyTraits) -> JSONKey) -> [KeyNode] {
        KeyNode.tree(of: members.map { ($0.description.name, key($0.description.traits)) })
    }
}

extension DecodingError {
    static func corrupted(at path: [any CodingKey], _ message: String, cause: (any Error)? = nil) -> DecodingError {
        .dataCorrupted(Context(codingPath: path, debugDescription: message, underlyingError: cause))
    }
}
