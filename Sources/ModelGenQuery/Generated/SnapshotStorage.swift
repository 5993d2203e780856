/// For generated code: the values of a snapshot by slot, and which of them were changed since it was taken.
public struct _SnapshotStorage: _SlotReader, Sendable, Hashable {
    /// What few snapshots have, kept apart so that the others stay small.
    package struct Edits: Sendable {
        /// The value when the snapshot was taken, for each slot that has been set since.
        package var originals: [Int: Constant] = [:]
        /// To-ones that `values` cannot hold as the key of a row in this object's store.
        package var references: [Int: ManagedObjectID] = [:]
        /// By slot, why a transformable's latest value did not encode, which saving the snapshot throws.
        package var failures: [Int: any Error] = [:]
        /// By slot, why a transformable that has been set did not decode before, and must not be overwritten.
        package var objections: [Int: String] = [:]
    }

    package let id: ManagedObjectID
    /// A to-one is the integer key of a row in the same store, unless `edits.references` has it.
    @usableFromInline package var values: SlotValues
    @usableFromInline package let keys: SnapshotKeys
    package var edits: Edits?

    @inline(__always)
    package init(id: ManagedObjectID, values: SlotValues, keys: SnapshotKeys, references: [Int: ManagedObjectID]? = nil)
    {
        self.id = id
        self.values = values
        self.keys = keys
        self.edits = references.map { Edits(references: $0) }
    }

    /// The slots whose values differ from when the snapshot was taken, with what they hold now.
    package var changes: [(slot: Int, value: Constant)] {
        (edits?.originals ?? [:]).sorted { $0.key < $1.key }.compactMap { slot, original in
            constant(slot) == original ? nil : (slot, constant(slot))
        }
    }

    private func constant(_ slot: Int) -> Constant {
        edits?.references[slot].map(Constant.object) ?? .value(_value(slot))
    }

    /// The value in a slot.
    @inlinable public func _value(_ slot: Int) -> StoredValue { values[slot] }

    /// A to-one.
    public func _getID(_ slot: Int) -> ManagedObjectID? {
        if case .integer(let key) = _value(slot) { return ManagedObjectID(store: id.store, key: key) }
        return edits?.references[slot]
    }

    /// Sets an attribute.
    public mutating func _set(_ slot: Int, _ value: some AttributeValue) { write(value.storedValue, to: slot) }

    /// Sets an attribute with a `swiftType`.
    public mutating func _setRaw<Value: RawRepresentable>(_ slot: Int, _ value: Value?)
    where Value.RawValue: AttributeValue {
        _set(slot, value?.rawValue)
    }

    /// Sets a transformable.
    public mutating func _setCodable<Value: Encodable>(_ slot: Int, _ value: Value?) {
        var original = _value(slot)
        if case .value(let taken)? = edits?.originals[slot] { original = taken }
        do {
            write(try TransformableCoding.encode(value, replacing: original), to: slot)
            edits?.objections[slot] = TransformableCoding.objection(toOverwriting: original, as: Value.self)?.reason
        } catch {
            edits = edits ?? Edits()
            edits?.failures[slot] = error
        }
    }

    /// Sets a to-one.
    public mutating func _setID(_ slot: Int, _ target: ManagedObjectID?) {
        if let target, target.store == id.store, target.key != 0 { return write(.integer(target.key), to: slot) }
        write(.null, to: slot)
        edits?.references[slot] = target
    }

    private mutating func write(_ value: StoredValue, to slot: Int) {
        guard values.indices.contains(slot) else { return }
        var updated: Edits = edits ?? Edits()
        if updated.originals[slot] == nil { updated.originals[slot] = constant(slot) }
        updated.references[slot] = nil
        updated.failures[slot] = nil
        edits = updated
        values[slot] = value
    }

    /// Whether both are copies of one object with the same values, however they came by them.
    public static func == (lhs: Self, rhs: Self) -> Bool {
        lhs.id == rhs.id && lhs.values == rhs.values && lhs.edits?.references ?? [:] == rhs.edits?.references ?? [:]
    }

    /// Hashes the ID and the values.
    public func hash(into hasher: inout Hasher) {
        hasher.combine(id)
        hasher.combine(values)
    }
}
