/// Reads and changes relationships, keeping both directions in step.
extension ObjectGraph {
    func state(of owner: Int64, via link: Link) -> Members {
        let key: Members.Key = Members.Key(owner: owner, link: link.id)
        if let existing = members[key] { return existing }
        let new: Members = Members(owner: owner, link: link)
        members[key] = new
        return new
    }

    /// The edits of a to-many, without making a record of it.
    func edits(of object: ManagedObject, via link: Link) -> Members? {
        guard link.toOneSlot == nil, let members = members[Members.Key(owner: object.key, link: link.id)],
            !members.edits.isEmpty
        else { return nil }
        return members
    }

    func hasMemberEdits(_ object: ManagedObject) -> Bool {
        object.layout.links.contains { $0.relationship != nil && edits(of: object, via: $0) != nil }
    }

    /// The keys that a link leads to, unsaved edits included.
    func keys(of object: ManagedObject, via link: Link) throws -> [Int64] {
        if let slot = link.toOneSlot { return Int64(storedValue: object.values[slot]).map { [$0] } ?? [] }
        let members: Members = state(of: object.key, via: link)
        if !link.isTransient, members.stored?.epoch != epoch {
            let stored: [Int64] =
                object.isStored ? try storedMembers(of: [object.key], via: link)[object.key] ?? [] : []
            (members.stored, members.view) = ((stored, epoch), nil)
        }
        return members.keys(over: members.stored?.keys ?? [])
    }

    /// The objects that a link leads to, less those that are deleted.
    func members(of object: ManagedObject, via link: Link) throws -> [ManagedObject] {
        try objects(keys(of: object, via: link), of: link.destination)
    }

    func view<View: MemberView>(_ type: View.Type, of object: ManagedObject, via link: Link) throws -> View {
        let members: Members = state(of: object.key, via: link)
        if let view = members.view as? View, link.isTransient || members.stored?.epoch == epoch { return view }
        let key: PropertyKey = PropertyKey(object: object.key, slot: link.relationship?.slot ?? -1)
        unreadMembers.insert(key)
        let view: View = View(try self.members(of: object, via: link))
        unreadMembers.remove(key)
        if isAttached { members.view = view }
        return view
    }

    /// Why an object cannot be a member; nil if it can.
    func objection(to member: ManagedObject, in link: Link) -> String? {
        if member.graph !== self { return "\(member.layout.name) \(member.key) belongs to another context" }
        if member.isDeleted { return "\(member.layout.name) \(member.key) has been deleted" }
        if !member.layout.resolved.isKind(of: link.destination.resolved) {
            return "\(member.layout.name) is not a \(link.destination.name)"
        }
        return nil
    }

    func setTarget(_ target: ManagedObject?, of object: ManagedObject, via link: Link) throws {
        if let target { return try connect(object, to: target, via: link) }
        if let old = try self.target(of: object, via: link) { try disconnect(object, from: old, via: link) }
    }

    func setMembers(_ new: [ManagedObject], of object: ManagedObject, via link: Link) throws {
        let current: [Int64] = try keys(of: object, via: link)
        var wanted: Set<Int64> = []
        let new: [ManagedObject] = new.filter { wanted.insert($0.key).inserted }
        let dropped: [Int64] = current.filter { !wanted.contains($0) }
        // Loaded together here, so that each removal finds its object at hand.
        try withExtendedLifetime(objects(dropped, of: link.destination)) {
            for key in dropped { try disconnect(object, from: key, via: link) }
        }
        let present: Set<Int64> = Set(current)
        for member in new where !present.contains(member.key) { try connect(object, to: member, via: link) }
        if link.isOrdered { try reorder(object, via: link, to: new.map(\.key)) }
    }

    /// Links two objects, and parts each from whatever it had in a to-one.
    func connect(_ object: ManagedObject, to other: ManagedObject, via link: Link) throws {
        let (mine, theirs): (Int64?, Int64?) = (
            try target(of: object, via: link), try target(of: other, via: link.inverse)
        )
        if mine == other.key || theirs == object.key { return }
        if let mine { try disconnect(object, from: mine, via: link) }
        if let theirs { try disconnect(other, from: theirs, via: link.inverse) }
        attach(other, to: object, via: link)
        attach(object, to: other, via: link.inverse)
    }

    /// Parts two objects, if they are linked.
    func disconnect(_ object: ManagedObject, from key: Int64, via link: Link) throws {
        let other: ManagedObject? = try self.object(key, of: link.destination)
        let theirs: Int64? = try other.flatMap { try target(of: $0, via: link.inverse) }
        if let other, link.inverse.toOneSlot == nil || theirs == object.key {
            detach(object.key, from: other, via: link.inverse)
        } else if other != nil, link.toOneSlot == nil {
            return
        }
        detach(key, from: object, via: link)
    }

    /// Removes one direction only.
    func detach(_ key: Int64, from object: ManagedObject, via link: Link) {
        if let slot = link.toOneSlot {
            if object.values[slot] == .integer(key) { set(.null, at: slot, of: object) }
            return
        }
        let members: Members = state(of: object.key, via: link)
        let isTakenBack: Bool = registry[key].flatMap { wasMember($0, of: object.key, via: link) } == false
        setEdit(isTakenBack ? nil : .remove, for: key, in: members)
        if let view = members.view, let member = registry[key], !view.remove(member) { members.view = nil }
        touch(object)
    }

    private func attach(_ member: ManagedObject, to object: ManagedObject, via link: Link) {
        if let slot = link.toOneSlot { return set(.integer(member.key), at: slot, of: object) }
        let members: Members = state(of: object.key, via: link)
        nextRank += 1
        switch (members.edits[member.key], wasMember(member, of: object.key, via: link)) {
        case (_, true?): setEdit(link.isOrdered ? .append(rank: nextRank) : nil, for: member.key, in: members)
        case (nil, _): setEdit(.add(rank: nextRank), for: member.key, in: members)
        case (.remove, _): setEdit(.append(rank: nextRank), for: member.key, in: members)
        case (.move(let rank), _): setEdit(.append(rank: rank), for: member.key, in: members)
        case (.add, _), (.append, _): return
        }
        members.view?.add(member)
        touch(object)
    }

    /// Whether an object was a member when it was saved. Only a to-one inverse tells; otherwise this is nil.
    private func wasMember(_ member: ManagedObject, of owner: Int64, via link: Link) -> Bool? {
        link.inverse.toOneSlot.map { member.savedValue(at: $0) == .integer(owner) }
    }

    /// The key in a to-one that is about to be changed; nil for a to-many.
    ///
    /// A to-many that was loaded later than this object may know better where the object belongs, and an edit made
    /// through it must not be dropped as redundant. The object keeps its old version, so the save still conflicts.
    func target(of object: ManagedObject, via link: Link) throws -> Int64? {
        guard let slot = link.toOneSlot else { return nil }
        if isStale(object), !link.isTransient, !object.originals.contains(where: { $0.slot == slot }),
            let stored = try row(of: object)?.values[slot], stored != object.values[slot]
        {
            willChange(object)
            realigningEdits(of: object) { object.values[slot] = stored }
        }
        return Int64(storedValue: object.values[slot])
    }

    /// Moves the members from the first that is out of place, so that appending and removing are no reordering.
    private func reorder(_ object: ManagedObject, via link: Link, to order: [Int64]) throws {
        let current: [Int64] = try keys(of: object, via: link)
        guard let first = zip(current, order).enumerated().first(where: { $1.0 != $1.1 })?.offset else { return }
        let members: Members = state(of: object.key, via: link)
        if members.orderBase == nil, object.isStored {
            members.orderBase = members.stored?.keys
            undo.record { members.orderBase = nil }
        }
        for key in order[first...] {
            nextRank += 1
            switch members.edits[key] {
            case .add, .append: setEdit(.append(rank: nextRank), for: key, in: members)
            default: setEdit(.move(rank: nextRank), for: key, in: members)
            }
        }
        members.view = nil
        touch(object)
    }
}
