/// One context's use of a store: its connection, and the reads and transactions that it makes on that.
///
/// The connection is taken when first needed, and kept, since the pending tables and the epochs are the connection's.
/// Objects can outlive their context, so from `detach()` on, each read borrows a connection and gives it back.
final class StoreSession {
    let store: Store
    let lookups: LookupQueries
    /// Whether it holds the store's write lock.
    private(set) var isWriting: Bool = false
    /// Whether it is inside `read`, and so cannot write.
    private(set) var isReading: Bool = false
    /// Hears what `read` reads.
    let tracker: ReadTracker?
    private var connection: Connection?
    /// What `epoch` is ahead of the connection's, or of zero without one.
    private var epochOffset: Int = 0
    /// How many calls of `withConnection` are running.
    private var useCount: Int = 0
    private var keepsConnection: Bool = true

    init(store: Store, tracker: ReadTracker? = nil) {
        self.store = store
        self.tracker = tracker
        lookups = LookupQueries(store: store)
    }

    deinit {
        if let connection { store.connections.giveBack(connection) }
    }

    /// Goes up whenever a statement finds that another connection has committed. What was read in the current epoch is
    /// as fresh as anything that this session has seen.
    var epoch: Int { epochOffset + (connection?.monitor.epoch ?? 0) }

    func withConnection<Result>(_ body: (Connection) throws -> Result) throws -> Result {
        let current = try connection ?? takeConnection()
        useCount += 1
        defer {
            useCount -= 1
            giveBackIfUnused()
        }
        return try body(current)
    }

    /// Gives the connection back as soon as nothing is running on it, and keeps none from now on.
    func detach() {
        keepsConnection = false
        giveBackIfUnused()
    }

    private func takeConnection() throws -> Connection {
        let taken = try store.connections.take()
        // Anything may have been committed while the session had none.
        epochOffset += 1 - taken.monitor.epoch
        connection = taken
        return taken
    }

    private func giveBackIfUnused() {
        guard !keepsConnection, useCount == 0, let unused = connection else { return }
        epochOffset = epoch
        connection = nil
        store.connections.giveBack(unused)
    }

    /// Brings `epoch` up to date, which otherwise waits for the next statement.
    func noticeOtherSaves() throws {
        if !isWriting { try withConnection { try $0.run(StoreMetadata.generationQuery) } }
    }

    /// Takes keys for new objects from the store; nil where it cannot be written just now.
    ///
    /// An insert is not expected to block, so this waits for another writer only as long as a small save takes.
    func reserveKeys(_ count: Int64) throws -> Range<Int64>? {
        try withConnection { connection in
            // A save's transaction may be undone while its new objects stay. A migration's takes them with it.
            let isFree = store.connections.isMigrating ? !isWriting : !connection.isInTransaction
            guard isFree, !connection.isReadOnly else { return nil }
            do {
                return try connection.withBusyTimeout(atMost: 50) {
                    try StoreMetadata.reserveKeys(count, in: connection)
                }
            } catch let error as StoreError where error.code == .locked {
                return nil
            }
        }
    }

    /// Runs `body` on one state of the store.
    func read<Result>(until cancellation: Cancellation, _ body: () throws -> Result) throws -> Result {
        try withConnection { connection in
            try connection.readTransaction(until: cancellation, tracker: tracker) {
                // The first statement settles which state that is.
                try noticeOtherSaves()
                isReading = true
                defer { isReading = false }
                return try body()
            }
        }
    }

    /// Runs `body` in a transaction that holds the write lock, and commits unless it throws.
    ///
    /// `change` tells the store's listeners what was written. It is called after the commit, and only if there are any.
    func write<Result>(announcing change: () -> ChangeSet? = { nil }, _ body: (RowWriter) throws -> Result) throws
        -> Result
    {
        try withConnection { connection in
            guard !isReading else {
                throw StoreError(
                    .readOnly, path: connection.location.path, detail: "inside read or observe; use perform")
            }
            return try connection.transaction(announcing: change) {
                isWriting = true
                defer { isWriting = false }
                let rows = RowWriter(connection: connection, layout: store.model.layout)
                let result = try body(rows)
                if !store.connections.isMigrating {
                    try store.statistics.didWrite(rows.counts, layout: store.model.layout, in: connection)
                }
                return result
            }
        }
    }

    /// Runs a query that selects a table's `selectList`.
    @inline(__always)
    func forEachRow(of query: SQL, _ body: (RowCursor) throws -> Void) throws {
        try withConnection { connection in
            let offset = epochOffset
            try connection.run(query) { try body(RowCursor(statement: $0, epoch: offset + connection.monitor.epoch)) }
        }
    }

    /// Nil where the store has no such row.
    func row(_ key: Int64, of entity: EntityLayout) throws -> Row? {
        var found: Row?
        try forEachRow(of: entity.query(key: key)) { found = $0.row(of: entity) }
        return found
    }

    /// The entity that a row names, in a query for an entity that has sub-entities.
    func entity(of cursor: RowCursor, under queried: EntityLayout) throws -> EntityLayout {
        let layout = store.model.layout
        if let entity = layout.model.entity(named: cursor.entityName), entity.isKind(of: queried.resolved) {
            return layout[entity]
        }
        let path = try withConnection { $0.location.path }
        throw StoreError(.corrupt, path: path, detail: "row \(cursor.key) names no entity of \(queried.name)")
    }

    /// The keys that the store has as members of each of these owners, in their order.
    func members(of owners: [Int64], via link: Link) throws -> [Int64: [Int64]] {
        guard let edges = link.edges, !owners.isEmpty else { return [:] }
        let select =
            "SELECT e.\(edges.owner), e.\(edges.member) FROM main.\(edges.source.name) e WHERE e.\(edges.owner)"
        let order = " ORDER BY e.\(edges.owner), e.\(edges.position), e.\(edges.member)"
        let query =
            owners.count == 1
            ? SQL(select + " = ?" + order, [.integer(owners[0])])
            : SQL(select + " IN " + SQL.keyList + order, keys: owners)
        var keys: [Int64: [Int64]] = [:]
        try withConnection { try $0.run(query) { keys[$0[0].integer, default: []].append($0[1].integer) } }
        return keys
    }
}
