/// Finds the slot of the property that generated code names by a key, and checks that it is what the code expects.
///
/// Generated files can be older or newer than their schema, after a merge for example. Every keyed accessor, of objects
/// and of snapshots, asks its entity's table first, and then goes on by slot or reports `mismatch(_:)`.
///
/// It is a hash table that never changes after `init`, so threads share it without a lock. `Dictionary` would be many
/// times slower than the read itself, so this one hashes and compares a key as machine words. It refers to nothing in
/// the model, since a snapshot can outlive that.
@usableFromInline
package final class KeyTable: Sendable {
    /// A key's length and the bytes at its two ends, which are all of a key of up to 16 bytes.
    @usableFromInline
    struct Fingerprint: Sendable {
        @usableFromInline let count: Int
        @usableFromInline let head: UInt64
        @usableFromInline let tail: UInt64

        @inlinable @inline(__always)
        init(_ key: UnsafeRawPointer, count: Int) {
            self.count = count
            if count >= 8 {
                head = key.loadUnaligned(as: UInt64.self)
                tail = key.loadUnaligned(fromByteOffset: count - 8, as: UInt64.self)
            } else if count >= 4 {
                head = UInt64(key.loadUnaligned(as: UInt32.self))
                tail = UInt64(key.loadUnaligned(fromByteOffset: count - 4, as: UInt32.self))
            } else if count >= 2 {
                head = UInt64(key.loadUnaligned(as: UInt16.self))
                tail = UInt64(key.loadUnaligned(fromByteOffset: count - 2, as: UInt16.self))
            } else {
                head = count == 1 ? UInt64(key.load(as: UInt8.self)) : 0
                tail = 0
            }
        }

        /// Fibonacci hashing: multiplying by 2^64 over the golden ratio mixes every bit into the highest ones.
        @inlinable @inline(__always)
        func bucket(shift: UInt64) -> Int {
            let multiplier: UInt64 = 0x9E37_79B9_7F4A_7C15
            return Int(truncatingIfNeeded: ((head &* multiplier ^ tail) &* multiplier) &>> shift)
        }
    }

    /// One property. It holds no reference, so that reading it retains nothing.
    @usableFromInline
    struct Entry: Sendable {
        @usableFromInline let fingerprint: Fingerprint
        /// Where the rest of a long key starts in `middles`.
        @usableFromInline let middle: Int
        @usableFromInline let slot: Int
        @usableFromInline let access: _Access
        @usableFromInline let isDerived: Bool
        let attributeType: AttributeType?
    }

    private let entityName: String
    /// At most half full, so every search ends. An entry whose bucket is taken is in the next free one.
    @usableFromInline let buckets: [Entry?]
    /// The words between the head and the tail of each long key.
    @usableFromInline let middles: [UInt64]
    /// What reduces a hash to an index of `buckets`.
    @usableFromInline let shift: UInt64

    /// Without a schema, the table does not tell one class or `Codable` type from another.
    package convenience init(_ entity: ResolvedEntity, schema: _Schema?) {
        self.init(entityName: entity.name, properties: entity.properties, schema: schema)
    }

    package init(entityName: String, properties: [ResolvedProperty], schema: _Schema?) {
        let bits = Int.bitWidth - properties.count.leadingZeroBitCount + 1
        let shift = UInt64(64 - bits)
        var buckets = [Entry?](repeating: nil, count: 1 << bits)
        var middles: [UInt64] = []
        for property in properties {
            let count = property.name.utf8.count
            let middle = middles.count
            let fingerprint = property.name.withCString { key in
                for offset in stride(from: 8, to: count - 8, by: 8) {
                    middles.append(UnsafeRawPointer(key + offset).loadUnaligned(as: UInt64.self))
                }
                return Fingerprint(key, count: count)
            }
            var index = fingerprint.bucket(shift: shift)
            while buckets[index] != nil { index = (index + 1) % buckets.count }
            let attribute = property as? ResolvedAttribute
            buckets[index] = Entry(
                fingerprint: fingerprint, middle: middle, slot: property.slot,
                access: _Access(property, schema: schema), isDerived: attribute?.isDerived ?? false,
                attributeType: attribute?.type)
        }
        self.entityName = entityName
        self.buckets = buckets
        self.middles = middles
        self.shift = shift
    }

    /// Nil where the entity has no such key, or has it as something else than `access` expects.
    package func slot(for key: StaticString, _ access: _Access) -> Int? {
        guard let entry = entry(for: key), !(access.isWrite && entry.isDerived) else { return nil }
        return access.fits(entry.access, storedAs: entry.attributeType) ? entry.slot : nil
    }

    /// The usual case of `slot(for:_:)`, which must be asked where this gives nil.
    ///
    /// It calls nothing, so that its caller need not retain the table, which would cost more than the search.
    @inlinable @inline(__always)
    package func quickSlot(for key: StaticString, _ access: _Access) -> Int? {
        // Comparing the middle after the search, and not in it, leaves the search enough registers.
        guard key.hasPointerRepresentation,
            let entry = entry(for: key.utf8Start, count: key.utf8CodeUnitCount, comparingMiddle: false),
            !(access.isWrite && entry.isDerived), access.matches(entry.access),
            _fastPath(key.utf8CodeUnitCount <= 16) || hasMiddle(key.utf8Start, of: entry)
        else { return nil }
        return entry.slot
    }

    /// The error for a key that `slot(for:_:)` refused.
    package func mismatch(_ key: StaticString) -> ModelError {
        let cause = entry(for: key) == nil ? "is not in the schema" : "is of another type or kind in the schema"
        return ModelError(
            "\(entityName).\(key) \(cause), so the generated files are of different ages; regenerate them")
    }

    /// A literal of one character can be held as a scalar, with no bytes to point to. This takes those too.
    private func entry(for key: StaticString) -> Entry? {
        key.withUTF8Buffer { bytes in bytes.baseAddress.flatMap { entry(for: $0, count: bytes.count) } }
    }

    @inlinable @inline(__always)
    func entry(for key: UnsafeRawPointer, count: Int, comparingMiddle: Bool = true) -> Entry? {
        let wanted = Fingerprint(key, count: count)
        var index = wanted.bucket(shift: shift)
        while let entry = buckets[index] {
            let found = entry.fingerprint
            if found.head == wanted.head, found.tail == wanted.tail, found.count == count,
                !comparingMiddle || hasMiddle(key, of: entry)
            {
                return entry
            }
            index = (index + 1) & (buckets.count - 1)
        }
        return nil
    }

    /// The key must be of the entry's length.
    @inlinable @inline(__always)
    func hasMiddle(_ key: UnsafeRawPointer, of entry: Entry) -> Bool {
        var offset = 8
        var index = entry.middle
        while offset + 8 < entry.fingerprint.count {
            guard key.loadUnaligned(fromByteOffset: offset, as: UInt64.self) == middles[index] else { return false }
            offset += 8
            index += 1
        }
        return true
    }
}
