import ModelGenCoreDataHashes
import ModelGenImport

/// The digest that the test data's `stores/README.md` defines, taken through the runtime's objects.
///
/// Each line is a path such as `Book.attributes.title.checksum` with its value, so that a difference names its place.
struct Digest {
    private(set) var lines: [String: String] = [:]

    /// From a store's `.expected.json`.
    init(expected file: URL) throws {
        func add(_ value: Any, at path: [String]) {
            if let members = value as? [String: Any] {
                for (key, member) in members where key != "decoded" { add(member, at: path + [key]) }
            } else if !(path.count == 4 && path.last == "type") {
                lines[path.joined(separator: ".")] = "\(value)"
            }
        }
        let root = try JSONSerialization.jsonObject(with: Data(contentsOf: file)) as? [String: Any]
        add(root?["entities"] ?? [:], at: [])
    }

    init(of store: Imported, model: ResolvedModel) throws {
        var fingerprints: [ManagedObjectID: [UInt8]] = [:]
        let groups = try model.entities.map { entity in
            (entity, try store.objects(entity.name).filter { $0.entity.name == entity.name })
        }
        for (entity, objects) in groups {
            var inputs = objects.map { _ in Array(entity.name.utf8) + [0] }
            let leaves = entity.attributes.filter { !$0.isTransient }.flatMap {
                Self.leaves(of: $0.description, in: model)
            }
            for (path, type) in leaves.sorted(by: { $0.path.joined(separator: ".") < $1.path.joined(separator: ".") }) {
                let name = path.joined(separator: ".")
                let values = try objects.map { object in
                    path.dropFirst().reduce(try object.value(forKey: path[0])) { ($0 as? [String: Any])?[$1] }.map(
                        Self.bytes)
                }
                add(values.compactMap { $0 }, at: "\(entity.name).attributes.\(name)", counting: "count")
                for case (let index, let value?) in values.enumerated() where type != .transformable {
                    inputs[index] += Array("\(name)\0\(value.count)\0".utf8) + value
                }
            }
            let digests = inputs.map(SHA256.digest)
            for (object, digest) in zip(objects, digests) { fingerprints[object.objectID] = digest }
            add(digests, at: entity.name, counting: "count")
        }
        for (entity, objects) in groups {
            for relationship in entity.relationships where !relationship.isTransient {
                let pairs = try objects.flatMap { owner in
                    try owner.targets(relationship.name).enumerated().map {
                        (
                            position: $0,
                            bytes: fingerprints[owner.objectID, default: []] + fingerprints[$1.objectID, default: []]
                        )
                    }
                }
                let path = "\(entity.name).relationships.\(relationship.name)"
                add(pairs.map(\.bytes), at: path, counting: "links")
                if relationship.isOrdered { lines[path + ".order"] = Self.checksum(pairs.map { $1 + String($0).utf8 }) }
            }
        }
    }

    /// The paths at which the two differ.
    func differences(from other: Digest) -> [String] {
        Set(lines.keys).union(other.lines.keys).filter { lines[$0] != other.lines[$0] }.sorted()
    }

    private mutating func add(_ items: [[UInt8]], at path: String, counting name: String) {
        lines["\(path).\(name)"] = String(items.count)
        lines[path + ".checksum"] = Self.checksum(items)
    }

    private static func leaves(of attribute: AttributeDescription, in model: ResolvedModel) -> [(
        path: [String], type: AttributeType
    )] {
        guard let composite = model.composite(named: attribute.compositeName) else {
            return [([attribute.name], attribute.type)]
        }
        return composite.attributes.flatMap { leaves(of: $0, in: model) }.map { ([attribute.name] + $0.path, $0.type) }
    }

    private static func checksum(_ items: [[UInt8]]) -> String {
        hex(items.reduce(0 as UInt64) { $0 &+ SHA256.digest($1).prefix(8).reduce(0) { $0 << 8 | UInt64($1) } })
    }

    private static func hex(_ number: some FixedWidthInteger) -> String {
        let digits = String(number, radix: 16)
        return String(repeating: "0", count: number.bitWidth / 4 - digits.count) + digits
    }

    private static func bytes(_ value: Any) -> [UInt8] {
        if let data = value as? Data { return Array(data) }
        // By the exact type, since numbers cast to each other.
        var text = "\(value)"
        // The expected digests are of composed strings.
        if value is String { text = text.composed }
        if type(of: value) == Bool.self { text = text == "true" ? "1" : "0" }
        if type(of: value) == Double.self, let number = value as? Double { text = hex((number + 0).bitPattern) }
        if type(of: value) == Float.self, let number = value as? Float { text = hex((number + 0).bitPattern) }
        if let date = value as? Date { text = hex((date.timeIntervalSinceReferenceDate + 0).bitPattern) }
        return Array(text.utf8)
    }
}
