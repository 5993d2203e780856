/// Deletes objects, and takes changes back.
extension ObjectGraph {
    /// Deletes objects and applies their delete rules. A list, not recursion, carries a cascade of any depth.
    ///
    /// It can be run again on objects that are already deleted, and then finds what they have been given since.
    func delete(_ objects: [ManagedObject]) throws {
        // Until it has run to its end, the save must run it again.
        let earlier: Int? = deletionEpoch
        distrustDeletions()
        let start: Int = epoch
        var queue: [ManagedObject] = objects
        for object in objects where !object.isDeleted {
            setState(of: object, isStored: object.isStored, isDeleted: true)
        }
        while let object = queue.popLast() {
            for link in object.layout.links {
                _ = try target(of: object, via: link)
                let keys: [Int64] = try keys(of: object, via: link)
                guard !keys.isEmpty else { continue }
                if link.deleteRule == .noAction, link.inverse.toOneSlot != nil, !link.isTransient {
                    for key in keys { detach(key, from: object, via: link) }
                    continue
                }
                let targets: [ManagedObject] = try self.objects(keys, of: link.destination)
                if link.deleteRule == .deny {
                    // The links stay, for the save to judge, and the views of them must lose the deleted object.
                    for target in targets { members[Members.Key(owner: target.key, link: link.inverse.id)]?.view = nil }
                    continue
                }
                for target in targets where link.deleteRule == .cascade && !target.isDeleted {
                    setState(of: target, isStored: target.isStored, isDeleted: true)
                    queue.append(target)
                }
                try withExtendedLifetime(targets) { for key in keys { try disconnect(object, from: key, via: link) } }
            }
        }
        deletionEpoch = min(earlier ?? start, start)
    }

    func rollback() {
        for members in editedMembers { members.view = nil }
        // A view was built without the objects that a `deny` rule left linked while they were deleted.
        if deletionEpoch != nil { for members in members.values { members.view = nil } }
        (loadFailure, unreadMembers) = (nil, [])
        keyMismatch = nil
        forgetChanges { object in
            for original in object.originals { object.values[original.slot] = original.value }
            object.originals = []
            if object.isStored { object.state.remove(.deleted) } else { discard(object) }
        }
    }

    /// Reads an object again. Its own changes go, and with them their side of its inverses, unless they are kept.
    func refresh(_ object: ManagedObject, keepingChanges: Bool) throws {
        guard object.isStored, !object.isDeleted else { return }
        try undo.atomically {
            guard let row = try row(of: object) else { return try forgetRows(of: [object]) }
            if keepingChanges { return try merge([(object, row)], winner: .object) }
            try merge([(object, row)], winner: .storeAlone)
            for slot in object.values.indices { forgive(object, slot: slot) }
            for link in object.layout.links where link.relationship != nil {
                for key in edits(of: object, via: link)?.edits.keys.sorted() ?? [] {
                    try revert(key, in: object, via: link)
                }
                members[Members.Key(owner: object.key, link: link.id)]?.orderBase = nil
            }
        }
    }

    /// Takes back the edit of one member, on both sides. A member that was moved here goes back to where it was saved.
    private func revert(_ key: Int64, in object: ManagedObject, via link: Link) throws {
        let member: ManagedObject? = try self.object(key, of: link.destination)
        guard let member, !member.isDeleted else { return }
        var sides: [(owner: Int64, link: Link, member: Int64)] = [(object.key, link, key)]
        if let slot = link.inverse.toOneSlot {
            let home: ManagedObject? = try Int64(storedValue: member.savedValue(at: slot)).flatMap {
                try self.object($0, of: link.owner)
            }
            try setTarget(home?.isDeleted == true ? nil : home, of: member, via: link.inverse)
            if let home, !home.isDeleted { sides.append((home.key, link, key)) }
        } else {
            sides.append((key, link.inverse, object.key))
        }
        for side in sides {
            let members: Members = state(of: side.owner, via: side.link)
            setEdit(nil, for: side.member, in: members)
            members.view = nil
        }
    }
}
