import Foundation

/// Notes all that a value encodes, with its sets and dictionaries in a fixed order, to tell whether two store the same.
///
/// Nothing simpler is safe: a type's `==` may compare only an ID, and its mirror may leave anything out.
final class Outline: Encoder, SingleValueEncodingContainer {
    let codingPath: [any CodingKey] = []
    let userInfo: [CodingUserInfoKey: Any] = [:]
    /// A plain value, or the kind of container.
    private var head: String = ""
    /// By key, or by position.
    private var children: [String: Outline] = [:]
    /// For a set or a dictionary, how many neighbouring elements make one entry.
    private var entryWidth: Int?

    static func text(of value: some Encodable) throws -> String {
        let outline = Outline()
        try outline.encode(value)
        return outline.text
    }

    private var text: String {
        var parts: [String] = children.map { "\(Array($0.key.utf8)):\($0.value.text)" }
        if let entryWidth, head == "list" {
            parts = stride(from: 0, to: children.count, by: entryWidth).map { start in
                (start..<start + entryWidth).compactMap { children["\($0)"]?.text }.joined()
            }
        }
        return "\(head)(\(parts.sorted().joined(separator: ",")))"
    }

    func encodeNil() { head = "nil" }

    func encode(_ value: some Encodable) throws {
        // By its type, since a cast of the value would look inside an optional, and bridge on Apple's systems.
        let type: Any.Type = Swift.type(of: value as Any)
        switch type {
        // Bytes, since `==` takes differently composed strings for one.
        case is String.Type: head = "text \(Data("\(value)".utf8).base64EncodedString())"
        case is Data.Type: head = "data \((value as? Data ?? Data()).base64EncodedString())"
        case is Bool.Type, is any BinaryInteger.Type, is any BinaryFloatingPoint.Type: head = "\(value)"
        default:
            entryWidth = (type as? any Unordered.Type)?.entryWidth
            try value.encode(to: self)
        }
    }

    func singleValueContainer() -> any SingleValueEncodingContainer { self }

    func container<Key: CodingKey>(keyedBy type: Key.Type) -> KeyedEncodingContainer<Key> {
        head = "object"
        return KeyedEncodingContainer(Keyed<Key>(outline: self))
    }

    func unkeyedContainer() -> any UnkeyedEncodingContainer {
        head = "list"
        return Unkeyed(outline: self)
    }

    private subscript(key: String) -> Outline {
        let child = children[key] ?? Outline()
        children[key] = child
        return child
    }

    private struct Keyed<Key: CodingKey>: KeyedEncodingContainerProtocol {
        let outline: Outline
        let codingPath: [any CodingKey] = []

        func encodeNil(forKey key: Key) { outline[key.stringValue].encodeNil() }
        func encode(_ value: some Encodable, forKey key: Key) throws { try outline[key.stringValue].encode(value) }
        func superEncoder() -> any Encoder { outline["super"] }
        func superEncoder(forKey key: Key) -> any Encoder { outline[key.stringValue] }

        func nestedUnkeyedContainer(forKey key: Key) -> any UnkeyedEncodingContainer {
            outline[key.stringValue].unkeyedContainer()
        }

        func nestedContainer<Inner>(keyedBy type: Inner.Type, forKey key: Key) -> KeyedEncodingContainer<Inner> {
            outline[key.stringValue].container(keyedBy: type)
        }
    }

    private struct Unkeyed: UnkeyedEncodingContainer {
        let outline: Outline
        let codingPath: [any CodingKey] = []

        var count: Int { outline.children.count }

        func encodeNil() { outline["\(count)"].encodeNil() }
        func encode(_ value: some Encodable) throws { try outline["\(count)"].encode(value) }
        func superEncoder() -> any Encoder { outline["\(count)"] }
        func nestedUnkeyedContainer() -> any UnkeyedEncodingContainer { superEncoder().unkeyedContainer() }

        func nestedContainer<Key>(keyedBy type: Key.Type) -> KeyedEncodingContainer<Key> {
            superEncoder().container(keyedBy: type)
        }
    }
}

/// A collection that encodes its entries in the order of their hashes.
private protocol Unordered {
    static var entryWidth: Int { get }
}

extension Set: Unordered {
    fileprivate static var entryWidth: Int { 1 }
}

extension Dictionary: Unordered {
    /// Unless its keys are strings or integers, it encodes a list of each key and then its value.
    fileprivate static var entryWidth: Int { 2 }
}
