import Foundation

@testable import ModelGenRuntime

/// Fills a store of any model with valid, linked objects, and reads it back in a form that can be compared.
struct StoreFiller {
    let context: ManagedObjectContext
    let model: ResolvedModel

    init(_ context: ManagedObjectContext) {
        self.context = context
        model = context.graph.model.layout.model
    }

    /// Three objects of each entity, and as many more as required to-ones need.
    func fill() throws {
        var objects: [ManagedObject] = []
        func make(_ entity: ResolvedEntity) -> ManagedObject {
            let object = context.insert(entity)
            for attribute in entity.attributes
            where !attribute.isDerived && (!attribute.isTransient || !attribute.isOptional) {
                object.setStoredValue(value(for: attribute.description, number: objects.count + 1), at: attribute.slot)
            }
            objects.append(object)
            return object
        }
        for entity in model.entities where !entity.description.isAbstract { for _ in 0..<3 { _ = make(entity) } }
        var index = 0
        while index < objects.count, index < 5000 {
            let object = objects[index]
            index += 1
            for relationship in object.resolvedEntity.relationships where !relationship.isTransient {
                let link = object.link(relationship.slot)!
                let wanted = relationship.isToMany ? max(1, relationship.description.minCount ?? 1) : 1
                guard try context.graph.relationships.keys(of: object, via: link).count < wanted else { continue }
                // A to-one that is taken stays taken, and the emptiest partners go first, which keeps unique keys apart.
                var partners = try objects.filter {
                    $0.resolvedEntity.isKind(of: relationship.destination) && $0 !== object
                }
                .map { ($0, try context.graph.relationships.keys(of: $0, via: link.inverse).count) }
                .filter { link.inverse.toOneSlot == nil || $0.1 == 0 }.sorted { $0.1 < $1.1 }.prefix(wanted).map(\.0)
                if !relationship.isOptional,
                    let concrete = relationship.destination.family.first(where: { !$0.description.isAbstract })
                {
                    while partners.count < wanted { partners.append(make(concrete)) }
                }
                if partners.count == wanted { object.addMembers(partners, at: relationship.slot) }
            }
        }
    }

    private func value(for attribute: AttributeDescription, number: Int) -> StoredValue {
        var value: StoredValue
        switch attribute.type {
        case .int16, .int32, .int64: value = .integer(Int64(number))
        case .double, .float: value = .double(Double(number) + 0.5)
        case .decimal: value = .decimal(Decimal(number) + Decimal(string: "0.1")!)
        case .bool: value = .bool(number.isMultiple(of: 2))
        case .date: value = .date(Date(timeIntervalSinceReferenceDate: 700_000_000.123 + Double(number)))
        case .binary, .transformable: value = .binary(Data("[\(number)]".utf8))
        case .uuid: value = .uuid(UUID(uuidString: "00000000-0000-4000-8000-" + String(format: "%012d", number))!)
        case .url: value = .url(URL(string: "https://example.com/\(number)")!)
        case .undefined: value = .null
        case .string:
            let text = "v\(number)".padding(
                toLength: max("v\(number)".count, attribute.minimum.flatMap(Int.init(storedValue:)) ?? 0), withPad: "x",
                startingAt: 0)
            return .string(String(text.suffix(attribute.maximum.flatMap(Int.init(storedValue:)) ?? .max)))
        case .composite:
            let members = model.composite(named: attribute.compositeName)?.attributes ?? []
            value = .composite(
                Dictionary(uniqueKeysWithValues: members.map { ($0.name, self.value(for: $0, number: number)) }))
        }
        if let least = attribute.minimum, value.isLess(than: least) == true { value = least }
        if let most = attribute.maximum, most.isLess(than: value) == true { value = most }
        return value
    }

    struct Content: Equatable {
        var entity: String
        var values: [String: StoredValue] = [:]
        var links: [String: [Int64]] = [:]
    }

    func content() throws -> [Int64: Content] {
        var result: [Int64: Content] = [:]
        for object in try model.entities.filter({ $0.parent == nil }).flatMap({ try context.all($0.name) }) {
            var content = Content(entity: object.layout.name)
            for property in object.resolvedEntity.properties where !property.isTransient {
                if let link = object.link(property.slot) {
                    let keys = try context.graph.relationships.members(of: object, via: link).map(\.key)
                    content.links[property.name] = link.isOrdered ? keys : keys.sorted()
                } else {
                    content.values[property.name] = object.storedValue(at: property.slot)
                }
            }
            result[object.key] = content
        }
        return result
    }
}
