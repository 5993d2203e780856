import Foundation

/// Gives all of a process's connections to one file the same lock, to hold while they write or checkpoint.
///
/// Before SQLite 3.51.3, two connections that do so at once can corrupt the store. A file is known by its inode, since
/// it can have many paths.
enum WriteLocks {
    private struct Entry {
        weak var lock: NSRecursiveLock?
    }

    /// Guards `entries`.
    private static let tableLock: NSLock = NSLock()
    private nonisolated(unsafe) static var entries: [[UInt64]: Entry] = [:]

    /// Nil where there is no such file.
    static func lock(forFile path: String) -> NSRecursiveLock? {
        guard let file = StoreIdentity.File(path, withContent: false) else { return nil }
        return tableLock.withLock {
            let lock = entries[file.numbers]?.lock ?? NSRecursiveLock()
            entries = entries.filter { $0.value.lock != nil }
            entries[file.numbers] = Entry(lock: lock)
            return lock
        }
    }
}
