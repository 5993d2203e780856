/// An unsaved change to one member of a to-many. Those that go to the end do so in the order of their ranks.
enum MemberEdit: Equatable {
    /// Is a member: where it was, or else at the end.
    case add(rank: Int64)
    /// Is a member, at the end.
    case append(rank: Int64)
    /// Goes to the end if it is still a member. A reordering must not bring back what another context removed.
    case move(rank: Int64)
    case remove

    /// Ranks are positive, so removals come first.
    var rank: Int64 {
        switch self {
        case .add(let rank), .append(let rank), .move(let rank): rank
        case .remove: 0
        }
    }
}

extension [Int64] {
    /// Whether the keys that both lists have are in the same order in both.
    func agreesInOrder(with other: [Int64]) -> Bool { filter(Set(other).contains) == other.filter(Set(self).contains) }

    /// This order with the `new` keys placed as in `stored`: each after its predecessor there, or last if it is last.
    func placing(_ new: Set<Int64>, asIn stored: [Int64]) -> [Int64] {
        let present = Set(self)
        var followers: [Int64?: [Int64]] = [:]
        var run: [Int64] = []
        var predecessor: Int64?
        for key in stored where present.contains(key) {
            if new.contains(key) {
                run.append(key)
            } else {
                followers[predecessor] = exchange(&run, with: [])
                predecessor = key
            }
        }
        let middle: [Int64] = filter { !new.contains($0) }.flatMap { [$0] + followers[$0, default: []] }
        return followers[nil, default: []] + middle + run
    }
}

extension [Int64: MemberEdit] {
    /// Removals, and then the others in their order.
    var inOrder: [(key: Int64, value: MemberEdit)] { sorted { $0.value.rank < $1.value.rank } }

    /// The members once these edits are applied to `stored`.
    func applied(to stored: [Int64]) -> [Int64] {
        guard !isEmpty else { return stored }
        var present: Set<Int64> = []
        var keys = stored.filter { key in
            guard let edit = self[key] else { return true }
            present.insert(key)
            if case .add = edit { return true } else { return false }
        }
        for (key, edit) in inOrder {
            switch edit {
            case .add where !present.contains(key), .move where present.contains(key), .append: keys.append(key)
            default: break
            }
        }
        return keys
    }
}
