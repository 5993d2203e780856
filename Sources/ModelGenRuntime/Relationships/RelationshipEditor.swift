/// Reads and changes relationships, keeping both directions in step.
///
/// It has no state: a to-one is a value of its object, written by `ChangeTracker`, and a to-many is in `ToManyCache`.
struct RelationshipEditor {
    let graph: ObjectGraph

    /// The keys that a link leads to, unsaved edits included.
    func keys(of object: ManagedObject, via link: Link) throws -> [Int64] {
        guard let slot = link.toOneSlot else { return try graph.toManys.keys(of: object, via: link) }
        return Int64(storedValue: object.values[slot]).map { [$0] } ?? []
    }

    /// The objects that a link leads to, less those that are deleted.
    func members(of object: ManagedObject, via link: Link) throws -> [ManagedObject] {
        object.isDeinitializing ? [] : try graph.loader.objects(keys(of: object, via: link), of: link.destination)
    }

    /// Builds the collection that a to-many's property returns, for a caller that has found none cached.
    func makeView<View: MemberView>(of object: ManagedObject, via link: Link) throws -> View {
        let view = View(try graph.links.members(of: object, via: link))
        graph.toManys.cache(view, of: object, via: link)
        return view
    }

    /// The key in a to-one that is about to be changed; nil for a to-many.
    ///
    /// A to-many that was loaded later than this object may know better where the object belongs, and an edit made
    /// through it must not be dropped as redundant. The program has not seen that move, so its own conflicts with it.
    func target(of object: ManagedObject, via link: Link) throws -> Int64? {
        guard let slot = link.toOneSlot else { return nil }
        if graph.loader.isStale(object), !link.isTransient, !object.hasChangedValue(at: slot),
            let stored = try graph.loader.row(of: object)?.values[slot], stored != object.values[slot]
        {
            graph.changes.adoptTarget(stored, at: slot, of: object, keepingValue: false)
            graph.changes.setContested(true, PropertyKey(object: object.key, slot: slot))
        }
        return Int64(storedValue: object.values[slot])
    }

    /// Why an object cannot be a member; nil if it can.
    func rejectionReason(for member: ManagedObject, in link: Link) -> String? {
        if member.graph !== graph { return "\(member.layout.name) \(member.key) belongs to another context" }
        if member.isDeleted { return "\(member.layout.name) \(member.key) has been deleted" }
        if member.isDeinitializing { return "\(member.layout.name) \(member.key) is being deinitialized" }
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
        let current = try keys(of: object, via: link)
        let members = try replaceMembers(current, with: new, of: object, via: link, isMember: Set(current).contains)
        if link.isOrdered { try reorder(object, via: link, to: members.map(\.key)) }
    }

    /// Removes the members in `old` that are not in `new`, and adds the rest of `new`. Returns that without its repeats.
    func replaceMembers(
        _ old: [Int64], with new: [ManagedObject], of object: ManagedObject, via link: Link, isMember: (Int64) -> Bool
    ) throws -> [ManagedObject] {
        var wanted: Set<Int64> = []
        let new = new.filter { wanted.insert($0.key).inserted }
        let dropped = old.filter { !wanted.contains($0) }
        // Loaded together here, so that each removal finds its object at hand.
        try withExtendedLifetime(graph.loader.objects(dropped, of: link.destination)) {
            for key in dropped { try disconnect(object, from: key, via: link) }
        }
        for member in new where !isMember(member.key) { try connect(object, to: member, via: link) }
        return new
    }

    /// Links two objects, and parts each from whatever it had in a to-one.
    func connect(_ object: ManagedObject, to other: ManagedObject, via link: Link) throws {
        let mine = try target(of: object, via: link)
        let theirs = try target(of: other, via: link.inverse)
        if mine == other.key || theirs == object.key { return }
        if let mine { try disconnect(object, from: mine, via: link) }
        if let theirs { try disconnect(other, from: theirs, via: link.inverse) }
        attach(other, to: object, via: link)
        attach(object, to: other, via: link.inverse)
    }

    /// Parts two objects, if they are linked.
    func disconnect(_ object: ManagedObject, from key: Int64, via link: Link) throws {
        let other = try graph.loader.object(key, of: link.destination)
        let theirs = try other.flatMap { try target(of: $0, via: link.inverse) }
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
            if object.values[slot] == .integer(key) { graph.changes.set(.null, at: slot, of: object) }
            return
        }
        graph.toManys.remove(key, loaded: graph.registry[key], from: object.key, via: link)
        graph.changes.touch(object)
    }

    private func attach(_ member: ManagedObject, to object: ManagedObject, via link: Link) {
        if let slot = link.toOneSlot { return graph.changes.set(.integer(member.key), at: slot, of: object) }
        if graph.toManys.add(member, to: object.key, via: link) { graph.changes.touch(object) }
    }
}
