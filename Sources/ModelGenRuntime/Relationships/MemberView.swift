/// A to-many as a typed collection, which follows simple edits without being rebuilt.
protocol MemberView: AnyObject {
    init(_ objects: [ManagedObject])

    func add(_ object: ManagedObject)

    func remove(_ object: ManagedObject)
}

/// The view of an ordered to-many, whatever the class of its members.
protocol OrderedView: MemberView {
    var count: Int { get }

    func key(at index: Int) -> Int64

    func contains(_ key: Int64) -> Bool

    /// Whether these are the keys of its members, in order. It stops at the first that differs.
    func hasKeys(_ keys: [Int64]) -> Bool

    /// Puts objects at an index among the other members.
    func move(_ objects: [ManagedObject], to index: Int)
}

/// The collection of a to-many that has no order.
final class SetView<Member: ManagedObject>: MemberView {
    private(set) var members: Set<Member>

    init(_ objects: [ManagedObject]) {
        members = Set(objects.compactMap { $0 as? Member })
    }

    func add(_ object: ManagedObject) {
        if let member = object as? Member { members.insert(member) }
    }

    func remove(_ object: ManagedObject) {
        if let member = object as? Member { members.remove(member) }
    }
}

/// The collection of an ordered to-many.
///
/// A removal waits for the next read, so that many in a row take one pass over the array together.
final class ArrayView<Member: ManagedObject>: OrderedView {
    private var array: [Member]
    private var keys: Set<Int64>
    /// By key, how many of an object's first places in `array` it has left.
    private var removals: [Int64: Int] = [:]

    init(_ objects: [ManagedObject]) {
        array = objects.compactMap { $0 as? Member }
        keys = Set(array.map(\.key))
    }

    var members: [Member] {
        applyRemovals()
        return array
    }

    var count: Int { keys.count }

    func key(at index: Int) -> Int64 { members[index].key }

    func contains(_ key: Int64) -> Bool { keys.contains(key) }

    func hasKeys(_ keys: [Int64]) -> Bool { count == keys.count && members.elementsEqual(keys) { $0.key == $1 } }

    func add(_ object: ManagedObject) {
        if let member = object as? Member, keys.insert(object.key).inserted { array.append(member) }
    }

    func remove(_ object: ManagedObject) {
        guard keys.remove(object.key) != nil else { return }
        if array.last === object { array.removeLast() } else { removals[object.key, default: 0] += 1 }
    }

    func move(_ objects: [ManagedObject], to index: Int) {
        objects.reversed().forEach(remove)
        applyRemovals()
        array.insert(contentsOf: objects.compactMap { $0 as? Member }, at: index)
        keys.formUnion(objects.map(\.key))
    }

    private func applyRemovals() {
        guard let (key, count) = removals.first else { return }
        var removals = exchange(&removals, with: [:])
        // The objects go only after the array has been changed, since a `deinit` may read it.
        if removals.count == 1, count == 1, let index = array.firstIndex(where: { $0.key == key }) {
            _ = array.remove(at: index)
            return
        }
        let kept = array.filter { member in
            guard let count = removals[member.key], count > 0 else { return true }
            removals[member.key] = count - 1
            return false
        }
        _ = exchange(&array, with: kept)
    }
}
