extension ModelMapping {
    /// The new model's unique keys that stored objects may break, each with the entity that declares it.
    package var newUniqueKeys: [(entity: ResolvedEntity, properties: [ResolvedProperty])] {
        new.entities.flatMap { entity in
            entity.ownUniqueKeys.filter { !holds($0, in: entity) }.map { (entity, $0) }
        }
    }

    /// Whether the stored objects of an entity's family are sure to differ in these properties.
    private func holds(_ key: [ResolvedProperty], in entity: ResolvedEntity) -> Bool {
        let filled = entity.family.filter {
            !$0.description.isAbstract && source(of: $0)?.description.isAbstract == false
        }
        guard let first = filled.first.flatMap(source) else { return true }
        // Objects that have nil in a key never collide.
        let hasEmptyPart = key.contains { property in
            let attribute = property as? ResolvedAttribute
            return attribute?.description.defaultValue == nil && attribute?.isDerived != true
                && filled.allSatisfy { source(of: property, in: $0) == nil }
        }
        return hasEmptyPart
            || first.lineage.flatMap { owner in owner.ownUniqueKeys.map { (owner, $0) } }.contains { owner, oldKey in
                filled.allSatisfy { member in
                    source(of: member)?.isKind(of: owner) == true
                        && oldKey.allSatisfy { part in key.contains { source(of: $0, in: member) === part } }
                }
            }
    }
}
