import CModelGenSQLite
import Foundation

/// One SQLite connection with its prepared statements.
///
/// One thread uses it at a time, but any may close it. So all use of SQLite's handles is inside `exclusively`, which
/// `run` and `transaction` see to. Once it has an `identity`, it refuses a store that has been migrated or replaced.
final class Connection {
    let location: StoreLocation
    /// The file with its symbolic links resolved; nil for a store in memory.
    private(set) var filePath: String?
    /// Counts the times that this connection has found that another one committed. What was read in the current
    /// epoch is as fresh as anything that this connection has seen.
    @exclusivity(unchecked) private(set) var epoch: Int = 0
    /// The store that this connection's container expects; nil while the store is being opened.
    var identity: StoreIdentity? {
        // So that the next statement checks it.
        didSet { dataVersion = nil }
    }
    /// Called when a unique index refuses a statement, which is then tried once more.
    var onDuplicate: (() throws -> Void)?
    /// Hears of each statement. Every statement reads it, and no access to it runs other code.
    @exclusivity(unchecked) private var tracker: ReadTracker?

    private var handle: OpaquePointer?
    private let lock: NSRecursiveLock
    private let log: (@Sendable (String) -> Void)?
    /// Every statement that is not finalized.
    private var statements: [String: Statement] = [:]
    private var dataVersion: UInt32?
    /// How many calls of `exclusively`, and of `transaction`, have not returned.
    private var useDepth: Int = 0
    private var transactionDepth: Int = 0
    private var isClosed: Bool = false
    private var timeoutInMilliseconds: Int32 {
        didSet { sqlite3_busy_timeout(handle, timeoutInMilliseconds) }
    }

    init(_ location: StoreLocation, mayCreate: Bool = true) throws {
        self.location = location
        lock = location.memory?.lock ?? NSRecursiveLock()
        log = location.options.logSQL
        let timeout = location.options.lockTimeout * 1000
        timeoutInMilliseconds = timeout > 0 ? Int32(min(timeout, Double(Int32.max))) : 0
        try StoreError.requireVersion(sqlite3_libversion_number(), path: location.path)
        var name = location.memory?.name ?? location.file ?? location.path
        var flags = location.options.isReadOnly ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE
        if mayCreate, !location.options.isReadOnly { flags |= SQLITE_OPEN_CREATE }
        if location.isImmutable {
            name = URL(fileURLWithPath: name).absoluteString + "?immutable=1"
            flags |= SQLITE_OPEN_URI
        }
        let status = sqlite3_open_v2(name, &handle, flags | SQLITE_OPEN_NOMUTEX, location.memory == nil ? nil : "memdb")
        guard status == SQLITE_OK else { throw error(status) }
        sqlite3_busy_timeout(handle, timeoutInMilliseconds)
        if location.memory == nil {
            filePath = sqlite3_db_filename(handle, "main").map { String(cString: $0) }
            // Apple's SQLite would keep the log files after the last connection.
            var keepsLog: Int32 = 0
            sqlite3_file_control(handle, "main", SQLITE_FCNTL_PERSIST_WAL, &keepsLog)
        } else {
            var limit: Int64 = .max
            sqlite3_file_control(handle, "main", SQLITE_FCNTL_SIZE_LIMIT, &limit)
        }
        SQLFunctions.register(in: handle)
        // With the default of some systems, a commit that has returned can still be lost in a power cut.
        for pragma in ["synchronous = FULL", "fullfsync = ON", "cache_size = -16384"] { try run("PRAGMA " + pragma) }
        // The log otherwise stays as large as the largest save. Ordinary use fills half of this.
        try run("PRAGMA journal_size_limit = \(8 << 20)")
    }

    deinit { release() }

    /// Waits for another thread's use to end. Called during this thread's own, it takes effect when that ends.
    func close() {
        lock.withLock {
            isClosed = true
            if useDepth == 0 { release() }
        }
    }

    private func release() {
        for statement in statements.values { statement.finalize() }
        statements = [:]
        sqlite3_close_v2(handle)
        handle = nil
    }

    /// Keeps the connection open while `body` runs.
    @inline(__always)
    func exclusively<Result>(_ body: () throws -> Result) throws -> Result {
        lock.lock()
        useDepth += 1
        defer {
            useDepth -= 1
            if isClosed, useDepth == 0 { release() }
            lock.unlock()
        }
        guard !isClosed else { throw StoreError(.closed, path: location.path) }
        return try body()
    }

    /// Lends SQLite's handle, for what has no SQL.
    func withHandle<Result>(_ body: (OpaquePointer?) throws -> Result) throws -> Result {
        try exclusively { try body(handle) }
    }

    var isInTransaction: Bool { lock.withLock { handle != nil && sqlite3_get_autocommit(handle) == 0 } }

    var isReadOnly: Bool { lock.withLock { handle != nil && sqlite3_db_readonly(handle, "main") == 1 } }

    var changedRows: Int { lock.withLock { handle == nil ? 0 : Int(sqlite3_changes(handle)) } }

    /// Runs `body` with less patience for another writer, in this container or outside it.
    func waiting<Result>(atMost milliseconds: Int32, _ body: () throws -> Result) throws -> Result {
        try exclusively {
            let usual = timeoutInMilliseconds
            timeoutInMilliseconds = min(usual, milliseconds)
            defer { timeoutInMilliseconds = usual }
            return try body()
        }
    }

    /// The statement may be bound and written only inside `transaction` or `exclusively`.
    func prepare(_ text: String) throws -> Statement { try exclusively { try statement(text) } }

    private func statement(_ text: String) throws -> Statement {
        if let cached = statements[text] { return cached }
        var prepared: OpaquePointer?
        let status: Int32 = sqlite3_prepare_v2(handle, text, -1, &prepared, nil)
        guard status == SQLITE_OK, let prepared else {
            guard StoreError.isAboutDepth(String(cString: sqlite3_errmsg(handle))) else { throw explained(status) }
            throw ModelError(
                "the filter nests too deeply for SQLite; fetch an inner part first, and use its result with isIn")
        }
        // Filters built at run time can have endless shapes. What someone still holds stays, for `close` to find.
        if statements.count >= 512 {
            for text in Array(statements.keys) where isKnownUniquelyReferenced(&statements[text]) {
                statements[text] = nil
            }
        }
        let statement = Statement(handle: prepared, text: text)
        statements[text] = statement
        return statement
    }

    func run(_ text: String) throws { try run(SQL(text)) }

    /// Runs a statement, and calls `row` for each row of its result.
    func run(_ sql: SQL, row: (Statement) throws -> Void = { _ in }) throws {
        try exclusively {
            let statement = try statement(sql.text)
            defer {
                sqlite3_reset(statement.handle)
                sqlite3_clear_bindings(statement.handle)
            }
            statement.bind(sql.arguments)
            var hasRow = try start(statement)
            try noticeOtherCommits()
            while hasRow {
                try row(statement)
                hasRow = try step(statement)
            }
            // No lock kept a writer with more rights away.
            if location.isImmutable { try identity?.checkFiles() }
        }
    }

    /// The first column of the last row.
    func value(_ sql: SQL, as type: AttributeType) throws -> StoredValue {
        var value: StoredValue = .null
        try run(sql) { value = $0[0].value(type) }
        return value
    }

    func integer(_ text: String, _ values: [StoredValue] = []) throws -> Int64? {
        Int64(storedValue: try value(SQL(text, values), as: .int64))
    }

    /// Runs a bound statement that gives no rows, inside a transaction.
    func write(_ statement: Statement) throws {
        defer { sqlite3_reset(statement.handle) }
        _ = try start(statement)
    }

    /// Runs `body` in a transaction, or in a savepoint of the one that is open.
    ///
    /// With `isWriting` it holds the store's write lock from the start, since a reader that begins to write fails at
    /// once if it has fallen behind. After the commit, and only if anyone listens, `change` is asked what was written.
    func transaction<Result>(
        isWriting: Bool = true, announcing change: () -> ChangeSet? = { nil }, _ body: () throws -> Result
    ) throws -> Result {
        try exclusively {
            transactionDepth += 1
            defer { transactionDepth -= 1 }
            if transactionDepth > 1 {
                try requireTransaction()
                return try bracket("SAVEPOINT part", "RELEASE part", undo: ["ROLLBACK TO part", "RELEASE part"], body)
            }
            guard isWriting else { return try bracket("BEGIN", "COMMIT", undo: ["ROLLBACK"], body) }
            return try asOnlyWriter {
                var committed: ChangeSet?
                defer { location.feed.didWrite(committed, on: self) }
                let result = try bracket("BEGIN IMMEDIATE", "COMMIT", undo: ["ROLLBACK"]) {
                    location.feed.willWrite()
                    let result = try body()
                    try identity?.checkFiles()
                    return result
                }
                // This commit moved the version too, and is no news.
                dataVersion = currentDataVersion
                if location.feed.hasListeners { committed = change() }
                return result
            }
        }
    }

    /// Runs `body` in a transaction that only reads, and whose statements fail once `cancellation` is set.
    func reading<Result>(until cancellation: Cancellation, tracker: ReadTracker?, _ body: () throws -> Result) throws
        -> Result
    {
        try transaction(isWriting: false) {
            // Unlike `sqlite3_interrupt`, this needs no other thread to touch the handle, and misses no later statement.
            sqlite3_progress_handler(
                handle, 1000,
                { $0.map { Unmanaged<Cancellation>.fromOpaque($0).takeUnretainedValue().isCancelled } == true ? 1 : 0 },
                Unmanaged.passUnretained(cancellation).toOpaque())
            self.tracker = tracker
            defer {
                self.tracker = nil
                withExtendedLifetime(cancellation) { sqlite3_progress_handler(handle, 0, nil, nil) }
            }
            return try body()
        }
    }

    /// False only if no other connection has committed since this one's last statement. It leaves `epoch` as it is.
    var mayBeBehind: Bool {
        do {
            return try exclusively {
                try write(statement("PRAGMA data_version"))
                return currentDataVersion != dataVersion
            }
        } catch {
            return true
        }
    }

    /// Some errors, such as a full disk, roll the whole transaction back. Whoever ignores one must not go on writing.
    func requireTransaction() throws {
        guard !isInTransaction else { return }
        throw StoreError(.other, path: location.path, detail: "an earlier error has ended the transaction")
    }

    private func bracket<Result>(_ begin: String, _ end: String, undo: [String], _ body: () throws -> Result) throws
        -> Result
    {
        do {
            try run(begin)
            let result = try body()
            try write(statement(end))
            return result
        } catch {
            // A full disk has rolled back already, and the first error is the one that says why.
            for text in undo where isInTransaction { try? write(statement(text)) }
            throw error
        }
    }

    /// Runs `body` while no other connection of the container writes or checkpoints.
    func asOnlyWriter<Result>(_ body: () throws -> Result) throws -> Result {
        let writeLock = location.writeLock
        guard
            writeLock.try() || writeLock.lock(before: Date(timeIntervalSinceNow: Double(timeoutInMilliseconds) / 1000))
        else { throw StoreError(.locked, path: location.path) }
        defer { writeLock.unlock() }
        try identity?.checkFiles()
        return try body()
    }

    private func start(_ statement: Statement) throws -> Bool {
        log?(statement.text)
        tracker?.willRun(statement.text)
        if statement.bindStatus != SQLITE_OK {
            defer { statement.bindStatus = SQLITE_OK }
            throw StoreError(.other, path: location.path, detail: String(cString: sqlite3_errstr(statement.bindStatus)))
        }
        do {
            return try step(statement)
        } catch let error as StoreError where error.code == .duplicate && onDuplicate != nil {
            sqlite3_reset(statement.handle)
            try onDuplicate?()
            return try step(statement)
        }
    }

    @inline(__always)
    private func step(_ statement: Statement) throws -> Bool {
        let status: Int32 = sqlite3_step(statement.handle)
        guard status == SQLITE_ROW || status == SQLITE_DONE else { throw explained(status) }
        return status == SQLITE_ROW
    }

    /// Unlike the pragma of the same name, this starts no transaction and so costs nothing.
    private var currentDataVersion: UInt32 {
        var version: UInt32 = 0
        sqlite3_file_control(handle, nil, SQLITE_FCNTL_DATA_VERSION, &version)
        return version
    }

    private func noticeOtherCommits() throws {
        guard currentDataVersion != dataVersion else { return }
        epoch += 1
        let version: UInt32 = currentDataVersion
        try checkMetadata()
        dataVersion = version
    }

    /// After a migration or a restore the old statements may still run, and would read the wrong columns or rows.
    private func checkMetadata() throws {
        guard let identity else { return }
        var query: OpaquePointer?
        defer { sqlite3_finalize(query) }
        var status = sqlite3_prepare_v2(handle, StoreMetadata.generationQuery, -1, &query, nil)
        if status == SQLITE_OK { status = sqlite3_step(query) }
        guard status == SQLITE_ROW || status == SQLITE_DONE else { throw error(status) }
        let cells = status == SQLITE_ROW ? (0..<2).map { SQLCell(handle: sqlite3_column_value(query, $0)) } : []
        try identity.check(generation: cells.first?.integer, origin: cells.last?.text)
    }

    /// A missing table or column is most likely the doing of a migration or a restore.
    func explained(_ status: Int32) -> any Error {
        let failure = error(status)
        do {
            if status == SQLITE_ERROR { try checkMetadata() }
            return failure
        } catch {
            return error
        }
    }

    func error(_ status: Int32) -> StoreError {
        StoreError(status: status, of: handle, path: location.path, filePath: filePath)
    }
}
