/// Deletes objects, and applies the delete rules of their relationships.
struct DeleteRules {
    let graph: ObjectGraph

    /// Deletes objects and applies their rules. A list, not recursion, carries a cascade of any depth.
    ///
    /// It can be run again on objects that are already deleted, and then finds what they have been given since.
    func delete(_ objects: [ManagedObject]) throws {
        try graph.deletions.applyingRules(in: graph.session.epoch) {
            for object in objects where !object.isDeleted { markDeleted(object) }
            var queue = objects
            while let object = queue.popLast() {
                for link in object.layout.links { queue += try applyRule(of: link, to: object) }
            }
        }
    }

    /// Returns the objects that a cascade has deleted, whose own rules are still to be applied.
    private func applyRule(of link: Link, to object: ManagedObject) throws -> [ManagedObject] {
        let relationships = graph.relationships
        _ = try relationships.target(of: object, via: link)
        let keys = try relationships.keys(of: object, via: link)
        guard !keys.isEmpty else { return [] }
        if link.deleteRule == .noAction, link.inverse.toOneSlot != nil, !link.isTransient {
            for key in keys { relationships.detach(key, from: object, via: link) }
            return []
        }
        let targets = try graph.loader.objects(keys, of: link.destination)
        if link.deleteRule == .deny {
            for target in targets { graph.toManys.didDeleteLinkedMember(of: target.key, via: link.inverse) }
            return []
        }
        let cascaded = link.deleteRule == .cascade ? targets : []
        cascaded.forEach(markDeleted)
        try withExtendedLifetime(targets) {
            for key in keys { try relationships.disconnect(object, from: key, via: link) }
        }
        return cascaded
    }

    private func markDeleted(_ object: ManagedObject) {
        graph.changes.setState(of: object, isStored: object.isStored, isDeleted: true)
    }
}
