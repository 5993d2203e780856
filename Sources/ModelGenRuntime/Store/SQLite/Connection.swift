import CModelGenSQLite
import Foundation

/// One SQLite connection with its prepared statements. One thread uses it at a time.
final class Connection {
    /// Where a store is, and how to open it.
    struct Location: Sendable {
        /// What errors call the store.
        let path: String
        let options: StoreOptions
        /// For a store in memory: its name, and a lock that keeps readers away from a writer. SQLite's own locks on
        /// shared memory would do that by sleeping.
        let memory: (name: String, lock: NSRecursiveLock)?
    }

    let location: Location
    private(set) var handle: OpaquePointer?
    /// Counts the times that this connection has found that another one committed. What was read in the current
    /// epoch is as fresh as anything that this connection has seen.
    @exclusivity(unchecked) private(set) var epoch: Int = 0
    /// The generation of the model that this connection's container expects; nil while the store is being opened.
    var generation: Int64? {
        // So that the next statement checks it.
        didSet { dataVersion = nil }
    }

    private let lock: NSRecursiveLock?
    private let log: (@Sendable (String) -> Void)?
    private var statements: [String: Statement] = [:]
    private var dataVersion: UInt32?

    init(_ location: Location) throws {
        self.location = location
        lock = location.memory?.lock
        log = location.options.logSQL
        let access: Int32 =
            location.options.isReadOnly ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE
        let status: Int32 = sqlite3_open_v2(
            location.memory?.name ?? location.path, &handle, access | SQLITE_OPEN_NOMUTEX,
            location.memory == nil ? nil : "memdb")
        guard status == SQLITE_OK else { throw error(status) }
        let timeout: Double = location.options.lockTimeout * 1000
        sqlite3_busy_timeout(handle, timeout > 0 ? Int32(min(timeout, Double(Int32.max))) : 0)
        if location.memory != nil {
            var limit: Int64 = .max
            sqlite3_file_control(handle, "main", SQLITE_FCNTL_SIZE_LIMIT, &limit)
        }
        SQLFunctions.register(in: handle)
        // With the default of some systems, a commit that has returned can still be lost in a power cut.
        for pragma in ["synchronous = FULL", "fullfsync = ON", "cache_size = -16384"] { try run("PRAGMA " + pragma) }
    }

    deinit {
        statements = [:]
        sqlite3_close_v2(handle)
    }

    var isInTransaction: Bool { sqlite3_get_autocommit(handle) == 0 }

    var isReadOnly: Bool { sqlite3_db_readonly(handle, "main") == 1 }

    var changedRows: Int { Int(sqlite3_changes(handle)) }

    func prepare(_ text: String) throws -> Statement {
        if let cached = statements[text] { return cached }
        lock?.lock()
        defer { lock?.unlock() }
        var prepared: OpaquePointer?
        let status: Int32 = sqlite3_prepare_v2(handle, text, -1, &prepared, nil)
        guard status == SQLITE_OK, let prepared else {
            guard Self.isAboutDepth(String(cString: sqlite3_errmsg(handle))) else { throw explained(status) }
            throw ModelError(
                "the filter nests too deeply for SQLite; fetch an inner part first, and use its result with isIn")
        }
        // Filters built at run time can have endless shapes.
        if statements.count >= 512 { statements.removeAll() }
        let statement: Statement = Statement(handle: prepared, text: text)
        statements[text] = statement
        return statement
    }

    /// SQLite has no code for a statement that nests too deeply, and its words depend on the version and the limit.
    static func isAboutDepth(_ message: String) -> Bool {
        ["parser stack overflow", "Recursion limit", "Expression tree is too large"].contains(where: message.hasPrefix)
    }

    func run(_ text: String) throws { try run(SQL(text)) }

    /// Runs a statement, and calls `row` for each row of its result.
    func run(_ sql: SQL, row: (Statement) throws -> Void = { _ in }) throws {
        let statement: Statement = try prepare(sql.text)
        lock?.lock()
        defer {
            sqlite3_reset(statement.handle)
            sqlite3_clear_bindings(statement.handle)
            lock?.unlock()
        }
        statement.bind(sql.arguments)
        var hasRow: Bool = try start(statement)
        try noticeOtherCommits()
        while hasRow {
            try row(statement)
            hasRow = try step(statement)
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

    /// Runs `body` in a transaction. With `isWriting` it holds the store's write lock from the start, since a reader
    /// that begins to write fails at once if it has fallen behind.
    func transaction<Result>(isWriting: Bool = true, _ body: () throws -> Result) throws -> Result {
        lock?.lock()
        defer { lock?.unlock() }
        do {
            try run(isWriting ? "BEGIN IMMEDIATE" : "BEGIN")
            let result: Result = try body()
            try write(prepare("COMMIT"))
            // This commit moved the version too, and is no news.
            if isWriting { dataVersion = currentDataVersion }
            return result
        } catch {
            // A full disk has rolled back already, and the first error is the one that says why.
            if isInTransaction { try? write(prepare("ROLLBACK")) }
            throw error
        }
    }

    private func start(_ statement: Statement) throws -> Bool {
        log?(statement.text)
        if statement.bindStatus != SQLITE_OK {
            defer { statement.bindStatus = SQLITE_OK }
            throw StoreError(.other, path: location.path, detail: String(cString: sqlite3_errstr(statement.bindStatus)))
        }
        return try step(statement)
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
        try checkGeneration()
        dataVersion = version
    }

    /// After a migration the old statements may still run, and would read the wrong columns.
    private func checkGeneration() throws {
        guard let expected = generation else { return }
        let statement: Statement = try prepare(StoreMetadata.generationQuery)
        defer { sqlite3_reset(statement.handle) }
        let status: Int32 = sqlite3_step(statement.handle)
        guard status == SQLITE_ROW || status == SQLITE_DONE else { throw error(status) }
        if status == SQLITE_DONE || statement[0].integer != expected {
            throw StoreError(.modelChanged, path: location.path)
        }
    }

    /// A missing table or column is most likely a migration's doing.
    private func explained(_ status: Int32) -> StoreError {
        let failure: StoreError = error(status)
        guard status == SQLITE_ERROR, let expected = generation else { return failure }
        generation = nil
        defer { generation = expected }
        let found: Int64? = try? integer(StoreMetadata.generationQuery)
        return found ?? expected == expected ? failure : StoreError(.modelChanged, path: location.path)
    }

    func error(_ status: Int32) -> StoreError {
        let code: StoreError.Code =
            switch status {
            case SQLITE_BUSY, SQLITE_LOCKED: .locked
            case SQLITE_READONLY, SQLITE_PERM: .readOnly
            case SQLITE_CORRUPT: .corrupt
            case SQLITE_NOTADB: .notAStore
            case SQLITE_FULL: .diskFull
            case SQLITE_CONSTRAINT: .duplicate
            default: status == SQLITE_IOERR && sqlite3_system_errno(handle) == ENOSPC ? .diskFull : .other
            }
        return StoreError(code, path: location.path, detail: String(cString: sqlite3_errmsg(handle)))
    }
}
