/// The unchanged objects that a context keeps alive. The program alone decides the life of the others.
final class RetainedObjects {
    /// Objects reached through relationships, which would otherwise be loaded again at each read.
    private var pinned: [ManagedObject] = []
    /// Objects whose transient values would go with them.
    private var kept: Set<ManagedObject> = []
    private var isAttached: Bool = true

    /// Keeps an object until `unpinAll()`.
    func pin(_ object: ManagedObject) {
        guard !object.isPinned, isAttached else { return }
        object.isPinned = true
        pinned.append(object)
    }

    func unpinAll() {
        for object in pinned { object.isPinned = false }
        _ = exchange(&pinned, with: [])
    }

    /// Keeps an object for as long as its context lives.
    func keep(_ object: ManagedObject) {
        if isAttached, !object.isDeinitializing { kept.insert(object) }
    }

    func stopKeeping(_ object: ManagedObject) { kept.remove(object) }

    /// Lets go of every object, and keeps none from now on.
    func detach() {
        isAttached = false
        unpinAll()
        _ = exchange(&kept, with: [])
    }
}
