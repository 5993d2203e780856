/// An entity together with all that it inherits.
package final class ResolvedEntity: @unchecked Sendable {
    package let description: EntityDescription
    package let name: String
    /// Its place in `ResolvedModel.entities`.
    package let index: Int
    package private(set) unowned var parent: ResolvedEntity?
    package private(set) var children: [ResolvedEntity] = []
    /// By slot: the parent's, then its own attributes, then its own relationships, in the model's order.
    package private(set) var properties: [ResolvedProperty] = []
    /// Inherited ones first.
    package private(set) var attributes: [ResolvedAttribute] = []
    /// Inherited ones first.
    package private(set) var relationships: [ResolvedRelationship] = []
    /// The unique keys that it adds to those that it inherits, its identity first.
    package private(set) var ownUniqueKeys: [[ResolvedProperty]] = []
    private var propertiesByName: [String: ResolvedProperty] = [:]

    init(_ description: EntityDescription, index: Int) {
        self.description = description
        self.name = description.name
        self.index = index
    }

    package var root: ResolvedEntity { parent?.root ?? self }

    /// Its ancestors, the root first, and then itself.
    package var lineage: [ResolvedEntity] { (parent?.lineage ?? []) + [self] }

    /// Itself and all its descendants, each after its parent.
    package var family: [ResolvedEntity] { [self] + children.flatMap(\.family) }

    package var ownAttributes: [ResolvedAttribute] { attributes.suffix(description.attributes.count) }

    package var ownRelationships: [ResolvedRelationship] { relationships.filter { $0.owner === self } }

    /// What an import recognizes an object by: the nearest `identity`, else the first unique key; empty if neither.
    package var identity: [ResolvedProperty] {
        let entities: [ResolvedEntity] = lineage
        if let named = entities.last(where: { !$0.description.identity.isEmpty }) {
            return named.description.identity.compactMap(property(named:))
        }
        return entities.lazy.compactMap(\.ownUniqueKeys.first).first ?? []
    }

    /// Whether it is `other` or descends from it.
    package func isKind(of other: ResolvedEntity) -> Bool {
        self === other || parent?.isKind(of: other) == true
    }

    package func property(named name: String) -> ResolvedProperty? { propertiesByName[name] }

    /// The property, or an error that suggests another.
    package func requireProperty(named key: String) throws(ModelError) -> ResolvedProperty {
        if let property = propertiesByName[key] { return property }
        throw ModelError(
            "\(name) has no property named '\(key)'" + Suggestion.hint(for: key, among: propertiesByName.keys))
    }

    func adopt(parent: ResolvedEntity?) {
        self.parent = parent
        parent?.children.append(self)
    }

    /// The parent's properties must have been resolved.
    func resolveProperties(in model: ResolvedModel) {
        properties = parent?.properties ?? []
        attributes = parent?.attributes ?? []
        relationships = parent?.relationships ?? []
        properties.reserveCapacity(properties.count + description.attributes.count + description.relationships.count)
        attributes.reserveCapacity(attributes.count + description.attributes.count)
        for attribute in description.attributes {
            let resolved = ResolvedAttribute(attribute, owner: self, slot: properties.count)
            attributes.append(resolved)
            properties.append(resolved)
        }
        for relationship in description.relationships {
            guard let destination = model.entity(named: relationship.destination) else { continue }
            let resolved = ResolvedRelationship(
                relationship, owner: self, slot: properties.count, destination: destination)
            relationships.append(resolved)
            properties.append(resolved)
        }
        propertiesByName.reserveCapacity(properties.count)
        for property in properties { propertiesByName[property.name] = property }

        var seen: Set<Set<Int>> = Set(lineage.flatMap(\.ownUniqueKeys).map { Set($0.map(\.slot)) })
        for names in [description.identity] + description.unique {
            let key: [ResolvedProperty] = names.compactMap(property(named:))
            if !key.isEmpty, seen.insert(Set(key.map(\.slot))).inserted { ownUniqueKeys.append(key) }
        }
    }
}
