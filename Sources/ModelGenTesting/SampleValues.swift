import ModelGenRuntime

/// Makes up valid but awkward values for a model's attributes: nil, empty, extreme and repeated ones.
struct SampleValues {
    let model: ResolvedModel
    let includesNil: Bool
    var random: SeededGenerator
    private let version: Int
    private let swiftTypes: [String: String]
    private let given: [String: [StoredValue]]
    /// By qualified name: the values that an attribute can have, and those that a unique one has had.
    private var candidates: [String: [StoredValue]] = [:]
    private var used: [String: Set<StoredValue>] = [:]

    init(
        model: ResolvedModel, version: Int, swiftTypes: [String: String], given: [String: [StoredValue]], seed: UInt64,
        includesNil: Bool
    ) {
        self.model = model
        self.version = version
        self.swiftTypes = swiftTypes
        self.given = given
        self.includesNil = includesNil
        random = SeededGenerator(seed: seed)
    }

    /// Enough for nil, and for each of the awkward values and each sample to come up, one of them twice.
    func objectCount(of entity: ResolvedEntity) -> Int {
        max(8, 2 + (entity.attributes.compactMap { given[$0.qualifiedName]?.count }.max() ?? 0))
    }

    /// The values of an entity's object, by slot; nil where a required unique attribute has none left.
    mutating func row(_ number: Int, of entity: ResolvedEntity) throws -> [Int: StoredValue]? {
        var row: [Int: StoredValue] = [:]
        for attribute in entity.attributes where !attribute.isDerived {
            guard !attribute.isTransient || (!attribute.isOptional && attribute.type != .undefined) else { continue }
            let name = attribute.qualifiedName
            let all = try candidates[name] ?? values(of: attribute.description, named: name)
            candidates[name] = all
            // The second object's value comes again in the third.
            var value = all.isEmpty ? nil : all[max(number - 2, 0) % all.count]
            if attribute.isInUniqueKey { value = all.first { used[name]?.contains($0) != true } }
            if attribute.isOptional, value == nil || (number == 0 && includesNil) { value = .null }
            guard let value else { return nil }
            used[name, default: []].insert(value)
            row[attribute.slot] = value
        }
        return row
    }

    /// The valid values of an attribute, the awkward ones first. It throws if a required one has none.
    private mutating func values(of attribute: AttributeDescription, named name: String) throws -> [StoredValue] {
        let pattern = try WholePattern(of: attribute, in: name)
        func valid(_ values: [StoredValue]) throws -> [StoredValue] {
            var seen: Set<StoredValue> = []
            return try values.compactMap { $0.converted(to: attribute.type) }.filter { value in
                var measure = value
                if case .string(let text) = value {
                    guard try pattern?.matches(text) != false else { return false }
                    measure = .integer(Int64(text.utf16.count))
                }
                return !value.isNull && attribute.minimum.flatMap(measure.isLess) != true
                    && attribute.maximum?.isLess(than: measure) != true && seen.insert(value).inserted
            }
        }
        let samples = try valid(given[name] ?? [])
        guard samples.isEmpty else { return samples }
        let values = try valid(madeUp(for: attribute, named: name) + [attribute.defaultValue ?? .null])
        guard values.isEmpty, !attribute.isOptional else { return values }
        throw RehearsalError(version: version, subject: name, "no valid value could be made up; give samples")
    }

    private mutating func madeUp(for attribute: AttributeDescription, named name: String) throws -> [StoredValue] {
        // Ordinary values, of which a unique attribute needs many.
        let numbers = Array(Int64(2)...200).shuffled(using: &random)
        let bounds = [attribute.minimum, attribute.maximum].compactMap { $0 }
        switch attribute.type {
        case .int16, .int32, .int64:
            let range = attribute.type.integerRange ?? 0...0
            let start = attribute.minimum.flatMap(Int64.init(storedValue:)) ?? 0
            return bounds
                + ([0, range.lowerBound, range.upperBound, -1] + numbers.map { start &+ $0 }).map(\.storedValue)
        case .double, .float, .decimal:
            let most = attribute.type == .double ? Double.greatestFiniteMagnitude : 1e30
            let start = attribute.minimum?.approximateNumber ?? 0
            return bounds + ([0, -most, most, -0.1] + numbers.map { start + Double($0) / 8 }).map(\.storedValue)
        case .date:
            let start = attribute.minimum.flatMap(Date.init(storedValue:)) ?? Date(timeIntervalSinceReferenceDate: 7e8)
            let awkward = [Date(timeIntervalSince1970: 0), .distantPast, .distantFuture]
            return bounds + (awkward + numbers.map { start + Double($0) * 1000.25 }).map(\.storedValue)
        case .bool: return [.bool(false), .bool(true)]
        case .string: return strings(for: attribute, numbers: numbers).map(\.storedValue)
        case .uuid:
            return numbers.map { UUID(uuidString: "00000000-0000-4000-8000-\(100_000_000_000 + $0)").storedValue }
        case .url:
            return (["a", "file:///a%20b"] + numbers.map { "https://example.com/\($0)" }).map {
                URL(string: $0).storedValue
            }
        case .transformable where swiftTypes[name] != nil:
            // A step that does not decode a value of the app's own type will pass any JSON on.
            let known = Self.json(of: swiftTypes[name] ?? "")
            return (known.isEmpty && !attribute.isOptional ? ["{}"] : known).map { .binary(Data($0.utf8)) }
        case .binary, .transformable:
            return ([Data(), Data([0, 255])] + numbers.map { Data("\($0)".utf8) }).map(\.storedValue)
        case .composite: return try composites(for: attribute, named: name)
        case .undefined: return []
        }
    }

    private mutating func strings(for attribute: AttributeDescription, numbers: [Int64]) -> [String] {
        if let pattern = attribute.pattern {
            return [""] + (0..<100).map { _ in PatternSample.text(matching: pattern, using: &random) }
        }
        let least = attribute.minimum.flatMap(Int.init(storedValue:)) ?? 0
        let most = attribute.maximum.flatMap(Int.init(storedValue:)) ?? .max
        let long = String(repeating: "x", count: max(0, min(most, 2000)))
        let awkward = ["", long, " é, \"中\" 🙂\n'; ", "12.50", "Ann Lee, London", "-1"]
        return (awkward + numbers.map(String.init)).map { text in
            text + String(repeating: "x", count: max(0, min(least, 1 << 20) - text.utf16.count))
        }
    }

    private mutating func composites(for attribute: AttributeDescription, named name: String) throws -> [StoredValue] {
        var composites = Array(repeating: [String: StoredValue](), count: 8)
        for member in model.composite(named: attribute.compositeName)?.attributes ?? [] {
            let all = try values(of: member, named: "\(name).\(member.name)")
            for index in composites.indices where !all.isEmpty && !(index == 0 && member.isOptional) {
                composites[index][member.name] = all[index % all.count]
            }
        }
        return composites.map(StoredValue.composite)
    }

    /// The JSON of some values of a type, which is spelled as a store records it. Only the app knows its own types.
    private static func json(of type: String) -> [String] {
        func argument(after prefix: String) -> String? {
            type.hasPrefix(prefix) ? String(type.dropFirst(prefix.count).dropLast()) : nil
        }
        if let element = argument(after: "Array<") ?? argument(after: "Set<") {
            return ["[]", "[\(json(of: element).joined(separator: ","))]"]
        }
        if let value = argument(after: "Dictionary<String, ") {
            return ["{}"] + json(of: value).map { "{\"a\":\($0)}" }
        }
        if let wrapped = argument(after: "Optional<") { return ["null"] + json(of: wrapped) }
        switch type {
        case "String": return [#""""#, #""é""#]
        case "Bool": return ["false", "true"]
        case "Int", "Int8", "Int16", "Int32", "Int64", "Double", "Float", "Decimal", "Date": return ["0", "-1", "100"]
        default: return []
        }
    }
}
