import CModelGenSQLite

/// A connection that reads a Core Data store as of one moment, and changes no byte of its files.
///
/// An ordinary connection, even a read-only one, makes or rewrites the `-shm` beside a store, and needs a writable
/// folder to do so. The copy is attached to this connection, so that rows go from one file to the other inside SQLite.
final class SourceDatabase {
    /// What shows that a file has been written to.
    private struct FileState: Equatable {
        let size: Int64?
        let modified: Date?
    }

    /// What errors call the store.
    let path: String
    /// The store with its symbolic links resolved, beside which its other files are.
    let file: URL
    let sqlite: SQLiteDatabase
    /// The state of the files at the start, where no lock keeps a writer away.
    private let unlockedState: [FileState]?
    /// What an SQL function threw, for `run` to throw again.
    var functionError: (any Error)?

    init(url: URL) throws {
        path = url.isFileURL ? url.path : url.absoluteString
        file = url.resolvingSymlinksInPath()
        guard url.isFileURL else { throw CoreDataImportError(.other, path: path, detail: "it is not a file URL") }
        var info = stat()
        guard stat(file.path, &info) == 0, access(file.path, R_OK) == 0 else {
            throw CoreDataImportError(.other, path: path, detail: String(cString: strerror(errno)))
        }
        // SQLite would wait on a pipe, and would delete the log of an empty file.
        guard info.st_mode & S_IFMT == S_IFREG, info.st_size > 0 else {
            let detail = info.st_mode & S_IFMT == S_IFREG ? "it is empty" : "it is not a regular file"
            throw CoreDataImportError(.notACoreDataStore, path: path, detail: detail)
        }
        let filePath = file.path
        func has(_ suffix: String) -> Bool { FileManager.default.fileExists(atPath: filePath + suffix) }
        let hasLog = has("-wal")
        // A writer may be at work only if it has left these files. SQLite can then take its locks without making any.
        let isLocking = hasLog ? has("-shm") : has("-journal")
        // Without locks and in exclusive mode, SQLite indexes the log in its own memory.
        let options = isLocking ? "readonly_shm=1" : hasLog ? "vfs=unix-none" : "immutable=1"
        unlockedState = isLocking ? nil : try Self.state(of: file)

        // The flags are those of the copy. The URI makes the store itself read-only.
        let name = URL(fileURLWithPath: file.path).absoluteString + "?mode=ro&" + options
        do {
            // Closing would otherwise delete or shorten a log that has nothing new in it.
            sqlite = try SQLiteDatabase(name: name, flags: SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI, keepsLog: true)
        } catch {
            throw CoreDataImportError(error, path: path, file: file)
        }
        sqlite.busyTimeout = 10_000
        if !isLocking { try run("PRAGMA main.locking_mode = EXCLUSIVE") }
        for pragma in ["main.journal_size_limit = -1", "trusted_schema = OFF", "main.cache_size = -32768"] {
            try run("PRAGMA " + pragma)
        }
        try run("BEGIN")
    }

    /// The size and the time of the store and of its log.
    private static func state(of file: URL) throws -> [FileState] {
        try [file.path, file.path + "-wal"].filter(FileManager.default.fileExists).map { path in
            let attributes = try FileManager.default.attributesOfItem(atPath: path)
            return FileState(
                size: (attributes[.size] as? NSNumber)?.int64Value, modified: attributes[.modificationDate] as? Date)
        }
    }

    /// Ends the reading, and commits what was written to the copy.
    func finish() throws {
        try run("COMMIT")
        guard let unlockedState, try unlockedState != Self.state(of: file) else { return }
        throw CoreDataImportError(.other, path: path, detail: "another program changed the store while it was read")
    }

    /// Runs one statement, and calls `row` for each row of its result. Returns the number of rows that it changed.
    @discardableResult
    func run(_ sql: String, row: (Statement) throws -> Void = { _ in }) throws -> Int {
        do {
            try sqlite.run(sql, row: row)
            return sqlite.changedRows
        } catch let error as SQLiteError {
            throw functionError ?? CoreDataImportError(error, path: path, file: file)
        }
    }

    /// The first column of the first row; nil for NULL and for no row.
    func integer(_ sql: String) throws -> Int64? {
        var result: Int64?
        try run(sql) { result = result ?? $0[0].storedInteger }
        return result
    }

    /// The number of rows of `source`, which is what follows `FROM`.
    func count(_ source: String) throws -> Int { Int(clamping: try integer("SELECT count(*) FROM " + source) ?? 0) }

    func hasRow(_ source: String) throws -> Bool { try integer("SELECT 1 FROM \(source) LIMIT 1") != nil }
}

extension CoreDataImportError {
    fileprivate init(_ error: SQLiteError, path: String, file: URL) {
        var detail = error.message
        if error.status == SQLITE_READONLY, FileManager.default.fileExists(atPath: file.path + "-journal") {
            detail =
                "a save was cut short, and undoing it would change the store; open a copy of it and its -journal"
                + " with sqlite3 once, and import that"
        }
        let code: Code =
            switch error.status {
            case SQLITE_NOTADB: .notACoreDataStore
            case SQLITE_CORRUPT: .damaged
            default: .other
            }
        self.init(code, path: path, detail: detail)
    }
}
