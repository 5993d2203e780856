/// What generated properties call. A slot that the entity does not have, or a value of the wrong kind, means that the
/// generated files are of different ages; reads then give empty values rather than trap.
extension ManagedObject: _SlotReader {
    /// For generated code.
    @inlinable public final func _value(_ slot: Int) -> StoredValue {
        noteRead(slot)
        return record.values[slot]
    }

    /// For generated code.
    @inlinable public final func _set(_ slot: Int, _ value: some AttributeValue) {
        setStoredValue(value.storedValue, at: slot)
    }

    /// For generated code.
    @inlinable public final func _setRaw<Value: RawRepresentable>(_ slot: Int, _ value: Value?)
    where Value.RawValue: AttributeValue {
        _set(slot, value?.rawValue)
    }

    /// For generated code.
    public final func _setCodable<Value: Encodable>(_ slot: Int, _ value: Value?) {
        let saved = savedValue(at: slot)
        if !hasChangedValue(at: slot),
            let objection = TransformableCoding.objection(toOverwriting: saved, as: Value.self)
        {
            return graph.reject(self, slot: slot, .type, objection.reason, error: objection.error)
        }
        do {
            setStoredValue(try TransformableCoding.encode(value, replacing: saved), at: slot)
        } catch {
            graph.reject(self, slot: slot, .type, "could not be encoded: \(error)", error: error)
        }
    }

    @usableFromInline package final func setStoredValue(_ value: StoredValue, at slot: Int) {
        graph.errors.clearRejection(of: self, slot: slot)
        graph.changes.set(value, at: slot, of: self)
    }

    /// For generated code.
    public final func _getTransient<Value>(_ slot: Int) -> Value? {
        noteRead(slot)
        return attachments?[slot].flatMap { $0 as? Value }
    }

    /// For generated code.
    public final func _setTransient<Value>(_ slot: Int, _ value: Value?) {
        graph.changes.setAttachment(value.map { $0 }, at: slot, of: self)
        graph.retained.keep(self)
    }

    /// For generated code.
    public final func _getObject<Target: ManagedObject>(_ slot: Int) -> Target? {
        guard let link = link(slot), case .integer(let key) = _value(slot) else { return nil }
        // A `deinit` that loaded objects would set off theirs, perhaps without end.
        guard graph.registry[key]?.isPinned == true || !isDeinitializing,
            let target = graph.errors.recordingError({ try graph.loader.object(key, of: link.destination) }) ?? nil,
            !target.isDeleted
        else { return nil }
        graph.retained.pin(target)
        return target as? Target
    }

    /// For generated code.
    public final func _setObject(_ slot: Int, _ target: ManagedObject?) {
        edit(slot, adding: target.map { [$0] } ?? []) { try graph.relationships.setTarget(target, of: self, via: $0) }
    }

    /// For generated code.
    public final func _getSet<Member: ManagedObject>(_ slot: Int) -> Set<Member> {
        view(slot, as: SetView<Member>.self)?.members ?? []
    }

    /// For generated code.
    public final func _getArray<Member: ManagedObject>(_ slot: Int) -> [Member] {
        view(slot, as: ArrayView<Member>.self)?.members ?? []
    }

    /// For generated code.
    public final func _setMembers<Member: ManagedObject>(_ slot: Int, _ members: some Sequence<Member>) {
        let members: [ManagedObject] = Array(members)
        guard !graph.errors.takeFailedRead(of: PropertyKey(object: key, slot: slot)) else {
            return graph.reject(
                self, slot: slot, .link, "was assigned after reading it had failed; read and assign it again")
        }
        edit(slot, adding: members) { try graph.relationships.setMembers(members, of: self, via: $0) }
    }

    /// For generated code.
    public final func _add<Member: ManagedObject>(_ slot: Int, _ members: some Sequence<Member>) {
        let members: [ManagedObject] = Array(members)
        edit(slot, adding: members) { link in
            for member in members { try graph.relationships.connect(self, to: member, via: link) }
        }
    }

    /// For generated code.
    public final func _remove<Member: ManagedObject>(_ slot: Int, _ members: some Sequence<Member>) {
        edit(slot, adding: []) { link in
            for member in members where member.graph === graph {
                try graph.relationships.disconnect(self, from: member.key, via: link)
            }
        }
    }

    /// For generated code.
    public final func _insert<Member: ManagedObject>(_ slot: Int, _ members: some Sequence<Member>, at index: Int) {
        splice(slot, at: index, removing: 0, inserting: Array(members))
    }

    /// For generated code.
    public final func _remove(_ slot: Int, at index: Int) { splice(slot, at: index, removing: 1, inserting: []) }

    /// For generated code.
    public final func _replace(_ slot: Int, at index: Int, with member: ManagedObject) {
        splice(slot, at: index, removing: 1, inserting: [member])
    }

    /// For generated code: a fetched property.
    public final func _fetched<Result: ManagedObject>(_ request: EntityRequest<Result>) -> [Result] {
        isDeinitializing ? [] : graph.errors.recordingError { try graph.fetcher.fetch(request) } ?? []
    }

    final func link(_ slot: Int) -> Link? { values.indices.contains(slot) ? layout.linkBySlot[slot] : nil }

    private func view<View: MemberView>(_ slot: Int, as type: View.Type) -> View? {
        guard let link = link(slot) else { return nil }
        noteRead(slot)
        if let view: View = graph.toManys.cachedView(of: self, via: link) { return view }
        guard !isDeinitializing else { return nil }
        return graph.errors.recordingRead(of: PropertyKey(object: key, slot: slot)) {
            try graph.toManys.makeView(of: self, via: link) { try graph.loader.objects($0, of: link.destination) }
        }
    }

    private func splice(_ slot: Int, at index: Int, removing count: Int, inserting new: [ManagedObject]) {
        edit(slot, adding: new) { link in
            let total = try graph.relationships.orderedView(of: self, via: link).count
            guard index >= 0, index <= total - count else {
                return graph.reject(self, slot: slot, .link, "index \(index) is out of range for \(total) members")
            }
            try graph.relationships.replace(index..<index + count, with: new, of: self, via: link)
        }
    }

    /// A setter cannot throw, so what it refuses fails the next save, unless the property is set again first.
    private func edit(_ slot: Int, adding members: [ManagedObject], _ change: (Link) throws -> Void) {
        guard let link = link(slot), !isDeleted, !isDeinitializing else { return }
        for member in members {
            if let reason = graph.relationships.rejectionReason(for: member, in: link) {
                return graph.reject(self, slot: slot, .link, reason)
            }
        }
        graph.errors.clearRejection(of: self, slot: slot)
        graph.errors.recordingError { try change(link) }
    }
}
