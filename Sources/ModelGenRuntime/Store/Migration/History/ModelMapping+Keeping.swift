import ModelGenChanges

/// How a store that is not of any version keeps what it has beyond the version that it is taken to.
extension ModelMapping {
    /// The properties that the store has made optional or ordered, and that are neither in `previous` nor in the new
    /// model. Undoing that counts as safe, but would lose their nils or their order.
    func subjects(loosenedSince previous: ResolvedModel) -> [String] {
        func isOrdered(_ property: ResolvedProperty) -> Bool { (property as? ResolvedRelationship)?.isOrdered == true }
        return new.entities.flatMap { entity in
            entity.properties.filter { property in
                guard let stored = source(of: property, in: entity),
                    let before = previous.entity(named: entity.name)?.property(named: property.name)
                else { return false }
                return (stored.isOptional && !before.isOptional && !property.isOptional)
                    || (isOrdered(stored) && !isOrdered(before) && !isOrdered(property))
            }
            .map(\.qualifiedName)
        }
    }

    /// The new model, with these entities and properties as the old one has them. It may not be valid.
    func newModel(keeping subjects: Set<String>) -> ModelDescription {
        var model = new.description
        for before in old.entities {
            if let after = target(of: before) {
                if subjects.contains(after.name), !before.description.isAbstract {
                    model.entities[after.index].isAbstract = false
                }
                for property in before.properties where property.owner === before {
                    let successor = successor(of: property)
                    guard subjects.contains(successor?.qualifiedName ?? "\(after.name).\(property.name)") else {
                        continue
                    }
                    keep(property, as: successor ?? property, in: &model.entities[(successor?.owner ?? after).index])
                }
            } else if before.family.contains(where: { target(of: $0) == nil && subjects.contains($0.name) }) {
                var entity = before.description
                entity.parent = before.parent.map(newName)
                entity.relationships = before.ownRelationships.map(redirected)
                model.entities.append(entity)
            }
        }
        model.composites += old.description.composites.filter { new.composite(named: $0.name) == nil }
        return model
    }

    /// Puts an old property into an entity, in the place and under the names of `namesake`.
    private func keep(_ property: ResolvedProperty, as namesake: ResolvedProperty, in entity: inout EntityDescription) {
        if var attribute = (property as? ResolvedAttribute)?.description {
            (attribute.name, attribute.renamedFrom) = (namesake.name, namesake.renamedFrom)
            entity.attributes = entity.attributes.filter { $0.name != namesake.name } + [attribute]
        } else if var link = (property as? ResolvedRelationship).map(redirected) {
            (link.name, link.renamedFrom) = (namesake.name, namesake.renamedFrom)
            entity.relationships = entity.relationships.filter { $0.name != namesake.name } + [link]
        }
    }

    private func successor(of property: ResolvedProperty) -> ResolvedProperty? {
        target(of: property.owner).flatMap { after in after.properties.first { source(of: $0, in: after) === property }
        }
    }

    private func newName(of entity: ResolvedEntity) -> String { (target(of: entity) ?? entity).name }

    /// An old relationship, with its destination and its inverse as the new model names them.
    private func redirected(_ relationship: ResolvedRelationship) -> RelationshipDescription {
        var link = relationship.description
        link.destination = newName(of: relationship.destination)
        link.inverse = relationship.inverse.map { (successor(of: $0) ?? $0).name }
        return link
    }
}

extension ModelDescription {
    /// Gives this version's composites the members that a store has added or changed since the version before, unless
    /// this one changes them too. An answer names a whole attribute, and so could not tell those members from its own.
    mutating func keepMembers(of stored: ModelDescription, changedSince previous: ModelDescription) {
        let unchanged = composites
        for (index, composite) in unchanged.enumerated() {
            guard let own = stored.composites.first(where: { $0.name == composite.name })?.attributes,
                let before = previous.composites.first(where: { $0.name == composite.name })?.attributes
            else { continue }
            for var member in own where !before.contains(member) {
                let names = [member.name] + member.renamedFrom
                let old = before.first { names.contains($0.name) }
                let slot = composite.attributes.firstIndex {
                    names.contains($0.name) || $0.renamedFrom.contains(where: names.contains)
                }
                if let old, let slot, composite.attributes[slot] == old {
                    (member.name, member.renamedFrom) = (old.name, old.renamedFrom)
                    composites[index].attributes[slot] = member
                } else if old == nil, slot == nil {
                    composites[index].attributes.append(member)
                }
            }
        }
        guard composites != unchanged else { return }
        // A member may be a composite that only the store has.
        composites += stored.composites.filter { own in !unchanged.contains { $0.name == own.name } }
    }
}
