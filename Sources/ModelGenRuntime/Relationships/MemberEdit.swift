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
