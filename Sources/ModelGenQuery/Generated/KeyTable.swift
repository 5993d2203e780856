import Foundation

/// Finds the slot of the property that generated code names by a key, and checks that it is what the code expects.
///
/// Generated files can be older or newer than their schema, after a merge for example. Every keyed accessor, of objects
/// and of snapshots, asks its entity's table first, and then goes on by slot or reports `mismatch(_:)`.
///
/// It is a hash table that never changes after `init`, so threads share it without a lock. `Dictionary` would be many
/// times slower than the read itself, so this one hashes and compares a key as two machine words. It refers to nothing
/// in the model, since a snapshot can outlive that.
package final class KeyTable: Sendable {
    /// A key's length and the bytes at its two ends, which are all of it unless it is long.
    private struct Fingerprint: Equatable {
        static var longestWholeKey: Int { 16 }

        let count: Int
        let head: UInt64
        let tail: UInt64

        @inline(__always)
        init(_ key: UnsafeRawBufferPointer) {
            count = key.count
            if count >= 8 {
                head = key.loadUnaligned(as: UInt64.self)
                tail = key.loadUnaligned(fromByteOffset: count - 8, as: UInt64.self)
            } else if count >= 4 {
                head = UInt64(key.loadUnaligned(as: UInt32.self))
                tail = UInt64(key.loadUnaligned(fromByteOffset: count - 4, as: UInt32.self))
            } else if count >= 1 {
                head = UInt64(key[0]) << 8 | UInt64(key[count / 2])
                tail = UInt64(key[count - 1])
            } else {
                head = 0
                tail = 0
            }
        }

        /// Fibonacci hashing: multiplying by 2^64 over the golden ratio mixes every bit into the highest ones.
        @inline(__always)
        func bucket(shift: UInt64) -> Int {
            let multiplier: UInt64 = 0x9E37_79B9_7F4A_7C15
            return Int(truncatingIfNeeded: ((head &* multiplier ^ tail) &* multiplier) &>> shift)
        }
    }

    /// One property. It holds no reference, so that reading it retains nothing.
    private struct Entry {
        let fingerprint: Fingerprint
        let slot: Int
        let access: _Access
        let attributeType: AttributeType?
        let isDerived: Bool
    }

    private let entityName: String
    /// The UTF-8 of each key, by slot.
    private let keys: [[UInt8]]
    /// At most half full, so every search ends. An entry whose bucket is taken is in the next free one.
    private let buckets: [Entry?]
    /// What reduces a hash to an index of `buckets`.
    private let shift: UInt64

    /// Without a schema, the table does not tell one class or `Codable` type from another.
    package convenience init(_ entity: ResolvedEntity, schema: _Schema?) {
        self.init(entityName: entity.name, properties: entity.properties, schema: schema)
    }

    package init(entityName: String, properties: [ResolvedProperty], schema: _Schema?) {
        self.entityName = entityName
        keys = properties.map { Array($0.name.utf8) }
        let bits = Int.bitWidth - properties.count.leadingZeroBitCount + 1
        shift = UInt64(64 - bits)
        var buckets = [Entry?](repeating: nil, count: 1 << bits)
        for (property, key) in zip(properties, keys) {
            let fingerprint = key.withUnsafeBytes(Fingerprint.init)
            var index = fingerprint.bucket(shift: shift)
            while buckets[index] != nil { index = (index + 1) % buckets.count }
            let attribute = property as? ResolvedAttribute
            buckets[index] = Entry(
                fingerprint: fingerprint, slot: property.slot, access: _Access(property, schema: schema),
                attributeType: attribute?.type, isDerived: attribute?.isDerived ?? false)
        }
        self.buckets = buckets
    }

    /// Nil where the entity has no such key, or has it as something else than `access` expects.
    package func slot(for key: StaticString, _ access: _Access) -> Int? {
        guard let entry = entry(for: key), !(access.isWrite && entry.isDerived) else { return nil }
        return access.fits(entry.access, storedAs: entry.attributeType) ? entry.slot : nil
    }

    /// The error for a key that `slot(for:_:)` refused.
    package func mismatch(_ key: StaticString) -> ModelError {
        let cause = entry(for: key) == nil ? "is not in the schema" : "is of another type or kind in the schema"
        return ModelError(
            "\(entityName).\(key) \(cause), so the generated files are of different ages; regenerate them")
    }

    @inline(__always)
    private func entry(for key: StaticString) -> Entry? {
        // A literal of one character can be held as a scalar, with no bytes to point to.
        guard key.hasPointerRepresentation else { return key.withUTF8Buffer { entry(for: UnsafeRawBufferPointer($0)) } }
        return entry(for: UnsafeRawBufferPointer(start: key.utf8Start, count: key.utf8CodeUnitCount))
    }

    @inline(__always)
    private func entry(for key: UnsafeRawBufferPointer) -> Entry? {
        let fingerprint = Fingerprint(key)
        var index = fingerprint.bucket(shift: shift)
        while let entry = buckets[index] {
            if entry.fingerprint == fingerprint, key.count <= Fingerprint.longestWholeKey || isKey(key, of: entry.slot)
            {
                return entry
            }
            index = (index + 1) & (buckets.count - 1)
        }
        return nil
    }

    /// The two must be of one length.
    private func isKey(_ key: UnsafeRawBufferPointer, of slot: Int) -> Bool {
        key.baseAddress.map { memcmp($0, keys[slot], key.count) == 0 } ?? false
    }
}
