/// What a step works with: the rows of the version that a store comes from, and those of the version that it goes to.
///
/// The store has the new version already, with every value that could be carried over. All that a step does is part of
/// the migration's one transaction, and neither it nor its rows are of use once it has returned. Each `forEach` visits
/// the oldest row first, holds one batch in memory, and leaves out the rows that its own body inserts.
public struct MigrationStep<From, To> {
    let session: StepSession
}

@available(*, unavailable, message: "A step stays on the thread that runs the migration.")
extension MigrationStep: Sendable {}

extension MigrationStep {
    /// Calls `body` with each row of an entity that both versions have, as it was and as it is.
    public func forEach<Shape: _RowShape>(
        _ type: MigrationRow<Shape>.Type, _ body: (Old<MigrationRow<Shape._Source>>, MigrationRow<Shape>) throws -> Void
    ) throws where Shape._Version == To, Shape._Source: _RowShape {
        try session.forEachObject(of: Shape._entityName) { object in
            guard let old = try session.oldRow(of: object).flatMap(Old<MigrationRow<Shape._Source>>.init),
                let row = MigrationRow<Shape>(object, in: session)
            else { return }
            try body(old, row)
        }
    }

    /// Calls `body` with each row that an entity of the old version had, also one that the new version lacks.
    public func forEach<Shape: _RowShape>(
        old type: MigrationRow<Shape>.Type, _ body: (Old<MigrationRow<Shape>>) throws -> Void
    ) throws where Shape._Version == From {
        try session.forEachOldRow(of: Shape._entityName) { try Old<MigrationRow<Shape>>($0).map(body) }
    }

    /// Calls `body` with each row that an entity of the new version has, also those that the step has inserted so far.
    public func forEach<Shape: _RowShape>(
        new type: MigrationRow<Shape>.Type, _ body: (MigrationRow<Shape>) throws -> Void
    ) throws where Shape._Version == To {
        try session.forEachObject(of: Shape._entityName) { try MigrationRow<Shape>($0, in: session).map(body) }
    }

    /// Inserts a row, with the new version's defaults.
    public func insert<Shape: _RowShape>(_ type: MigrationRow<Shape>.Type) -> MigrationRow<Shape>
    where Shape._Version == To {
        session.recordingFailure { MigrationRow<Shape>(try session.insert(Shape._entityName), in: session) }
            ?? MigrationRow(failedIn: session)
    }

    /// Deletes a row, by the new version's delete rules.
    public func delete<Shape: _RowShape>(_ row: MigrationRow<Shape>) where Shape._Version == To {
        row.object.map(session.context.delete)
    }

    /// The new row of an old one; nil if it is deleted, or is not of this entity.
    public func find<Shape: _RowShape, Row>(_ type: MigrationRow<Shape>.Type, for old: Old<Row>?) throws
        -> MigrationRow<Shape>?
    where Shape._Version == To {
        try old.flatMap { try session.object(for: $0.row) }.flatMap { MigrationRow<Shape>($0, in: session) }
    }

    /// The row that has this value in a unique key. Until the migration ends several may, and then it is the oldest.
    public func find<Shape: _RowShape, Value: AttributeValue>(
        _ type: MigrationRow<Shape>.Type, by property: KeyPath<Shape._Properties, _RowAttribute<Value>>, _ value: Value
    ) throws -> MigrationRow<Shape>? where Shape._Version == To {
        try find(type, by: [RowKey(property, value)])
    }

    /// The same for a key of several properties, or one with a to-one: `[RowKey(\.hall, hall), RowKey(\.number, 12)]`.
    public func find<Shape: _RowShape>(_ type: MigrationRow<Shape>.Type, by key: [RowKey<Shape>]) throws
        -> MigrationRow<Shape>?
    where Shape._Version == To {
        try session.find(Shape._entityName, by: key.map { part in ({ $0.properties[part.slot] }, part.value) })
            .flatMap { MigrationRow<Shape>($0, in: session) }
    }
}

/// The step of a model described in code. It has no row types, so it reaches entities and properties by name.
public typealias KeyedMigrationStep = MigrationStep<Never, Never>

extension MigrationStep where From == Never, To == Never {
    /// Calls `body` with each row of an entity that both versions have, as it was and as it is. The name is the new one.
    public func forEach(_ entityName: String, _ body: (OldRow, ManagedObject) throws -> Void) throws {
        try session.forEachObject(of: entityName) { object in
            try session.oldRow(of: object).map { try body($0, object) }
        }
    }

    /// Calls `body` with each row that an entity of the old version had, also one that the new version lacks.
    public func forEach(old entityName: String, _ body: (OldRow) throws -> Void) throws {
        try session.forEachOldRow(of: entityName, body)
    }

    /// Calls `body` with each object that an entity of the new version has, also those inserted so far.
    public func forEach(new entityName: String, _ body: (ManagedObject) throws -> Void) throws {
        try session.forEachObject(of: entityName, body)
    }

    /// Inserts an object, with the new version's defaults.
    public func insert(_ entityName: String) throws -> ManagedObject { try session.insert(entityName) }

    /// Deletes an object, by the new version's delete rules.
    public func delete(_ object: ManagedObject) { session.context.delete(object) }

    /// The object of an old row; nil if it is deleted, or its entity is gone.
    public func find(for old: OldRow?) throws -> ManagedObject? { try old.flatMap(session.object) }

    /// The oldest object that has these values in a unique key. Each is an attribute's value, or an object.
    public func find(_ entityName: String, by key: KeyValuePairs<String, Any>) throws -> ManagedObject? {
        let values: [Constant] = try key.map { name, value in
            if let object = value as? ManagedObject { return .object(object.objectID) }
            if let value = value as? any AttributeValue { return .value(value.storedValue) }
            throw ModelError("\(entityName).\(name) cannot hold this \(type(of: value))")
        }
        let parts = zip(key, values).map { part, value in
            (property: { (entity: ResolvedEntity) throws in try entity.requireProperty(named: part.key) }, value: value)
        }
        return try session.find(entityName, by: parts)
    }
}
