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

    @usableFromInline @inline(never) @_effects(releasenone)
    func slotOrMismatch(_ key: StaticString, _ access: _Access) -> Int? {
        if let slot = table.slot(for: key, access) { return slot }
        Self.lock.withLock { if firstMismatch == nil { firstMismatch = table.mismatch(key) } }
        return nil
    }

    @usableFromInline @_effects(releasenone)
    func quickSlot(forHash hash: UInt64, _ access: _Access) -> Int? { table.quickSlot(forHash: hash, access) }
}

extension _SnapshotStorage: _KeyReader {
    /// The slot of a key. Nil where it does not match the schema, which makes saving the snapshot fail.
    @inlinable @inline(__always)
    public func _slot(_ key: StaticString, _ access: _Access) -> Int? {
        keys.quickSlot(forHash: key.keyHash, access) ?? keys.slotOrMismatch(key, access)
    }

    /// A to-one.
    public func _getID(_ key: StaticString) -> ManagedObjectID? {
        guard let slot = _slot(key, _Access(.toOne)) else { return nil }
        return _getID(slot)
    }

    /// Sets an attribute.
    public mutating func _set<Value: AttributeValue>(_ key: StaticString, _ value: Value) {
        if let slot = _slot(key, Value._access.writing) { _set(slot, value) }
    }

    /// Sets an attribute with a `swiftType`.
    public mutating func _setRaw<Value: RawRepresentable>(_ key: StaticString, _ value: Value?)
    where Value.RawValue: AttributeValue {
        if let slot = _slot(key, Value.RawValue._access.ofAnyWidth.writing) { _setRaw(slot, value) }
    }

    /// Sets a transformable.
    public mutating func _setCodable<Value: Encodable>(_ key: StaticString, _ value: Value?) {
        if let slot = _slot(key, _Access(.codable, of: Value.self).writing) { _setCodable(slot, value) }
    }

    /// Sets a to-one.
    public mutating func _setID(_ key: StaticString, _ target: ManagedObjectID?) {
        if let slot = _slot(key, _Access(.toOne)) { _setID(slot, target) }
    }
}
