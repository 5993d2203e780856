import ModelGenRuntime

/// Fills a context with a few objects of each entity, linked so that they keep the model's rules.
///
/// The first of each entity has as little as it may, and the others as much.
struct SampleObjects {
    var values: SampleValues
    let context: ManagedObjectContext
    /// Each with its place among the objects of its entity.
    private var objects: [(object: ManagedObject, number: Int)] = []
    private var counts: [String: Int] = [:]
    /// How many objects lead to each, by the relationship. One that has no inverse could not be asked.
    private var references: [String: [ManagedObject: Int]] = [:]

    /// Ends the making of partners where the model's required relationships would call for more without end.
    private static let limit: Int = 5000

    init(values: SampleValues, context: ManagedObjectContext) {
        self.values = values
        self.context = context
    }

    mutating func fill() throws {
        for entity in values.model.entities where !entity.description.isAbstract {
            for _ in 0..<values.objectCount(of: entity) { _ = try insert(entity) }
        }
        // A link can give a to-many its first member, and with that a least count to meet.
        for isGenerous in [true, false, false] {
            var index = 0
            while index < objects.count {
                let (object, number) = objects[index]
                for link in object.resolvedEntity.relationships where !link.isTransient {
                    try fill(link, of: object, isGenerous: isGenerous && (number > 0 || !values.includesNil))
                }
                index += 1
            }
        }
        // An order that is the order of insertion would hide its loss.
        for (object, _) in objects {
            for link in object.resolvedEntity.relationships where link.isOrdered && !link.isTransient {
                let members = try object.members(of: link).sorted { $0.objectID.key < $1.objectID.key }
                try object.setValue(Array(members.dropFirst() + members.prefix(1)), forKey: link.name)
            }
        }
    }

    /// Nil where a unique attribute has no value left.
    private mutating func insert(_ entity: ResolvedEntity) throws -> ManagedObject? {
        let number = counts[entity.name, default: 0]
        guard objects.count < Self.limit, let row = try values.row(number, of: entity) else { return nil }
        let object = context.insert(entity)
        for (slot, value) in row { object.setStoredValue(value, at: slot) }
        objects.append((object, number))
        counts[entity.name] = number + 1
        return object
    }

    private mutating func fill(_ link: ResolvedRelationship, of object: ManagedObject, isGenerous: Bool) throws {
        var members = try object.members(of: link)
        let least = link.isToMany ? link.description.minCount ?? 0 : 1
        var wanted = link.isOptional && members.isEmpty ? 0 : least
        // Where the inverse is a to-one, that side chooses.
        if isGenerous, !link.isToMany || link.inverse?.isToMany != false {
            wanted = min(max(least, 3), Self.capacity(of: link))
        }
        while members.count < wanted {
            let free = objects.map(\.object).filter { $0.resolvedEntity.isKind(of: link.destination) }
                .filter { $0 !== object && !members.contains($0) }
            // Few partners get most links, so that to-manys have several members and others none.
            var partner = try free.filter { try hasRoom($0, for: link) }.suffix(2).randomElement(using: &values.random)
            if partner == nil, !link.isOptional || !members.isEmpty, members.count < least,
                let entity = link.destination.family.first(where: { !$0.description.isAbstract })
            {
                partner = try insert(entity)
            }
            guard let partner else { return }
            members.append(partner)
            references[link.qualifiedName, default: [:]][partner, default: 0] += 1
            try object.setValue(link.isToMany ? members as Any : partner, forKey: link.name)
        }
    }

    private func hasRoom(_ partner: ManagedObject, for link: ResolvedRelationship) throws -> Bool {
        if link.isInUniqueKey, references[link.qualifiedName]?[partner] != nil { return false }
        return try link.inverse.map { try partner.members(of: $0).count < Self.capacity(of: $0) } ?? true
    }

    private static func capacity(of link: ResolvedRelationship) -> Int {
        link.isToMany ? link.description.maxCount ?? .max : 1
    }
}

extension ResolvedProperty {
    var isInUniqueKey: Bool { owner.family.flatMap(\.ownUniqueKeys).joined().contains { $0 === self } }
}
