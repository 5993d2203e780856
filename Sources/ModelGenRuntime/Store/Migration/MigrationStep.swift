import ModelGenChanges

/// What the closure of `MigrationPolicy.step(_:replacing:_:)` works with: the store in today's model, and its old rows.
///
/// All that a step does is part of the migration's one transaction. Neither it nor its objects and rows are of use once
/// the closure has returned.
public struct MigrationStep {
    /// A context on the store, which has today's model already. It is saved after each batch and after the step.
    ///
    /// Its saves call neither `willSave()` nor `validate()`, which were written for the user's edits of finished
    /// objects. Required values and unique keys are judged after the last step.
    public let context: ManagedObjectContext

    let before: OldRow.Reader
    let now: OldRow.Reader
    let progress: ProgressReporter

    /// Few enough for rows with images in them.
    private static let batchSize: Int = 250

    /// Calls `body` with each object of an entity, and its row from before the migration.
    ///
    /// It holds a batch in memory, not the table. Objects that `body` inserts are not visited, nor those that it has
    /// deleted. For an object that was inserted earlier in the migration, the row is the object as it was last saved.
    public func forEach<Object: ManagedObject>(_ type: Object.Type, _ body: (OldRow, Object) throws -> Void) throws {
        try forEach(Object.all(), body)
    }

    /// Calls `body` with each object that the request finds, in its order, and its row from before the migration.
    public func forEach<Object: ManagedObject>(
        _ request: EntityRequest<Object>, _ body: (OldRow, Object) throws -> Void
    ) throws {
        try context.save()
        progress.expect(rows: try context.count(request))
        try context.forEachBatch(of: request, size: Self.batchSize) { batch in
            for object in batch where !object.isDeleted {
                let source = before.mapping.source(of: object.resolvedEntity)
                let old = try source.flatMap { try before.row(object.key, of: $0) }
                if let row = try old ?? now.row(object.key, of: object.resolvedEntity) { try body(row, object) }
                try progress.finishRow()
            }
            try context.save()
        }
    }

    /// Calls `body` with each row that an entity had before the migration, also one that today's model lacks.
    public func forEachRow(of entityName: String, _ body: (OldRow) throws -> Void) throws {
        guard let entity = try before.entity(named: entityName) else { return }
        progress.expect(rows: try before.count(of: entity))
        var keys = try before.keys(of: entity, after: .min, limit: Self.batchSize)
        while let last = keys.last {
            for key in keys {
                if let row = try before.row(key, of: entity) { try body(row) }
                try progress.finishRow()
            }
            try context.save()
            context.graph.releaseCaches()
            keys = try before.keys(of: entity, after: last, limit: Self.batchSize)
        }
    }
}

@available(*, unavailable, message: "A step stays on the thread that runs the migration.")
extension MigrationStep: Sendable {}
