/// Finds the slot of the property that generated code names by a key, and checks that it is what the code expects.
///
/// Generated files can be older or newer than their schema, after a merge for example. Every accessor, of objects and of
/// snapshots, asks its entity's table where the value is, and reports `mismatch(_:)` if it gets no answer.
///
/// `Dictionary` would be many times slower than the read itself. This table knows each key only by a 64-bit hash, which
/// the optimizer works out for a literal while it compiles the accessor. Two names share one by a chance of 1 in 10^19.
///
/// The table never changes after `init`, so threads share it without a lock. It refers to nothing in the model, since a
/// snapshot can outlive that.
@usableFromInline
package final class KeyTable: Sendable {
    /// One property. It holds no reference, so that reading it retains nothing.
    @usableFromInline
    struct Entry: Sendable {
        @usableFromInline let hash: UInt64
        @usableFromInline let slot: Int
        @usableFromInline let access: _Access
        @usableFromInline let isDerived: Bool
        let attributeType: AttributeType?
    }

    private let entityName: String
    /// A power of two, and at most half full, so every search ends. An entry whose bucket is taken is in the next free
    /// one.
    @usableFromInline let buckets: [Entry?]

    /// Without a schema, the table does not tell one class or `Codable` type from another.
    package convenience init(_ entity: ResolvedEntity, schema: _Schema?) {
        self.init(entityName: entity.name, properties: entity.properties, schema: schema)
    }

    package init(entityName: String, properties: [ResolvedProperty], schema: _Schema?) {
        var buckets = [Entry?](repeating: nil, count: 2 << (Int.bitWidth - properties.count.leadingZeroBitCount))
        for property in properties {
            let hash = stableHash(of: property.name)
            var index = Int(truncatingIfNeeded: hash) & (buckets.count - 1)
            while buckets[index] != nil { index = (index + 1) % buckets.count }
            let attribute = property as? ResolvedAttribute
            buckets[index] = Entry(
                hash: hash, slot: property.slot, access: _Access(property, schema: schema),
                isDerived: attribute?.isDerived ?? false, attributeType: attribute?.type)
        }
        self.entityName = entityName
        self.buckets = buckets
    }

    /// Nil where the entity has no such key, or has it as something else than `access` expects.
    package func slot(for key: StaticString, _ access: _Access) -> Int? {
        guard let entry = entry(for: key.keyHash), !(access.isWrite && entry.isDerived) else { return nil }
        return access.fits(entry.access, storedAs: entry.attributeType) ? entry.slot : nil
    }

    /// The usual case of `slot(for:_:)`, which must be asked where this gives nil.
    ///
    /// It calls nothing, so that its caller need not retain the table, which would cost more than the search.
    @inlinable @inline(__always)
    package func quickSlot(forHash hash: UInt64, _ access: _Access) -> Int? {
        guard let entry = entry(for: hash), !(access.isWrite && entry.isDerived) else { return nil }
        return access.matches(entry.access) ? entry.slot : nil
    }

    /// The error for a key that `slot(for:_:)` refused.
    package func mismatch(_ key: StaticString) -> ModelError {
        let cause = entry(for: key.keyHash) == nil ? "is not in the schema" : "is of another type or kind in the schema"
        return ModelError(
            "\(entityName).\(key) \(cause), so the generated files are of different ages; regenerate them")
    }

    @inlinable @inline(__always)
    func entry(for hash: UInt64) -> Entry? {
        var index = Int(truncatingIfNeeded: hash)
        while let entry = buckets[index & (buckets.count - 1)] {
            if entry.hash == hash { return entry }
            index &+= 1
        }
        return nil
    }
}

extension StaticString {
    /// What `KeyTable` knows this key by.
    @inlinable @inline(__always)
    package var keyHash: UInt64 { withUTF8Buffer(stableHash(of:)) }
}
