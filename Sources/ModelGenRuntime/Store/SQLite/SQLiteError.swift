import CModelGenSQLite
import Foundation

/// A failure as SQLite reports it. Users never see one: a store makes it a `StoreError`, and the import one of its own.
package struct SQLiteError: Error {
    /// SQLite's result code.
    package let status: Int32
    package let message: String
    /// The operating system's `errno`, where a file was the cause.
    var systemError: Int32 = 0

    /// SQLite has no code for a statement that nests too deeply, and its words depend on the version and the limit.
    var isNestedTooDeeply: Bool {
        ["parser stack overflow", "Recursion limit", "Expression tree is too large"].contains(where: message.hasPrefix)
    }
}

extension SQLiteError {
    /// The error of the last call on a database's `handle`.
    init(_ status: Int32, of handle: OpaquePointer?) {
        self.init(
            status: status, message: String(cString: sqlite3_errmsg(handle)), systemError: sqlite3_system_errno(handle))
    }
}

extension StoreError {
    /// `filePath` is nil for a store in memory, or one that is not open yet.
    init(_ error: SQLiteError, path: String, filePath: String?) {
        let status = error.status
        var code: StoreError.Code =
            switch status {
            case SQLITE_BUSY, SQLITE_LOCKED: .locked
            case SQLITE_READONLY, SQLITE_PERM: .readOnly
            case SQLITE_CORRUPT: .corrupt
            case SQLITE_NOTADB: .notAStore
            case SQLITE_FULL: .diskFull
            case SQLITE_CONSTRAINT: .duplicate
            default: status == SQLITE_IOERR && error.systemError == ENOSPC ? .diskFull : .other
            }
        var detail = error.message
        // Once the file itself is open, what cannot be opened or made is its log.
        if status == SQLITE_CANTOPEN || status == SQLITE_READONLY, let filePath,
            access(URL(fileURLWithPath: filePath).deletingLastPathComponent().path, W_OK) != 0
        {
            code = .readOnly
            detail = "so is its folder, from which isReadOnly opens a file that backup(to:) made or close() left"
        } else if status == SQLITE_CANTOPEN || status == SQLITE_IOERR, error.systemError != 0 {
            detail += ": " + String(cString: strerror(error.systemError))
        }
        self.init(code, path: path, detail: detail)
    }

    static func requireVersion(_ number: Int32, path: String) throws {
        guard number < 3_037_000 else { return }
        let found = "\(number / 1_000_000).\(number / 1000 % 1000)"
        throw StoreError(.other, path: path, detail: "it needs SQLite 3.37 or later, and this system has \(found)")
    }
}
