/// Notices, for one connection, what other connections have committed.
///
/// It counts their commits as epochs, so that a context knows which of its rows may be stale. Once it has an
/// `identity`, it also refuses a store that one of those commits has migrated or restored: the old statements might
/// still run there, and would read the wrong columns or rows. It is used under its connection's lock.
final class CommitMonitor {
    /// Goes up each time that another connection is found to have committed. What was read in the current epoch is as
    /// fresh as anything that this connection has seen.
    private(set) var epoch: Int = 0
    /// The store that the connection's container expects; nil while the store is being opened.
    var identity: StoreIdentity? {
        // So that the next statement checks it.
        didSet { knownVersion = nil }
    }

    private let database: SQLiteDatabase
    private var knownVersion: UInt32?

    init(_ database: SQLiteDatabase) {
        self.database = database
    }

    /// Whether the last statement saw a commit that `epoch` does not count yet.
    var hasNewCommits: Bool { database.dataVersion != knownVersion }

    /// Call it once a statement has started, which is when SQLite looks at the file.
    func checkForCommits() throws {
        guard hasNewCommits else { return }
        epoch += 1
        let version = database.dataVersion
        try checkMetadata()
        knownVersion = version
    }

    /// The connection's own commit moves SQLite's version too, but starts no epoch.
    func didCommit() { knownVersion = database.dataVersion }

    /// Throws if the store has been migrated or restored since it was opened.
    func checkMetadata() throws {
        guard let identity else { return }
        var found: (generation: Int64, origin: String)?
        try database.run(StoreMetadata.generationQuery) { found = ($0[0].integer, $0[1].text) }
        try identity.check(generation: found?.generation, origin: found?.origin)
    }
}
