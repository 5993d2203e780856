/// The objects of one context and their unsaved changes.
///
/// Objects own their graph, so they work for as long as anyone holds them. The graph owns objects only while its
/// context lives, so that when the context goes, nothing is left in a cycle.
final class ObjectGraph {
    struct PropertyKey: Hashable {
        let object: Int64
        let slot: Int
    }

    let store: Store
    let model: PreparedModel
    weak var context: ManagedObjectContext?
    @exclusivity(unchecked) private(set) var isAttached: Bool = true
    @exclusivity(unchecked) var registry: ObjectRegistry = ObjectRegistry()

    /// Every object that may have changed since the last save, in the order of its first change.
    @exclusivity(unchecked) var touched: [ManagedObject] = []
    var members: [Members.Key: Members] = [:]
    var editedMembers: [Members] = []
    /// What setters refused, which fails every save until the property is set again.
    @exclusivity(unchecked) var rejections: [PropertyKey: ValidationError.Failure] = [:]
    /// The first error of a load that could not throw, for the next save to throw.
    var loadFailure: (any Error)?
    /// The first key of generated code that did not match the schema. It fails every save until a rollback, since
    /// trying again would save the other changes without the one that was dropped.
    var keyMismatch: ModelError?
    /// The to-manys whose last read failed, and gave an empty collection that must not be assigned back.
    var unreadMembers: Set<PropertyKey> = []
    /// The epoch in which the oldest unsaved delete applied its rules.
    var deletionEpoch: Int?
    var isSaving: Bool = false
    /// While a save holds the write lock, whatever it reads must be what is in the store.
    var insistsOnFreshRows: Bool = false
    var nextRank: Int = 0
    /// The SQL of `find`, which is too quick to build it each time.
    var lookups: [Lookup: String] = [:]

    /// Objects reached through relationships, which would otherwise be loaded again at each read.
    private var pinned: [ManagedObject] = []
    /// Objects whose transient values would go with them.
    private var kept: Set<ManagedObject> = []
    @exclusivity(unchecked) private(set) var openConnection: Connection?
    /// Nil until a query has needed them.
    @exclusivity(unchecked) var pending: PendingTables?
    let undo: UndoLog = UndoLog()

    init(store: Store) {
        self.store = store
        model = store.model
    }

    deinit {
        if let openConnection { store.giveBack(openConnection) }
    }

    /// Opened when first needed, and kept: the pending tables and the epochs are the connection's.
    var connection: Connection {
        get throws {
            if let openConnection { return openConnection }
            let connection: Connection = try store.takeConnection()
            openConnection = connection
            return connection
        }
    }

    var epoch: Int { openConnection?.epoch ?? 0 }

    /// Runs a load on behalf of something that cannot throw.
    @discardableResult
    func remembering<Result>(_ load: () throws -> Result) -> Result? {
        do {
            return try load()
        } catch {
            loadFailure = loadFailure ?? error
            return nil
        }
    }

    /// Throws a key's mismatch, or else what `remembering` caught, once.
    func throwLoadFailure() throws {
        if let keyMismatch { throw keyMismatch }
        guard let failure = loadFailure else { return }
        loadFailure = nil
        throw failure
    }

    /// Makes the next save apply the rules of the unsaved deletes again, by recording an epoch that never comes.
    func distrustDeletions() { deletionEpoch = -1 }

    func pin(_ object: ManagedObject) {
        guard isAttached, !object.state.contains(.pinned) else { return }
        object.state.insert(.pinned)
        pinned.append(object)
    }

    func keep(_ object: ManagedObject) {
        if isAttached { kept.insert(object) }
    }

    /// Lets go of what is kept for an object that is gone for good.
    func forget(_ object: ManagedObject) {
        kept.remove(object)
        for link in object.layout.links where link.toOneSlot == nil {
            members[Members.Key(owner: object.key, link: link.id)] = nil
        }
    }

    /// Lets go of all that can be loaded again.
    func releaseCaches() {
        for object in pinned { object.state.remove(.pinned) }
        pinned = []
        for members in members.values { members.view = nil }
        members = members.filter { $0.value.isListed || $0.value.link.isTransient }
    }

    /// Lets go of every object, since the context is gone or has been reset.
    func detach() {
        isAttached = false
        context = nil
        (touched, kept, pending) = ([], [], nil)
        undo.forget()
        releaseCaches()
    }

    /// The pending tables, brought up to date; nil where there is nothing to put in them.
    func flushedPendingTables() throws -> PendingTables? {
        guard !touched.isEmpty else { return nil }
        let tables: PendingTables =
            try pending
            ?? PendingTables(connection: connection, layout: model.layout, objects: touched, members: editedMembers)
        // Should a write fail, the next query starts over.
        pending = nil
        try tables.flush()
        pending = tables
        return tables
    }
}
