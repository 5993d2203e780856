/// A coding key with any name.
struct AnyKey: CodingKey {
    /// Names the sub-entity of an object whose place in the JSON stands for one of its ancestors.
    static let entity: AnyKey = AnyKey(stringValue: "$entity")

    let stringValue: String
    var intValue: Int? { nil }

    init(stringValue: String) {
        self.stringValue = stringValue
    }

    init?(intValue: Int) { nil }
}

/// One key of a JSON object: the properties whose value it holds, and the keys inside it that hold others.
///
/// The keys of an entity form a tree, since a `jsonKey` can be a path and properties can share the start of one.
/// Decoding and encoding both walk it, so each nested object is opened once.
///
/// It is a class so that walking a tree copies nothing. None changes after `tree(of:)` has returned.
final class KeyNode: @unchecked Sendable {
    let key: AnyKey
    /// What `convertFromSnakeCase` makes of the key, where that differs: `remoteId` for `remoteID` or `remote_id`.
    private(set) var convertedKey: AnyKey?
    /// The key less its case and underscores, by which `tagIds` finds `tagIDs`. Nil where a sibling has the same.
    private(set) var looseName: String?
    private(set) var slots: [Int] = []
    private(set) var children: [KeyNode] = []

    private init(_ name: String) {
        let converted = Self.camelCase(name)
        key = AnyKey(stringValue: name)
        looseName = Self.looseName(of: name)
        convertedKey = converted == name ? nil : AnyKey(stringValue: converted)
    }

    /// The keys of properties, which are given in the order of their slots.
    static func tree(of properties: [(name: String, key: JSONKey)]) -> [KeyNode] {
        var nodes: [KeyNode] = []
        for (slot, property) in properties.enumerated() {
            switch property.key {
            case .name: insert(slot, at: [property.name], into: &nodes)
            case .path(let path): insert(slot, at: path[...], into: &nodes)
            case .omitted: continue
            }
        }
        return nodes
    }

    private static func insert(_ slot: Int, at path: ArraySlice<String>, into nodes: inout [KeyNode]) {
        guard let name = path.first else { return }
        let index = nodes.firstIndex { $0.key.stringValue == name } ?? nodes.count
        if index == nodes.count {
            // A key that the model spells out is never another's converted form.
            let new = KeyNode(name)
            let loose = new.looseName
            for node in nodes {
                if node.convertedKey?.stringValue == name { node.convertedKey = nil }
                if node.key.stringValue == new.convertedKey?.stringValue { new.convertedKey = nil }
                if Self.looseName(of: node.key.stringValue) == loose {
                    node.looseName = nil
                    new.looseName = nil
                }
            }
            nodes.append(new)
        }
        guard path.count > 1 else { return nodes[index].slots.append(slot) }
        insert(slot, at: path.dropFirst(), into: &nodes[index].children)
    }

    static func looseName(of key: String) -> String {
        String(decoding: key.lowercased().utf8.filter { $0 != UInt8(ascii: "_") }, as: UTF8.self)
    }

    private static func camelCase(_ name: String) -> String {
        let letters = Array(name)
        return letters.indices.map { index in
            let before = letters[..<index]
            let after = letters[(index + 1)...]
            let followsWord = before.contains { $0 != "_" }
            if letters[index] == "_" { return followsWord && after.contains { $0 != "_" } ? "" : "_" }
            if followsWord, before.last == "_" { return letters[index].uppercased() }
            let startsWord =
                followsWord && (before.last?.isUppercase == false || after.first?.isLowercase == true)
            return startsWord ? String(letters[index]) : letters[index].lowercased()
        }.joined()
    }

    /// Its own slots and those of all the keys inside it.
    var allSlots: [Int] { slots + children.flatMap(\.allSlots) }
}

extension [KeyNode] {
    /// Where a property's value is to be found.
    enum Place {
        /// Under this key, which may be absent.
        case key(AnyKey, in: KeyedDecodingContainer<AnyKey>, isShared: Bool)
        /// A key on the way to it is null.
        case null
        /// A key on the way to it does not hold an object, or several keys could be the one.
        case failure(any Error)
    }

    /// Visits each property that the container may have a value for.
    func locate(
        in container: KeyedDecodingContainer<AnyKey>, convertsKeys: Bool, _ visit: (_ slot: Int, Place) throws -> Void
    ) rethrows {
        // The container's keys by their loose names, listed only once a key has been missed.
        var looseKeys: [String: [AnyKey]]?
        for node in self {
            var key = node.key
            if convertsKeys, !container.contains(key) {
                if let converted = node.convertedKey, container.contains(converted) {
                    key = converted
                } else if let name = node.looseName {
                    looseKeys =
                        looseKeys ?? Dictionary(grouping: container.allKeys) { KeyNode.looseName(of: $0.stringValue) }
                    let found = looseKeys?[name] ?? []
                    guard found.count <= 1 else {
                        let names = found.map(\.stringValue).sorted().joined(separator: " and ")
                        let error = DecodingError.corrupted(
                            at: container.codingPath + [key],
                            "\(names) could each be \(key.stringValue); give it a jsonKey")
                        for slot in node.allSlots { try visit(slot, .failure(error)) }
                        continue
                    }
                    key = found.first ?? key
                }
            }
            for slot in node.slots { try visit(slot, .key(key, in: container, isShared: !node.children.isEmpty)) }
            guard !node.children.isEmpty, container.contains(key) else { continue }
            let nested: Result<KeyedDecodingContainer<AnyKey>?, any Error> = Result {
                try container.decodeNil(forKey: key)
                    ? nil : container.nestedContainer(keyedBy: AnyKey.self, forKey: key)
            }
            switch nested {
            case .success(let inner?):
                try node.children.locate(in: inner, convertsKeys: convertsKeys, visit)
            case .success(nil):
                for slot in node.children.flatMap(\.allSlots) { try visit(slot, .null) }
            case .failure(let error):
                // A property of its own may take the key's value as a bare identity.
                for slot in node.slots.isEmpty ? node.allSlots : [] { try visit(slot, .failure(error)) }
            }
        }
    }
}
