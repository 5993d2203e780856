extension ModelMapping {
    /// The new model's unique keys that stored objects may break, each with the entity that declares it. Such a key is
    /// new, or the migration may give two of its values the same one.
    package var uniqueKeysAtRisk: [(entity: ResolvedEntity, properties: [ResolvedProperty])] {
        new.entities.flatMap { entity in
            entity.ownUniqueKeys.filter { !holds($0, in: entity) }.map { (entity, $0) }
        }
    }

    /// Whether the stored objects of an entity's family are sure to differ in these properties.
    func holds(_ key: [ResolvedProperty], in entity: ResolvedEntity) -> Bool {
        let filled = entity.family.filter {
            !$0.description.isAbstract && source(of: $0)?.description.isAbstract == false
        }
        guard let first = filled.first.flatMap(source) else { return true }
        // Objects that have nil in a key never collide.
        if key.contains(where: { startsEmpty($0, in: filled) }) { return true }
        return first.lineage.flatMap { owner in owner.ownUniqueKeys.map { (owner, $0) } }.contains { owner, oldKey in
            filled.allSatisfy { member in
                source(of: member)?.isKind(of: owner) == true
                    && oldKey.allSatisfy { part in
                        key.contains { source(of: $0, in: member) === part && keepsValuesApart(from: part, to: $0) }
                    }
            }
        }
    }

    /// Whether no stored object of these entities gets a value for the property.
    private func startsEmpty(_ property: ResolvedProperty, in entities: [ResolvedEntity]) -> Bool {
        guard entities.allSatisfy({ source(of: property, in: $0) == nil }) else { return false }
        if let attribute = property as? ResolvedAttribute {
            return attribute.description.defaultValue == nil && !attribute.isDerived
        }
        // A new relationship is filled from its inverse.
        guard let inverse = (property as? ResolvedRelationship)?.inverse else { return true }
        return inverse.owner.family.allSatisfy { source(of: inverse, in: $0) == nil }
    }

    /// False where a default takes the place of each nil, or where values are converted or computed anew.
    private func keepsValuesApart(from before: ResolvedProperty, to after: ResolvedProperty) -> Bool {
        guard let old = (before as? ResolvedAttribute)?.description,
            let new = (after as? ResolvedAttribute)?.description
        else { return true }
        if old.isOptional, !new.isOptional, new.defaultValue != nil { return false }
        if new.derivation != nil, new.derivation != old.derivation { return false }
        return values.findings(old, new).allSatisfy { $0.risk == .safe }
    }
}

extension ModelChange {
    /// One of `ModelMapping.uniqueKeysAtRisk`.
    package init(risking key: [ResolvedProperty], of entity: ResolvedEntity) {
        let names = key.map(\.name).joined(separator: ", ")
        self.init(
            subject: entity.name, message: "stored objects may share a value of the unique key (\(names))",
            risk: .cannotBeInferred, dependsOnData: true)
    }
}
