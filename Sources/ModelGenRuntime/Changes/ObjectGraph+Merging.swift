/// Lays unsaved changes over rows that another context has changed or deleted since they were read.
extension ObjectGraph {
    /// Which side keeps a property that both have changed.
    enum Winner {
        case object, store
        /// The store, and the object's other changes go too.
        case storeAlone
    }

    /// Merges property by property.
    func merge(_ pairs: [(object: ManagedObject, row: Row)], winner: Winner) throws {
        // Where both sides moved a to-one, it is emptied, takes the store's value, and is then moved again if the
        // object wins, all by the usual means, so that every inverse follows.
        var moves: [(object: ManagedObject, link: Link, target: Int64?)] = []
        var lost: Set<PropertyKey> = []
        for (object, row) in pairs {
            for (slot, original) in object.originals where object.layout.hasColumn(slot) {
                let (mine, theirs): (StoredValue, StoredValue) = (object.values[slot], row.values[slot])
                guard mine != theirs, theirs != original || winner == .storeAlone else { continue }
                if let link = object.link(slot) { moves.append((object, link, Int64(storedValue: mine))) }
                if winner != .object || object.link(slot) != nil {
                    lost.insert(PropertyKey(object: object.key, slot: slot))
                }
            }
        }
        for (object, link, target) in moves {
            if let target { try disconnect(object, from: target, via: link) }
        }
        for (object, row) in pairs {
            let edited: [Int] = object.originals.map(\.slot)
            adopt(row, into: object) {
                edited.contains($0) && !lost.contains(PropertyKey(object: object.key, slot: $0))
            }
        }

        for (object, link, mine) in moves {
            try restorePartner(of: object, via: link)
            // A deleted object keeps the store's link, for its delete rule to act on.
            guard winner == .object, !object.isDeleted else { continue }
            let target: ManagedObject? = try mine.flatMap { try self.object($0, of: link.destination) }
            try setTarget(target?.isDeleted == true ? nil : target, of: object, via: link)
        }
    }

    /// Deletes objects whose rows another context has deleted. That context has applied the rules to what was saved,
    /// so they apply here only to the links that this one has added.
    func forgetRows(of objects: [ManagedObject]) throws {
        guard !objects.isEmpty else { return }
        for object in objects {
            var row: Row = Row(values: object.values, version: object.version, epoch: epoch)
            for slot in object.layout.links.compactMap(\.toOneSlot) { row.values[slot] = .null }
            adopt(row, into: object, keeping: object.originals.map(\.slot).contains)
            setState(of: object, isStored: false, isDeleted: true)
        }

        try delete(objects)
    }

    /// Runs a change to what an object's to-ones were saved as, and mends the edits of their inverses to suit.
    ///
    /// Only two to-manys can hold an edit for the object: the one that it was saved in, and the one that it is in now.
    func realigningEdits(of object: ManagedObject, _ change: () -> Void) {
        guard object.state.contains(.touched) else { return change() }
        var edited: [(members: Members, slot: Int)] = []
        for link in object.layout.links where link.inverse.toOneSlot == nil {
            guard let slot = link.toOneSlot else { continue }
            for owner in Set([object.savedValue(at: slot), object.values[slot]].compactMap(Int64.init(storedValue:))) {
                if let members = members[Members.Key(owner: owner, link: link.inverse.id)] {
                    edited.append((members, slot))
                }
            }
        }
        change()
        for (members, slot) in edited {
            let owner: StoredValue = .integer(members.owner)
            let (wasMember, isMember): (Bool, Bool) = (
                object.savedValue(at: slot) == owner, object.values[slot] == owner
            )
            switch members.edits[object.key] {
            case nil: continue
            case .append, .move: if isMember { continue }
            case .add, .remove: if wasMember != isMember { continue }
            }
            setEdit(nil, for: object.key, in: members)
            members.view = nil
        }
        // Links may have come in that the rules of the unsaved deletes have not seen.
        if deletionEpoch != nil { distrustDeletions() }
    }

    /// Points the other half of a one-to-one back at an object, whatever it held.
    func restorePartner(of object: ManagedObject, via link: Link) throws {
        guard let slot = link.inverse.toOneSlot, let key = try target(of: object, via: link),
            let partner = try self.object(key, of: link.destination)
        else { return }
        if let current = try target(of: partner, via: link.inverse), current != object.key {
            try disconnect(partner, from: current, via: link.inverse)
        }
        set(.integer(object.key), at: slot, of: partner)
    }
}
