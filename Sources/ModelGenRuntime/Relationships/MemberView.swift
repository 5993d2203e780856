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
