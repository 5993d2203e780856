/// The step of a save that deals with what other contexts have saved first, as the merge policy says.
///
/// It runs under the write lock, so the rows that it reads cannot change before the commit. It either throws a
/// `ConflictError`, or leaves the context's changes as if they had been made on the store as it is now. It also merges
/// objects that share a unique key. All that it changes is in memory, and is undone if the save fails.
struct ConflictResolver {
    let graph: ObjectGraph
    let policy: MergePolicy

    /// Reads nothing where no other connection has committed, and otherwise one row for each touched object.
    ///
    /// Returns the objects that a cascade had taken, and that turn out to belong elsewhere.
    func resolveConflicts() throws -> [ManagedObject] {
        var conflicts: [ConflictError.Conflict] = []
        var newer: [(object: ManagedObject, row: Row)] = []
        var deletedElsewhere: [ManagedObject] = []
        for object in graph.changes.touched where graph.loader.isStale(object) {
            let row: Row? = try graph.loader.row(of: object)
            let isConflict: Bool
            if let row {
                newer.append((object, row))
                isConflict = try row.version != object.version && (object.isDeleted || editsConflict(object, with: row))
            } else {
                deletedElsewhere.append(object)
                isConflict = !object.isDeleted && (graph.changes.changesRow(of: object) || hasNewMembers(object))
            }
            if isConflict {
                conflicts.append(.init(objectID: object.objectID, entity: object.layout.name, wasDeleted: row == nil))
            }
        }
        if policy == .error, !conflicts.isEmpty { throw ConflictError(conflicts: conflicts) }
        // The deletes are made again after the merge, so that their rules meet the links as the save will leave them.
        let isBehind =
            graph.deletions.isOutdated(in: graph.session.epoch) || !newer.isEmpty || !deletedElsewhere.isEmpty
        let (requested, restored) = isBehind && !graph.deletions.isEmpty ? graph.deleter.undoDeletes() : ([], [])
        if policy == .storeWins { for (object, _) in newer { try dropConflictingOrders(of: object) } }
        try graph.rebaser.rebase(newer, winner: policy == .objectWins ? .object : .store)
        try graph.rebaser.deleteObjectsWithoutRows(deletedElsewhere)
        try repairOneToOnes()
        if graph.deletions.isOutdated(in: graph.session.epoch) {
            try graph.deleter.delete(requested + graph.changes.touched.filter(\.isDeleted))
        }
        return restored.filter { !$0.isDeleted }
    }

    /// Folds each object into the row that has its unique key. Returns the keys of those folded, with the survivors'.
    func mergeDuplicates(_ collisions: [Collision]) throws -> [Int64: Int64] {
        var merges: [Int64: Int64] = [:]
        var orders: [ToMany.Key: Order] = [:]
        for collision in collisions {
            let duplicate: ManagedObject = collision.object
            // Objects of two sibling entities cannot become one, and stay a failure.
            guard
                let survivor = try graph.loader.object(
                    collision.holder, of: graph.model.layout[duplicate.layout.table.root]),
                survivor.layout === duplicate.layout, !survivor.isDeleted, !duplicate.isDeleted
            else { continue }
            try fold(duplicate, into: survivor, orders: &orders)
            merges[duplicate.key] = survivor.key
        }
        // Each survivor takes its duplicate's place. Doing that once for each list keeps it linear.
        for order in orders.values where !order.owner.isDeleted {
            let current: [Int64] = try graph.relationships.keys(of: order.owner, via: order.link)
            let keys: [Int64] = order.keys.map { merges[$0] ?? $0 }.filter(Set(current).contains) + current
            try graph.relationships.setMembers(
                graph.loader.objects(keys, of: order.link.destination), of: order.owner, via: order.link)
        }
        return merges
    }

    /// An ordered to-many as it was before its duplicates were folded.
    private typealias Order = (owner: ManagedObject, link: Link, keys: [Int64])

    private func fold(_ duplicate: ManagedObject, into survivor: ManagedObject, orders: inout [ToMany.Key: Order])
        throws
    {
        for attribute in duplicate.layout.resolved.attributes where policy == .objectWins && !attribute.isDerived {
            // A required value that the duplicate lacks would only fail the save.
            let value: StoredValue = duplicate.values[attribute.slot]
            if attribute.isOptional || !value.isNull { graph.changes.set(value, at: attribute.slot, of: survivor) }
        }
        for link in duplicate.layout.links {
            for member in try graph.relationships.members(of: duplicate, via: link) {
                let isTaken =
                    try link.toOneSlot == nil || policy == .objectWins
                    || graph.relationships.target(of: survivor, via: link) == nil
                let list = ToMany.Key(owner: member.key, link: link.inverse.id)
                if link.inverse.isOrdered, orders[list] == nil {
                    orders[list] = (member, link.inverse, try graph.relationships.keys(of: member, via: link.inverse))
                }
                try graph.relationships.disconnect(duplicate, from: member.key, via: link)
                if isTaken {
                    try graph.relationships.connect(survivor, to: member === duplicate ? survivor : member, via: link)
                }
            }
        }
        // It lives on in the survivor, so it gets no `prepareForDeletion()`.
        try graph.deletions.withoutHooks { try graph.deleter.delete([duplicate]) }
    }

    /// The halves of a one-to-one are in two rows. Where only one half counts as changed, and the other has taken a newer
    /// value from the store, they can disagree.
    private func repairOneToOnes() throws {
        guard graph.model.layout.hasOneToOnes else { return }
        for object in graph.changes.touched {
            for link in object.layout.links {
                guard let slot = link.toOneSlot, let back = link.inverse.toOneSlot,
                    object.values[slot] != object.savedValue(at: slot)
                else { continue }
                func partner(_ value: StoredValue) throws -> ManagedObject? {
                    try Int64(storedValue: value).flatMap { try graph.loader.object($0, of: link.destination) }
                }
                let (new, old): (ManagedObject?, ManagedObject?) = (
                    try partner(object.values[slot]), try partner(object.savedValue(at: slot))
                )
                let inverseLeadsBack = object.values[slot].isNull || new?.values[back] == .integer(object.key)
                let oldPartnerLeadsBack = old?.isDeleted == false && old?.values[back] == .integer(object.key)
                if object.isDeleted, oldPartnerLeadsBack {
                    // Its delete rule is to decide.
                    graph.changes.set(object.savedValue(at: slot), at: slot, of: object)
                    graph.deletions.invalidate()
                }
                if object.isDeleted || (inverseLeadsBack && !oldPartnerLeadsBack) { continue }
                if policy == .error, new?.isDeleted != true {
                    throw ConflictError(conflicts: [
                        .init(objectID: object.objectID, entity: object.layout.name, wasDeleted: false)
                    ])
                }
                if policy == .objectWins, new?.isDeleted != true {
                    if let old { graph.relationships.detach(object.key, from: old, via: link.inverse) }
                } else {
                    if let new { graph.relationships.detach(object.key, from: new, via: link.inverse) }
                    graph.changes.set(
                        old?.isDeleted == false ? object.savedValue(at: slot) : .null, at: slot, of: object)
                }
                try graph.rebaser.restorePartner(of: object, via: link)
            }
        }
    }

    /// A context that merges automatically may save before it has had the chance to merge, and is judged as if it had.
    private func editsConflict(_ object: ManagedObject, with row: Row) throws -> Bool {
        guard graph.changes.changesRow(of: object) else { return false }
        return try graph.context?.liveUpdater == nil || !graph.rebaser.conflictingSlots(of: object, with: row).isEmpty
    }

    private func hasNewMembers(_ object: ManagedObject) -> Bool {
        object.layout.links.contains {
            graph.toManys.edits(of: object, via: $0)?.edits.values.contains { $0 != .remove } == true
        }
    }

    /// Gives up this context's reordering of any to-many that another has reordered too.
    private func dropConflictingOrders(of object: ManagedObject) throws {
        for link in try graph.rebaser.conflictingOrders(of: object) {
            for case (let key, .move) in graph.toManys.edits(of: object, via: link)?.edits ?? [:] {
                graph.toManys.setEdit(nil, for: key, of: object.key, via: link)
            }
        }
    }
}
