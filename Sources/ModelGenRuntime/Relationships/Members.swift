/// The state of one to-many of one object: its unsaved edits, and what has been read of it.
///
/// Edits are recorded without loading anything, and each holds whatever the store turns out to contain.
final class Members {
    struct Key: Hashable {
        let owner: Int64
        let link: Int
    }

    enum Edit: Equatable {
        /// Is a member: where it was, or else at the end.
        case add(rank: Int)
        /// Is a member, at the end.
        case append(rank: Int)
        /// Goes to the end if it is still a member. A reordering must not bring back what another context removed.
        case move(rank: Int)
        case remove

        /// The order of those that go to the end.
        var rank: Int {
            switch self {
            case .add(let rank), .append(let rank), .move(let rank): rank
            case .remove: -1
            }
        }
    }

    let owner: Int64
    let link: Link
    var edits: [Int64: Edit] = [:]
    /// Whether it is in the graph's list of edited members.
    var isListed: Bool = false
    /// The members in the store, and the connection's epoch when they were read.
    var stored: (keys: [Int64], epoch: Int)?
    /// The stored order that an unsaved reordering started from.
    var orderBase: [Int64]?
    /// The collection that the generated property returns, kept so that reading it again costs nothing.
    var view: (any MemberView)?

    init(owner: Int64, link: Link) {
        self.owner = owner
        self.link = link
    }

    /// Removals, and then the others in their order.
    var sortedEdits: [(key: Int64, value: Edit)] { edits.sorted { $0.value.rank < $1.value.rank } }

    /// The members once the edits are applied to `stored`.
    func keys(over stored: [Int64]) -> [Int64] {
        guard !edits.isEmpty else { return stored }
        var present: Set<Int64> = []
        var keys: [Int64] = stored.filter { key in
            guard let edit = edits[key] else { return true }
            present.insert(key)
            if case .add = edit { return true } else { return false }
        }
        for (key, edit) in sortedEdits {
            switch edit {
            case .add where !present.contains(key), .move where present.contains(key), .append: keys.append(key)
            default: break
            }
        }
        return keys
    }
}

/// A to-many as a typed collection, which follows simple edits without being rebuilt.
protocol MemberView: AnyObject {
    init(_ objects: [ManagedObject])

    func add(_ object: ManagedObject)

    /// Returns false where the view must be rebuilt instead.
    func remove(_ object: ManagedObject) -> Bool
}

final class SetView<Member: ManagedObject>: MemberView {
    private(set) var members: Set<Member>

    init(_ objects: [ManagedObject]) {
        members = Set(objects.compactMap { $0 as? Member })
    }

    func add(_ object: ManagedObject) {
        if let member = object as? Member { members.insert(member) }
    }

    func remove(_ object: ManagedObject) -> Bool {
        if let member = object as? Member { members.remove(member) }
        return true
    }
}

final class ArrayView<Member: ManagedObject>: MemberView {
    private(set) var members: [Member]
    private var keys: Set<Int64>

    init(_ objects: [ManagedObject]) {
        members = objects.compactMap { $0 as? Member }
        keys = Set(objects.map(\.key))
    }

    func add(_ object: ManagedObject) {
        if let member = object as? Member, keys.insert(object.key).inserted { members.append(member) }
    }

    /// Finding a member anywhere but at the end would make removing them all quadratic.
    func remove(_ object: ManagedObject) -> Bool {
        guard keys.remove(object.key) != nil else { return true }
        return members.popLast() === object
    }
}
