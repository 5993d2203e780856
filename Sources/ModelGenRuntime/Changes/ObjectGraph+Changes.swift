/// The few primitives that every change goes through. Each can be undone, which is how a failed save or a failed import
/// leaves the context as it was, and each tells the pending tables.
extension ObjectGraph {
    func entity(ofInserted type: ManagedObject.Type) -> EntityLayout {
        do { return try model.entity(for: type) } catch { preconditionFailure(error.description) }
    }

    func setup(inserting entity: EntityLayout) -> _ObjectSetup {
        _ObjectSetup(
            graph: self, layout: entity, key: store.newKey { try connection }, values: entity.defaults, version: 1,
            epoch: 0, state: [])
    }

    func didInsert(_ object: ManagedObject) {
        touch(object)
        if undo.isRecording {
            // It goes as a whole, so its later changes in this scope need no undoing.
            object.undoScope = undo.scope
            undo.record { self.discard(object) }
        }
        object.awakeFromInsert()
    }

    /// Makes an object that was never saved count as deleted.
    func discard(_ object: ManagedObject) {
        object.state.insert(.deleted)
        for slot in object.layout.links.compactMap(\.toOneSlot) { object.values[slot] = .null }
        touch(object)
    }

    /// Records an object's state before its first change in an undo scope.
    @inline(__always)
    func willChange(_ object: ManagedObject) {
        if undo.isRecording, object.undoScope != undo.scope { record(object) }
    }

    private func record(_ object: ManagedObject) {
        object.undoScope = undo.scope
        let lasting: ManagedObject.State = [.stored, .deleted]
        let (values, originals): (SlotValues, [(slot: Int, value: StoredValue)]) = (object.values, object.originals)
        let (version, epoch, state): (Int64, Int, ManagedObject.State) = (object.version, object.epoch, object.state)
        undo.record {
            (object.values, object.originals, object.version, object.epoch) = (values, originals, version, epoch)
            object.state = object.state.subtracting(lasting).union(state.intersection(lasting))
            if object.state.contains(.touched) { self.touch(object) }
        }
    }

    @inline(__always)
    func set(_ value: StoredValue, at slot: Int, of object: ManagedObject) {
        if object.isStored { return update(value, at: slot, of: object) }
        willChange(object)
        object.values[slot] = value
        touch(object)
    }

    private func update(_ value: StoredValue, at slot: Int, of object: ManagedObject) {
        let old: StoredValue = object.values[slot]
        guard old != value, object.values.indices.contains(slot) else { return }
        willChange(object)
        object.values[slot] = value
        touch(object)
        if let index = object.originals.firstIndex(where: { $0.slot == slot }) {
            if object.originals[index].value == value { object.originals.remove(at: index) }
        } else {
            // Edits mostly change one property or nearly all.
            if object.originals.count == 1 { object.originals.reserveCapacity(min(16, object.values.count)) }
            object.originals.append((slot, old))
        }
    }

    func setState(of object: ManagedObject, isStored: Bool, isDeleted: Bool) {
        willChange(object)
        object.state.subtract([.stored, .deleted])
        if isStored { object.state.insert(.stored) }
        if isDeleted { object.state.insert(.deleted) }
        touch(object)
    }

    /// The caller keeps the view of the members right.
    func setEdit(_ edit: Members.Edit?, for key: Int64, in members: Members) {
        let old: Members.Edit? = members.edits[key]
        members.edits[key] = edit
        guard isAttached else { return }
        if undo.isRecording {
            undo.record {
                self.setEdit(old, for: key, in: members)
                members.view = nil
            }
        }
        if !members.isListed {
            members.isListed = true
            editedMembers.append(members)
        }
        pending?.note(key, in: members)
    }

    /// Takes what the store holds now as the object's saved state. The slots in `keeping` stay changed.
    func adopt(_ row: Row, into object: ManagedObject, keeping: (Int) -> Bool = { _ in false }) {
        willChange(object)
        realigningEdits(of: object) {
            object.originals.removeAll { object.layout.hasColumn($0.slot) }
            for column in object.layout.columns {
                let stored: StoredValue = row.values[column.slot]
                if keeping(column.slot), object.values[column.slot] != stored {
                    object.originals.append((column.slot, stored))
                } else {
                    object.values[column.slot] = stored
                }
            }
        }
        (object.version, object.epoch) = (row.version, row.epoch)
        if object.state.contains(.touched) { touch(object) }
    }

    func reject(
        _ object: ManagedObject, slot: Int, _ rule: ValidationError.Rule, _ reason: String, error: (any Error)? = nil
    ) {
        guard object.values.indices.contains(slot) else { return }
        let name: String = object.layout.resolved.properties[slot].name
        setRejection(
            ValidationError.Failure(object, name, rule, reason, error: error),
            for: PropertyKey(object: object.key, slot: slot))
        touch(object)
    }

    @inline(__always)
    func forgive(_ object: ManagedObject, slot: Int) {
        if !rejections.isEmpty { setRejection(nil, for: PropertyKey(object: object.key, slot: slot)) }
    }

    private func setRejection(_ failure: ValidationError.Failure?, for key: PropertyKey) {
        let old: ValidationError.Failure? = rejections[key]
        undo.record { self.rejections[key] = old }
        rejections[key] = failure
    }

    @inline(__always)
    func touch(_ object: ManagedObject) {
        guard !object.state.contains([.touched, .unflushed]), isAttached else { return }
        if !object.state.contains(.touched) { touched.append(object) }
        pending?.note(object)
        object.state.formUnion([.touched, .unflushed])
    }

    /// Starts afresh after a save or a rollback, once each touched object has been handed to `settle`.
    func forgetChanges(settle: (ManagedObject) -> Void) {
        for object in touched {
            settle(object)
            if object.isDeleted { forget(object) }
            object.state.subtract([.touched, .unflushed])
        }
        for members in editedMembers {
            (members.edits, members.isListed, members.orderBase) = ([:], false, nil)
            if members.view == nil, !members.link.isTransient {
                self.members[Members.Key(owner: members.owner, link: members.link.id)] = nil
            }
        }
        (touched, editedMembers, rejections, deletionEpoch) = ([], [], [:], nil)
        undo.forget()
        pending = nil
    }
}
