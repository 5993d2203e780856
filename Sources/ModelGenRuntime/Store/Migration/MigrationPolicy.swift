/// Who hears of a migration. What the migration does is up to the model's versions alone.
public struct MigrationPolicy: Sendable {
    typealias Observer = @Sendable (MigrationProgress) throws -> Void

    private(set) var observers: [Observer] = []
    package var tracer: (any MigrationTracer)?

    /// Migrates, and tells no one.
    public static let inferred: MigrationPolicy = MigrationPolicy()

    /// Calls `observer` as a migration goes on, on its thread, and not at all if the store needs none.
    ///
    /// If `observer` throws, the store is left as it was.
    public func reportingProgress(_ observer: @escaping @Sendable (MigrationProgress) throws -> Void) -> MigrationPolicy
    {
        var policy = self
        policy.observers.append(observer)
        return policy
    }
}

/// Follows what a migration's steps read and write, so that a rehearsal can tell what must have stayed the same.
package protocol MigrationTracer: Sendable {
    func willTake(_ hop: MigrationHop)
    /// `name` is `Entity` or `Entity.property`, as the step's old version or its new one has it.
    func didRead(_ name: String, isOld: Bool)
    func willSave(_ context: ManagedObjectContext)
}
