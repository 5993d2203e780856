/// Keeps both directions of a link in agreement when another context has moved it.
///
/// A to-many is read from the store in each epoch, while a to-one is a value of its object, and as old as that. So before
/// a stale to-one is read, changed or merged, it takes the store's target as its saved state. Where this context has
/// moved it too, its own move stands and the store's target lets go of it, until the save settles that conflict.
struct LinkReconciler {
    let graph: ObjectGraph

    /// Brings the to-ones of an object up to date, by one read in each epoch in which it is stale.
    ///
    /// An edited object without a context stays as it is, since no other object can be changed for it any more.
    func catchUp(_ object: ManagedObject) throws {
        guard graph.loader.isStale(object), !object.record.isDeleted, !object.isDeinitializing,
            graph.changes.isAttached || !object.record.hasOriginals,
            graph.changes.beginCheckingLinks(of: object, in: graph.session.epoch)
        else { return }
        do {
            if let row = try graph.loader.row(of: object) { try adoptTargets(of: row, into: object) }
        } catch {
            graph.changes.forgetCheckedLinks()
            throw error
        }
    }

    /// Brings a to-one up to date for its getter, and with it the other half of a one-to-one.
    func catchUp(_ object: ManagedObject, via link: Link) throws {
        try catchUp(object)
        guard link.inverse.toOneSlot != nil, let slot = link.toOneSlot,
            let partner = Int64(storedValue: object.values[slot]).flatMap({ graph.registry[$0] })
        else { return }
        try catchUp(partner)
    }

    /// The objects that a link leads to, of which each leads back.
    func members(of object: ManagedObject, via link: Link) throws -> [ManagedObject] {
        if link.toOneSlot != nil { try catchUp(object, via: link) }
        let members = try graph.relationships.members(of: object, via: link)
        guard link.toOneSlot == nil, let back = link.inverse.toOneSlot else { return members }
        return try members.filter { member in
            if member.record.isTouched || member.values[back] != .integer(object.key) { try catchUp(member) }
            return member.values[back] == .integer(object.key)
        }
    }

    /// Takes the to-ones of a newer row as the object's saved state.
    func adoptTargets(of row: Row, into object: ManagedObject) throws {
        for link in object.layout.links where !link.isTransient {
            guard let slot = link.toOneSlot, row.values[slot] != object.savedValue(at: slot) else { continue }
            let stored = row.values[slot]
            let isMoved = object.hasChangedValue(at: slot) && !wasEmptiedByRule(slot, of: object)
            graph.changes.adoptTarget(stored, at: slot, of: object, keepingValue: isMoved)
            guard object.hasChangedValue(at: slot) else { continue }
            graph.changes.setContested(true, PropertyKey(object: object.key, slot: slot))
            guard let key = Int64(storedValue: stored), let target = try graph.loader.object(key, of: link.destination)
            else { continue }
            if link.inverse.toOneSlot != nil { try catchUp(target) }
            graph.relationships.detach(object.key, from: target, via: link.inverse)
        }
    }

    /// A delete rule has no say over a member that another context has moved away.
    private func wasEmptiedByRule(_ slot: Int, of object: ManagedObject) -> Bool {
        let saved = Int64(storedValue: object.savedValue(at: slot)).flatMap { graph.registry[$0] }
        return object.values[slot].isNull && saved?.record.isDeleted == true
    }
}
