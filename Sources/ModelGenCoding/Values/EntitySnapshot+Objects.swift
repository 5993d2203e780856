extension EntitySnapshot {
    /// Copies an object's attributes, and its to-ones as IDs. Unsaved changes are included.
    public init(_ object: _Entity) {
        let id = object._objectID
        var values: [StoredValue] = []
        var references: [Int: ManagedObjectID] = [:]
        var table: KeyTable?
        // These fail only for an object of no model, whose snapshot reads as empty.
        if let object = try? object.graphObject(), let plan = try? CodingPlan.plan(of: object) {
            let ownPlan = plan.plan(for: plan.schema.entity(for: _Entity.self) ?? plan.entity)
            table = ownPlan.keyTable
            for property in ownPlan.properties {
                var value: StoredValue = .null
                switch property {
                case .attribute(let attribute):
                    // A transient has its default, as in a snapshot that is fetched.
                    let held: StoredValue? =
                        attribute.isTransient
                        ? attribute.description.defaultValue : try? object.graphValue(of: attribute)
                    value = held ?? .null
                case .relationship(let link) where !link.isToMany && !link.isTransient:
                    guard let other = object.graphID(of: link) else { break }
                    let isInSameStore = other.store == id.store && other.key != 0
                    if isInSameStore { value = .integer(other.key) } else { references[link.slot] = other }
                default:
                    break
                }
                values.append(value)
            }
        }
        let keys = SnapshotKeys(table ?? KeyTable(entityName: "\(_Entity.self)", properties: [], schema: nil))
        self.init(
            _storage: _SnapshotStorage(
                id: id, values: SlotValues(values), keys: keys, references: references.isEmpty ? nil : references))
    }

    /// Writes to the object what has been changed since the snapshot was taken. The context still needs its `save()`.
    ///
    /// If it throws, the context is as it was.
    @_disfavoredOverload
    public func save(in context: some EntityContext) throws {
        var copy = self
        try copy.writeChanges(to: context.graph())
    }

    /// Writes to the object what has been changed since the snapshot was taken or last saved.
    ///
    /// The context still needs its `save()`. If it throws, the context is as it was.
    public mutating func save(in context: any EntityContext) throws {
        try writeChanges(to: context.graph())
    }

    private mutating func writeChanges(to graph: any GraphContext) throws {
        if let mismatch = _storage.keys.mismatch { throw mismatch }
        if let failure = _storage.edits?.encodingErrors.min(by: { $0.key < $1.key })?.value { throw failure }
        let missing: () -> EntityValueError = { .objectNotFound(type: "\(_Entity.self).Snapshot") }
        guard let object = try graph.findObject(with: objectID) else { throw missing() }
        let plan = try CodingPlan.plan(of: object)
        let storage = _storage
        try graph.undoingOnFailure { _ in
            for (slot, _) in storage.changes where slot < plan.properties.count {
                switch plan.properties[slot] {
                case .attribute(let attribute):
                    // Once the object's value has been cleared or converted, there is nothing to protect.
                    if let reason = storage.edits?.decodingFailures[slot],
                        try storage.edits?.originals[slot] == .value(object.graphValue(of: attribute))
                    {
                        throw EntityValueError.cannotStore(
                            property: attribute.name, type: "\(_Entity.self).Snapshot", reason: reason)
                    }
                    if !attribute.isDerived { try object.setGraphValue(storage.values[slot], of: attribute) }
                case .relationship(let link):
                    let other: (any GraphObject)? = try storage.targetID(at: slot).map { id in
                        if let found = try graph.findObject(with: id),
                            try found.graphEntity().entity.isKind(of: link.destination)
                        {
                            return found
                        }
                        let reason = "no \(link.destination.name) has the ID \(id)"
                        throw EntityValueError.cannotStore(
                            property: link.name, type: "\(_Entity.self).Snapshot", reason: reason)
                    }
                    object.setGraphMembers(other.map { [$0] } ?? [], of: link, adding: false)
                }
            }
        }
        _storage.edits?.originals = [:]
    }
}
