import Foundation

/// The keys of the snapshots of one fetch, or of one that was taken from an object.
///
/// A snapshot's getter cannot change the snapshot, so a key that does not match the schema is remembered here. That
/// fails the saving of each snapshot that shares this, which is right, since they all run the same stale code.
@usableFromInline
package final class SnapshotKeys: @unchecked Sendable {
    /// One for all instances: only a mismatch and a save take it.
    private static let lock: NSLock = NSLock()

    private let table: KeyTable
    /// Guarded by `lock`.
    private var firstMismatch: ModelError?

    package init(_ table: KeyTable) {
        self.table = table
    }

    package var mismatch: ModelError? { Self.lock.withLock { firstMismatch } }

    @usableFromInline @inline(never)
    func slotOrMismatch(_ key: StaticString, _ access: _Access) -> Int? {
        if let slot = table.slot(for: key, access) { return slot }
        Self.lock.withLock { if firstMismatch == nil { firstMismatch = table.mismatch(key) } }
        return nil
    }

    @usableFromInline
    func quickSlot(forHash hash: UInt64, _ access: _Access) -> Int? { table.quickSlot(forHash: hash, access) }
}
