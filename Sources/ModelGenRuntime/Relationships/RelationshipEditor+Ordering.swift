/// Changes the order of a to-many.
///
/// The store's order stands until the save. A member that moves gets a rank, and those with ranks follow all others, in
/// the order of their ranks. So a save writes only the members that have one.
extension RelationshipEditor {
    /// The members of an ordered to-many, as its property shows them.
    func orderedView(of object: ManagedObject, via link: Link) throws -> any OrderedView {
        if let view: any OrderedView = graph.toManys.cachedView(of: object, via: link) { return view }
        return try makeView(of: object, via: link) as ArrayView<ManagedObject>
    }

    /// Replaces a range of an ordered to-many, and touches no other member. One that is there already is moved.
    func replace(_ range: Range<Int>, with new: [ManagedObject], of object: ManagedObject, via link: Link) throws {
        let view = try orderedView(of: object, via: link)
        let moved = Set(new.map(\.key).filter(view.contains))
        var index = range.lowerBound
        if !moved.isEmpty { index -= (0..<index).count { moved.contains(view.key(at: $0)) } }
        let members = try replaceMembers(range.map(view.key), with: new, of: object, via: link, isMember: view.contains)
        try move(members, to: index, of: object, via: link)
    }

    /// Moves the members from the first that is out of place, so that appending and removing are no reordering.
    func reorder(_ object: ManagedObject, via link: Link, to order: [Int64]) throws {
        let current = try keys(of: object, via: link)
        guard !zip(current, order).allSatisfy({ $0 == $1 }) else { return }
        graph.toManys.setOrder(order, in: graph.toManys.beginReordering(object, via: link))
        graph.changes.touch(object)
    }

    /// Drops the edits of an ordered to-many that is again as it was, so that it counts as unchanged.
    func dropEditsIfPutBack(of object: ManagedObject, via link: Link) throws {
        guard link.isOrdered, object.isStored, let toMany = graph.toManys.edits(of: object, via: link) else { return }
        // Adding and removing must not load the members, but a reordering has done that already.
        let view: (any OrderedView)? =
            try toMany.orderBase == nil
            ? graph.toManys.cachedView(of: object, via: link) : orderedView(of: object, via: link)
        guard let view, toMany.isUnchanged(in: view) else { return }
        let relinked = toMany.edits.keys.filter {
            graph.toManys.edit(for: object.key, of: $0, via: link.inverse) != nil
        }
        // A member that left and came back has a new place in its own list, which is a change.
        guard relinked.isEmpty || !link.inverse.isOrdered else { return }
        for key in relinked { graph.toManys.setEdit(nil, for: object.key, of: key, via: link.inverse) }
        for key in Array(toMany.edits.keys) { graph.toManys.setEdit(nil, for: key, of: object.key, via: link) }
        graph.toManys.forgetReordering(of: object, via: link)
        graph.changes.touch(object)
    }

    /// Moves members to an index among the others, in the to-many and in its view.
    ///
    /// They take ranks between those of their neighbours. Where there is no room, the members after them are spread out
    /// too, as far as it takes for the room to exceed the square of their number. So on average a move changes a
    /// logarithmic number of ranks (Dietz and Sleator, "Two algorithms for maintaining order in a list").
    private func move(_ objects: [ManagedObject], to index: Int, of object: ManagedObject, via link: Link) throws {
        // The caller's edits may have found that another context has saved, which outdates the view that it had.
        let view = try orderedView(of: object, via: link)
        let members = objects.filter { view.contains($0.key) }
        let index = min(index, view.count - members.count)
        guard members.indices.contains(where: { view.key(at: index + $0) != members[$0].key }) else { return }
        let toMany = graph.toManys.beginReordering(object, via: link)
        view.move(members, to: index)
        let low = index == 0 ? 0 : toMany.edits[view.key(at: index - 1)]?.rank ?? 0
        var end = index + members.count
        var step: Int64?
        while step == nil, end < view.count {
            let count = Int64(end - index + 1)
            switch toMany.edits[view.key(at: end)] {
            // Any other member may be in its stored place, which is before all that have a rank.
            case .append(let high) where high - low > count * count, .move(let high) where high - low > count * count:
                step = (high - low) / count
            default: end += 1
            }
        }
        for (number, place) in zip(Int64(1)..., index..<end) {
            graph.toManys.setRank(step.map { low + $0 * number }, of: view.key(at: place), in: toMany)
        }
        graph.changes.touch(object)
    }
}
