/// What generated properties call since contract 2. Each finds the slot of its key and calls the accessor for that.
/// A key that does not match the schema reads as empty, writes nothing, and fails the context's saves.
extension ManagedObject: _KeyReader {
    /// For generated code.
    @inlinable @inline(__always)
    public final func _slot(_ key: StaticString, _ access: _Access) -> Int? {
        quickSlot(forHash: key.keyHash, access) ?? slotOrMismatch(key, access)
    }

    @usableFromInline @_effects(releasenone)
    final func quickSlot(forHash hash: UInt64, _ access: _Access) -> Int? {
        layout.keys.quickSlot(forHash: hash, access)
    }

    @usableFromInline @inline(never) @_effects(releasenone)
    final func slotOrMismatch(_ key: StaticString, _ access: _Access) -> Int? {
        if let slot = layout.keys.slot(for: key, access) { return slot }
        graph.errors.recordKeyMismatch(layout.keys.mismatch(key))
        return nil
    }

    /// For generated code.
    @inlinable @inline(__always) public final func _set<Value: AttributeValue>(_ key: StaticString, _ value: Value) {
        if let slot = _slot(key, Value._access.writing) { _set(slot, value) }
    }

    /// For generated code.
    @inlinable public final func _setRaw<Value: RawRepresentable>(_ key: StaticString, _ value: Value?)
    where Value.RawValue: AttributeValue {
        if let slot = _slot(key, Value.RawValue._access.ofAnyWidth.writing) { _setRaw(slot, value) }
    }

    /// For generated code.
    public final func _setCodable<Value: Encodable>(_ key: StaticString, _ value: Value?) {
        if let slot = _slot(key, _Access(.codable, of: Value.self).writing) { _setCodable(slot, value) }
    }

    /// For generated code.
    public final func _getTransient<Value>(_ key: StaticString) -> Value? {
        guard let slot = _slot(key, _Access(.opaque)) else { return nil }
        return _getTransient(slot) as Value?
    }

    /// For generated code.
    public final func _setTransient<Value>(_ key: StaticString, _ value: Value?) {
        if let slot = _slot(key, _Access(.opaque)) { _setTransient(slot, value) }
    }

    /// For generated code.
    public final func _getObject<Target: ManagedObject>(_ key: StaticString) -> Target? {
        guard let slot = _slot(key, _Access(.toOne, of: Target.self)) else { return nil }
        return _getObject(slot)
    }

    /// For generated code.
    public final func _setObject<Target: ManagedObject>(_ key: StaticString, _ target: Target?) {
        if let slot = _slot(key, _Access(.toOne, of: Target.self)) { _setObject(slot, target) }
    }

    /// For generated code.
    public final func _getSet<Member: ManagedObject>(_ key: StaticString) -> Set<Member> {
        guard let slot = _slot(key, _Access(.unordered, of: Member.self)) else { return [] }
        return _getSet(slot)
    }

    /// For generated code.
    public final func _getArray<Member: ManagedObject>(_ key: StaticString) -> [Member] {
        guard let slot = _slot(key, _Access(.ordered, of: Member.self)) else { return [] }
        return _getArray(slot)
    }

    /// For generated code: a set for a to-many that is not ordered, and an array for one that is.
    public final func _setMembers<Member: ManagedObject>(_ key: StaticString, _ members: some Sequence<Member>) {
        let kind: _Access.Kinds = type(of: members) == Set<Member>.self ? .unordered : .ordered
        if let slot = _slot(key, _Access(kind, of: Member.self)) { _setMembers(slot, members) }
    }

    /// For generated code.
    public final func _add<Member: ManagedObject>(_ key: StaticString, _ members: some Sequence<Member>) {
        if let slot = _slot(key, _Access(.toMany, of: Member.self)) { _add(slot, members) }
    }

    /// For generated code.
    public final func _remove<Member: ManagedObject>(_ key: StaticString, _ members: some Sequence<Member>) {
        if let slot = _slot(key, _Access(.toMany, of: Member.self)) { _remove(slot, members) }
    }

    /// For generated code.
    public final func _insert<Member: ManagedObject>(
        _ key: StaticString, _ members: some Sequence<Member>, at index: Int
    ) {
        if let slot = _slot(key, _Access(.ordered, of: Member.self)) { _insert(slot, members, at: index) }
    }

    /// For generated code.
    public final func _remove(_ key: StaticString, at index: Int) {
        if let slot = _slot(key, _Access(.ordered)) { _remove(slot, at: index) }
    }

    /// For generated code.
    public final func _replace<Member: ManagedObject>(_ key: StaticString, at index: Int, with member: Member) {
        if let slot = _slot(key, _Access(.ordered, of: Member.self)) { _replace(slot, at: index, with: member) }
    }
}
