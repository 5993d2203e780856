/// The step of a save that deals with what other contexts have saved first, as the merge policy says.
///
/// It runs under the write lock, so the rows that it reads cannot change before the commit. It either throws a
/// `ConflictError`, or leaves the context's changes as if they had been made on the store as it is now. All that it
/// changes is in memory, and is undone if the save fails.
struct ConflictResolver {
    let graph: ObjectGraph
    let policy: MergePolicy

    /// Whether there may be anything to resolve, as far as the session has seen other contexts' saves.
    var isBehind: Bool {
        let epoch = graph.session.epoch
        return graph.deletions.isOutdated(in: epoch) || !graph.changes.contestedLinks.isEmpty
            || graph.changes.touched.contains { $0.isStored && $0.epoch != epoch }
    }

    /// Reads nothing where no other connection has committed, and otherwise one row for each touched object.
    ///
    /// Returns whether that has changed what the save writes, so that its hooks have seen something else.
    @discardableResult
    func resolveConflicts() throws -> Bool {
        var isChanged = false
        if isBehind {
            let before = outline()
            try mergeWithStore()
            isChanged = outline() != before
        } else {
            try repairOneToOnes()
        }
        // Reading a reordered list fits in the members that others have added.
        for toMany in graph.toManys.edited where toMany.orderBase != nil {
            if let owner = graph.registry[toMany.owner] { _ = try graph.toManys.keys(of: owner, via: toMany.link) }
        }
        return isChanged
    }

    /// The version of each object that the save would write, by its key; nil for one that it would delete.
    private func outline() -> [Int64: Int64?] {
        let changed = graph.changes.touched.filter(\.hasChanges)
        return Dictionary(changed.map { ($0.key, $0.record.isDeleted ? nil : $0.version) }) { first, _ in first }
    }

    private func mergeWithStore() throws {
        let contested = graph.changes.contestedLinks.sorted { ($0.object, $0.slot) < ($1.object, $1.slot) }
        var conflicts: [ConflictError.Conflict] = []
        var newer: [(object: ManagedObject, row: Row)] = []
        var deletedElsewhere: [ManagedObject] = []
        let movedByBoth = Set(contested.compactMap(changedObject))
        for object in graph.changes.touched {
            var isConflict = movedByBoth.contains(object)
            if graph.loader.isStale(object) {
                guard let row = try graph.loader.row(of: object) else {
                    deletedElsewhere.append(object)
                    if graph.rebaser.losesEditsIfDeleted(object) { conflicts.append(.init(object, wasDeleted: true)) }
                    continue
                }
                newer.append((object, row))
                if row.version != object.version, !isConflict {
                    isConflict = try object.isDeleted || !graph.rebaser.conflictingSlots(of: object, with: row).isEmpty
                }
            }
            if isConflict { conflicts.append(.init(object)) }
        }
        if policy == .error, !conflicts.isEmpty { throw ConflictError(conflicts: conflicts) }
        // The deletes are made again after the merge, so that their rules meet the links as the save will leave them.
        let (requested, restored) = graph.deletions.isEmpty ? ([], []) : graph.deleter.undoDeletes()
        if policy == .storeWins { for (object, _) in newer { try dropConflictingOrders(of: object) } }
        try graph.rebaser.rebase(newer, winner: policy == .objectWins ? .object : .store)
        try graph.rebaser.deleteObjectsWithoutRows(deletedElsewhere)
        try repairOneToOnes()
        if policy == .storeWins { try contested.forEach(takeBackMove) }
        if graph.deletions.isOutdated(in: graph.session.epoch) {
            try graph.deleter.delete(requested + graph.changes.touched.filter(\.isDeleted))
        }
        for link in graph.changes.contestedLinks { graph.changes.setContested(false, link) }
        // What `prepareForDeletion()` did cannot be taken back, so no policy can spare an object that has had it.
        let spared = restored.filter { !$0.isDeleted && graph.deletions.hasPrepared($0) }
        if !spared.isEmpty { throw ConflictError(conflicts: spared.map { .init($0) }) }
    }

    /// The object of a property, if that has an unsaved change.
    private func changedObject(of property: PropertyKey) -> ManagedObject? {
        graph.registry[property.object].flatMap { !$0.isDeleted && $0.hasChangedValue(at: property.slot) ? $0 : nil }
    }

    /// Gives a to-one the store's target again.
    private func takeBackMove(of toOne: PropertyKey) throws {
        guard let object = changedObject(of: toOne), let link = object.link(toOne.slot) else { return }
        let key = Int64(storedValue: object.savedValue(at: toOne.slot))
        let target = try key.flatMap { try graph.loader.object($0, of: link.destination) }
        try graph.relationships.setTarget(target?.isDeleted == true ? nil : target, of: object, via: link)
        // It never left the store's list, and keeps its place there.
        if let key, link.inverse.isOrdered { graph.toManys.setEdit(nil, for: object.key, of: key, via: link.inverse) }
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
                    throw ConflictError(conflicts: [.init(object)])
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

    /// Gives up this context's reordering of any to-many that another has reordered too.
    private func dropConflictingOrders(of object: ManagedObject) throws {
        for link in try graph.rebaser.conflictingOrders(of: object) {
            for case (let key, .move) in graph.toManys.edits(of: object, via: link)?.edits ?? [:] {
                graph.toManys.setEdit(nil, for: key, of: object.key, via: link)
            }
        }
    }
}
