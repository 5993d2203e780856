/// Lays an object's unsaved edits over a row that another context has changed or deleted since it was read.
///
/// Afterwards the row is the object's saved state, the edits that won are still unsaved changes on top of it, and both
/// directions of each relationship agree. Who wins is the caller's choice: `ConflictResolver` asks for a save, by the
/// merge policy, and the context for `refresh(_:mergeChanges:)`.
struct EditRebaser {
    /// Which side keeps a property that both have changed.
    enum Winner {
        case object, store
        /// The store, and the object's other changes go too.
        case storeAlone
    }

    let graph: ObjectGraph

    /// Merges property by property.
    func rebase(_ pairs: [(object: ManagedObject, row: Row)], winner: Winner) throws {
        // Where both sides moved a to-one, it is emptied, takes the store's value, and is then moved again if the
        // object wins, all by the usual means, so that every inverse follows.
        var moves: [(object: ManagedObject, link: Link, target: Int64?)] = []
        var lost: Set<PropertyKey> = []
        for (object, row) in pairs {
            for (slot, original) in object.originals where object.layout.hasColumn(slot) {
                let mine = object.values[slot]
                let theirs = row.values[slot]
                guard !mine.isSame(as: theirs), !theirs.isSame(as: original) || winner == .storeAlone else {
                    continue
                }
                if let link = object.link(slot) { moves.append((object, link, Int64(storedValue: mine))) }
                if winner != .object || object.link(slot) != nil {
                    lost.insert(PropertyKey(object: object.key, slot: slot))
                }
            }
        }
        for (object, link, target) in moves {
            if let target { try graph.relationships.disconnect(object, from: target, via: link) }
        }
        for (object, row) in pairs {
            let edited = object.originals.map(\.slot)
            graph.changes.adopt(row, into: object) {
                edited.contains($0) && !lost.contains(PropertyKey(object: object.key, slot: $0))
            }
        }
        for (object, link, mine) in moves {
            try restorePartner(of: object, via: link)
            // A deleted object keeps the store's link, for its delete rule to act on.
            guard winner == .object, !object.isDeleted else { continue }
            let target = try mine.flatMap { try graph.loader.object($0, of: link.destination) }
            try graph.relationships.setTarget(target?.isDeleted == true ? nil : target, of: object, via: link)
        }
    }

    /// The slots of the properties that the context and another have both changed.
    ///
    /// Equal values of an attribute count too: two contexts that each add 1 to it arrive at the same wrong sum.
    func conflictingSlots(of object: ManagedObject, with row: Row) throws -> [Int] {
        let values = object.originals.filter { slot, original in
            guard object.layout.hasColumn(slot), !row.values[slot].isSame(as: original) else { return false }
            return object.link(slot) == nil || row.values[slot] != object.values[slot]
        }
        return try values.map(\.slot) + conflictingOrders(of: object).compactMap(\.relationship?.slot)
    }

    /// The to-manys that the context and another have both reordered.
    func conflictingOrders(of object: ManagedObject) throws -> [Link] {
        try object.layout.links.filter { link in
            guard !link.isTransient, let base = graph.toManys.edits(of: object, via: link)?.orderBase else {
                return false
            }
            let stored = try graph.session.members(of: [object.key], via: link)[object.key] ?? []
            return !stored.agreesInOrder(with: base)
        }
    }

    /// Whether another context's delete of an object would take edits of this one with it.
    func losesEditsIfDeleted(_ object: ManagedObject) -> Bool {
        guard object.record.isTouched, !object.record.isDeleted else { return false }
        return graph.changes.changesRow(of: object)
            || object.layout.links.contains {
                graph.toManys.edits(of: object, via: $0)?.edits.values.contains { $0 != .remove } == true
            }
    }

    /// Deletes objects whose rows another context has deleted. That context has applied the rules to what was saved,
    /// so they apply here only to the links that this one has added.
    func deleteObjectsWithoutRows(_ objects: [ManagedObject]) throws {
        guard !objects.isEmpty else { return }
        for object in objects {
            var row = Row(values: object.values, version: object.version, epoch: graph.session.epoch)
            for slot in object.layout.links.compactMap(\.toOneSlot) { row.values[slot] = .null }
            graph.changes.adopt(row, into: object, keeping: object.originals.map(\.slot).contains)
            graph.changes.setState(of: object, isStored: false, isDeleted: true)
        }
        try graph.deleter.delete(objects)
    }

    /// Points the other half of a one-to-one back at an object, whatever it held.
    func restorePartner(of object: ManagedObject, via link: Link) throws {
        guard let slot = link.inverse.toOneSlot, let key = try graph.relationships.target(of: object, via: link),
            let partner = try graph.loader.object(key, of: link.destination)
        else { return }
        if let current = try graph.relationships.target(of: partner, via: link.inverse), current != object.key {
            try graph.relationships.disconnect(partner, from: current, via: link.inverse)
        }
        graph.changes.set(.integer(object.key), at: slot, of: partner)
    }

    /// Reads an object again. Its own changes go, and with them their side of its inverses, unless they are kept.
    func refresh(_ object: ManagedObject, keepingChanges: Bool) throws {
        guard object.isStored, !object.isDeleted else { return }
        try graph.undo.atomically {
            guard let row = try graph.loader.row(of: object) else { return try deleteObjectsWithoutRows([object]) }
            for slot in object.values.indices {
                graph.changes.setContested(false, PropertyKey(object: object.key, slot: slot))
            }
            if keepingChanges { return try rebase([(object, row)], winner: .object) }
            try rebase([(object, row)], winner: .storeAlone)
            for slot in object.values.indices { graph.errors.clearRejection(of: object, slot: slot) }
            for link in object.layout.links where link.relationship != nil {
                for key in graph.toManys.edits(of: object, via: link)?.edits.keys.sorted() ?? [] {
                    try revert(key, in: object, via: link)
                }
                graph.toManys.forgetReordering(of: object, via: link)
            }
        }
    }

    /// Takes back the edit of one member, on both sides. A member that was moved here goes back to where it was saved.
    private func revert(_ key: Int64, in object: ManagedObject, via link: Link) throws {
        guard let member = try graph.loader.object(key, of: link.destination), !member.isDeleted else { return }
        if let slot = link.inverse.toOneSlot {
            let saved = try Int64(storedValue: member.savedValue(at: slot)).flatMap {
                try graph.loader.object($0, of: link.owner)
            }
            let home = saved?.isDeleted == true ? nil : saved
            try graph.relationships.setTarget(home, of: member, via: link.inverse)
            if let home { graph.toManys.setEdit(nil, for: key, of: home.key, via: link) }
        } else {
            graph.toManys.setEdit(nil, for: object.key, of: key, via: link.inverse)
        }
        graph.toManys.setEdit(nil, for: key, of: object.key, via: link)
    }
}
