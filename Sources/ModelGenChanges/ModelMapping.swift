/// Where each part of a new model comes from in an old one, and what that does to stored data.
///
/// `modelgen diff` prints the changes, and the store migrates by the same mapping.
package struct ModelMapping {
    package let old: ResolvedModel
    package let new: ResolvedModel
    package let values: ValueMapping
    /// All but the `uniqueKeysAtRisk`, which are answered by other names than their subjects.
    package private(set) var changes: [ModelChange] = []
    /// The names of the transformables' `Codable` types, by qualified name.
    package typealias SwiftTypes = (old: [String: String], new: [String: String])

    /// A name whose source is a guess, and why.
    typealias Doubt = (subject: String, reason: String)

    /// Whether the new model is known to be one that the old was once migrated from, so that its renames are undone.
    private var isGoingBack: Bool { values.isGoingBack }

    /// By the index of a new entity.
    private var entitySources: [ResolvedEntity?] = []
    /// By the index of an old entity.
    private var entityTargets: [ResolvedEntity?]
    /// By the index of a new entity, and then by slot.
    private var propertySources: [[ResolvedProperty?]] = []

    package init(
        from old: ResolvedModel, to new: ResolvedModel, swiftTypes: SwiftTypes = ([:], [:]), isGoingBack: Bool = false
    ) {
        self.old = old
        self.new = new
        values = ValueMapping(old: old, new: new, swiftTypes: swiftTypes, isGoingBack: isGoingBack)
        entityTargets = Array(repeating: nil, count: old.entities.count)
        var doubts = matchEntities()
        for entity in new.entities { doubts += matchProperties(of: entity) }
        changes = ChangeFinder(mapping: self, doubts: doubts).changes
    }

    package func source(of entity: ResolvedEntity) -> ResolvedEntity? { entitySources[entity.index] }

    package func target(of oldEntity: ResolvedEntity) -> ResolvedEntity? { entityTargets[oldEntity.index] }

    /// What `property` was for the objects of `entity`. Siblings can differ, where it moved within their hierarchy.
    package func source(of property: ResolvedProperty, in entity: ResolvedEntity) -> ResolvedProperty? {
        propertySources[entity.index][property.slot]
    }

    /// Whether any of the new entities continues this old property.
    func isKept(_ property: ResolvedProperty, by entities: [ResolvedEntity]) -> Bool {
        entities.contains { propertySources[$0.index].contains { $0 === property } }
    }

    private mutating func matchEntities() -> [Doubt] {
        func items(_ model: ResolvedModel) -> [NameMatching.Item] {
            model.entities.map { NameMatching.Item(name: $0.name, renamedFrom: $0.description.renamedFrom) }
        }
        let matching = NameMatching(old: items(old), new: items(new), isGoingBack: isGoingBack)
        entitySources = matching.sources.map { [old] in $0.map { old.entities[$0] } }
        for (entity, source) in zip(new.entities, entitySources) {
            if let source { entityTargets[source.index] = entity }
        }
        return matching.doubts.map { (new.entities[$0.index].name, $0.reason) }
    }

    private mutating func matchProperties(of entity: ResolvedEntity) -> [Doubt] {
        func items(_ properties: [ResolvedProperty]) -> [NameMatching.Item] {
            properties.map {
                NameMatching.Item(name: $0.name, renamedFrom: $0.renamedFrom, type: ($0 as? ResolvedAttribute)?.type)
            }
        }
        let before: [ResolvedProperty] = source(of: entity)?.properties ?? []
        let matching = NameMatching(old: items(before), new: items(entity.properties), isGoingBack: isGoingBack)
        // An attribute does not continue a relationship, nor the reverse: one is removed and the other added.
        propertySources.append(
            zip(entity.properties, matching.sources).map { property, index in
                index.map { before[$0] }.flatMap { type(of: $0) == type(of: property) ? $0 : nil }
            })
        return matching.doubts.map { (entity.properties[$0.index].qualifiedName, $0.reason) }
    }

    /// For the name of each old entity and property, the names of the new ones that continue it.
    package var successors: [String: Set<String>] {
        var successors: [String: Set<String>] = [:]
        for entity in new.entities {
            guard let before = source(of: entity) else { continue }
            successors[before.name] = [entity.name]
            for property in entity.properties {
                guard let source = source(of: property, in: entity) else { continue }
                successors[source.qualifiedName, default: []].insert(property.qualifiedName)
            }
        }
        return successors
    }

    /// What an answer such as `Entity` or `Entity.property` means in the old model, by its old name or its new one.
    /// Nil if the old model stores no such thing.
    package func oldPart(named name: String) -> (entity: ResolvedEntity, property: ResolvedProperty?)? {
        let parts = name.split(separator: ".", maxSplits: 1).map(String.init)
        guard let before = parts.first.flatMap({ new.entity(named: $0).flatMap(source) ?? old.entity(named: $0) })
        else { return nil }
        guard parts.count == 2 else { return (before, nil) }
        let continued = target(of: before).flatMap { after in
            after.property(named: parts[1]).flatMap { source(of: $0, in: after) }
        }
        guard let stored = continued ?? before.property(named: parts[1]), !stored.isTransient else { return nil }
        return (before, stored)
    }

    /// The subjects of the changes that these answers stand for. A change names an entity as the new model does.
    package func subjects(answeredBy names: [String]) -> Set<String> {
        let respelled: [String] = names.compactMap { name in
            let entityName = String(name.prefix { $0 != "." })
            guard new.entity(named: entityName) == nil else { return nil }
            return old.entity(named: entityName).flatMap(target).map { $0.name + name.dropFirst(entityName.count) }
        }
        return Set(names + respelled)
    }
}
