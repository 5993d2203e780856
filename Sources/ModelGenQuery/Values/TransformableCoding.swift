import Foundation

/// The stored form of a transformable: JSON with sorted keys, so that equal values are equal bytes.
package enum TransformableCoding {
    package static func encode<Value: Encodable>(_ value: Value?) throws -> StoredValue {
        guard let value else { return .null }
        let encoder = JSONEncoder()
        encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
        encoder.nonConformingFloatEncodingStrategy = .convertToString(
            positiveInfinity: "inf", negativeInfinity: "-inf", nan: "nan")
        return .binary(try encoder.encode(value))
    }

    package static func decode<Value: Decodable>(_ type: Value.Type, from value: StoredValue) throws -> Value? {
        guard case .binary(let data) = value else { return nil }
        let decoder = JSONDecoder()
        decoder.nonConformingFloatDecodingStrategy = .convertFromString(
            positiveInfinity: "inf", negativeInfinity: "-inf", nan: "nan")
        return try decoder.decode(type, from: data)
    }

    /// Encodes a value that takes the place of `old`, and returns `old` itself where that is known to hold the same.
    ///
    /// A set is encoded in the order of its hashes, which differs from one instance to the next.
    package static func encode<Value: Encodable>(_ value: Value?, replacing old: StoredValue) throws -> StoredValue {
        let new = try encode(value)
        guard let value, case .binary(let newBytes) = new, case .binary(let oldBytes) = old,
            newBytes != oldBytes, newBytes.count == oldBytes.count, let type = Value.self as? any Codable.Type,
            let oldValue = try? decode(type, from: old), try Outline.text(of: value) == Outline.text(of: oldValue)
        else { return new }
        return old
    }

    /// Why a stored value reads as empty, and must not be overwritten by what was made from that; nil if it decodes.
    package static func decodingFailure<Value>(of old: StoredValue, as _: Value.Type) -> (
        reason: String, error: any Error
    )? {
        guard let type = Value.self as? any Decodable.Type else { return nil }
        do {
            _ = try decode(type, from: old)
            return nil
        } catch {
            let reason =
                "its stored value does not decode as \(type), so assigning would erase it; to replace it, first call"
                + " setValue(nil, forKey:) on the object (\(error))"
            return (reason, error)
        }
    }
}
