/// Deletes the objects of a context, and gives each of their links its `DeleteEffect`.
///
/// All but `deny` take effect at once, in memory; `Validator` judges that one when the context saves. Every change is
/// noted in `DeletionLog`, so that a save which finds the store changed can undo the deletes and make them again.
struct ObjectDeleter {
    let graph: ObjectGraph

    /// Deletes objects and applies their rules. A list, not recursion, carries a cascade of any depth.
    ///
    /// It can be run again on objects that are already deleted, and then finds what they have been given since.
    func delete(_ objects: [ManagedObject]) throws {
        // A cascade must not start from members that were read before another context moved them.
        if objects.contains(where: { $0.isStored && $0.layout.links.contains { $0.deleteEffect == .cascade } }) {
            try graph.session.noticeOtherSaves()
        }
        let prepared = try prepareCascade(from: objects)
        defer { withExtendedLifetime(prepared) {} }
        try graph.deletions.applyingRules(in: graph.session.epoch) {
            for object in objects {
                graph.deletions.append(.requested(object))
                try markDeleted(object)
            }
            var queue = objects
            while let object = queue.popLast() {
                for link in object.layout.links { queue += try applyRule(of: link, to: object) }
            }
        }
    }

    /// Takes back the unsaved deletes and all that their rules did, but for links that have been changed since.
    ///
    /// Returns the objects whose deletion was asked for, and all that are no longer deleted.
    func undoDeletes() -> (requested: [ManagedObject], restored: [ManagedObject]) {
        var requested: [ManagedObject] = []
        var restored: [ManagedObject] = []
        for entry in graph.deletions.takeEntries().reversed() {
            switch entry {
            case .requested(let object):
                requested.append(object)
            case .deleted(let object):
                graph.changes.setState(of: object, isStored: object.isStored, isDeleted: false)
                restored.append(object)
            case .unlinked(let ends):
                guard ends.allSatisfy(\.isUnchanged), ends.count == 2 || ends.allSatisfy(\.inverseLeadsBack) else {
                    continue
                }
                for end in ends { end.restore() }
            }
        }
        graph.toManys.didRestore(restored)
        return (requested.reversed(), restored)
    }

    /// Calls the hooks of all that a cascade will reach, owners first, before any rule has parted anything.
    /// Returns those objects, so that they stay loaded.
    private func prepareCascade(from objects: [ManagedObject]) throws -> Set<ManagedObject> {
        guard graph.model.hasDeletionHooks || objects.contains(where: { $0 is any PreparesForDeletion }) else {
            return []
        }
        var reached = Set(objects)
        var queue = Array(objects.reversed())
        while let object = queue.popLast() {
            prepare(object)
            for link in object.layout.links where link.deleteEffect == .cascade {
                _ = try graph.relationships.target(of: object, via: link)
                queue += try graph.relationships.members(of: object, via: link).filter { reached.insert($0).inserted }
            }
        }
        return reached
    }

    private func prepare(_ object: ManagedObject) {
        guard !object.isDeleted, let hook = object as? any PreparesForDeletion, graph.deletions.beginPreparing(object)
        else { return }
        hook.prepareForDeletion()
    }

    /// Returns the objects that a cascade has deleted, whose own rules are still to be applied.
    private func applyRule(of link: Link, to object: ManagedObject) throws -> [ManagedObject] {
        let relationships = graph.relationships
        let keys = try relationships.keys(of: object, via: link)
        guard !keys.isEmpty else { return [] }
        if link.deleteEffect == .leaveDangling {
            for key in keys {
                logging([LinkEnd(object, via: link, to: key)]) { relationships.detach(key, from: object, via: link) }
            }
            return []
        }
        let targets = try graph.loader.objects(keys, of: link.destination)
        if link.deleteEffect == .deny {
            for target in targets { graph.toManys.didDeleteLinkedMember(of: target.key, via: link.inverse) }
            return []
        }
        let cascaded = link.deleteEffect == .cascade ? targets : []
        for target in cascaded {
            // A hook may have added it after the hooks of its owner's members were called.
            if graph.model.hasDeletionHooks { prepare(target) }
            try markDeleted(target)
        }
        try withExtendedLifetime(targets) { for key in keys { try unlink(object, from: key, via: link) } }
        return cascaded
    }

    private func unlink(_ object: ManagedObject, from key: Int64, via link: Link) throws {
        var ends: [LinkEnd] = []
        if let other = try graph.loader.object(key, of: link.destination) {
            // Brought up to date first, so that the log holds only what the rule changes.
            _ = try graph.relationships.target(of: other, via: link.inverse)
            ends.append(LinkEnd(other, via: link.inverse, to: object.key))
        }
        ends.append(LinkEnd(object, via: link, to: key))
        try logging(ends) { try graph.relationships.disconnect(object, from: key, via: link) }
    }

    private func logging(_ ends: [LinkEnd], _ change: () throws -> Void) rethrows {
        try change()
        let changed = ends.compactMap { $0.changed() }
        if !changed.isEmpty { graph.deletions.append(.unlinked(changed)) }
    }

    private func markDeleted(_ object: ManagedObject) throws {
        guard !object.isDeleted else { return }
        // Its to-ones are brought up to date before a rule empties one, which could hide that it had been edited.
        for link in object.layout.links { _ = try graph.relationships.target(of: object, via: link) }
        graph.changes.setState(of: object, isStored: object.isStored, isDeleted: true)
        graph.deletions.append(.deleted(object))
    }
}
