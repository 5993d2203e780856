import ModelGenChanges

/// Brings a store from the model that it records to the app's, inside its caller's transaction.
///
/// It refuses what would lose data, has the tables, links and indexes changed as `MigrationPlan` says, runs the app's
/// steps, and only then judges required values and unique keys.
struct Migrator {
    private let plan: MigrationPlan
    private let model: PreparedModel
    private let identifier: String
    private let connection: Connection
    /// The steps that the store has not recorded, and has something for.
    private let steps: [MigrationPolicy.Step]
    /// The names whose values may be lost: by the policy, or because a step that runs replaces them.
    private let accepted: Set<String>

    init(from metadata: StoreMetadata, to model: PreparedModel, policy: MigrationPolicy, connection: Connection) throws
    {
        let unknown = metadata.steps.subtracting(policy.steps.map(\.name)).sorted()
        guard unknown.isEmpty else {
            let reason =
                "the store has had this step, which the policy lacks, so it belongs to a later release of the app"
            throw MigrationError(unknown.map { ($0, reason) })
        }
        guard let description = ModelJSON.read(Array(metadata.model.utf8), file: nil).model,
            let stored = try? ResolvedModel(description)
        else {
            throw StoreError(.corrupt, path: connection.location.path, detail: "its record of its model cannot be read")
        }
        let mapping = ModelMapping(
            from: stored, to: model.layout.model, swiftTypes: (metadata.swiftTypes, model.swiftTypes),
            isGoingBack: metadata.hasHad(model: model.recordedForm))
        plan = MigrationPlan(from: StoreLayout(stored), to: model.layout, mapping: mapping, policy: policy)
        self.model = model
        identifier = metadata.identifier
        self.connection = connection
        steps = policy.steps.filter { step in
            !metadata.steps.contains(step.name)
                && (step.replaced.isEmpty || step.replaced.contains { !mapping.subjects(ofStored: $0).isEmpty })
        }
        accepted = policy.allowedLosses.union(steps.flatMap(\.replaced).flatMap(mapping.subjects(ofStored:)))
    }

    var runsSteps: Bool { !steps.isEmpty }

    /// Whether the two models are stored alike and have the same rules, and no step is to run.
    var isIdle: Bool {
        steps.isEmpty && plan.mapping.changes.isEmpty && Set(plan.old.indexes) == Set(plan.new.indexes)
            && plan.old.definitions.map(\.sql) == plan.new.definitions.map(\.sql)
    }

    /// Throws for the changes that are refused whatever the store holds.
    func refuseLosses() throws {
        try refuse(
            plan.mapping.changes.filter { change in
                let isConverted =
                    change.isConvertible && !plan.policy.converters(of: change.subject, from: change.oldType).isEmpty
                return change.risk != .safe && !change.dependsOnData && !accepted.contains(change.subject)
                    && !isConverted
            })
    }

    func run() throws {
        try refuseLosses()
        let copies = plan.rebuiltTables.flatMap { plan.continuations(in: $0.root) }
        let progress = ProgressReporter(observers: plan.policy.observers, stageCount: copies.count + steps.count + 3)
        let indexes = IndexMigrator(wanted: plan.new.indexes, connection: connection)
        let links = LinkMigrator(plan: plan, accepted: accepted, connection: connection)
        let tables = TableMigrator(
            plan: plan, schema: model.schema, accepted: accepted, connection: connection, progress: progress)
        // Unique indexes stay for as long as nothing trips over one, since making them again takes every row.
        connection.onDuplicate = indexes.relax
        defer { connection.onDuplicate = nil }

        try progress.beginStage()
        try links.setAside()
        try tables.reshape(indexes: indexes)
        try progress.beginStage()
        try links.restore()
        try indexes.createPlain(withStandIns: runsSteps)
        for derived in model.derivations where plan.affects(derived) { try derived.update(keys: nil, in: connection) }
        let deferred = DeferredRules(model: plan.new.model)
        if runsSteps { try runSteps(deferring: deferred, progress: progress) }

        try progress.beginStage()
        try requireValues(deferred)
        connection.onDuplicate = nil
        try indexes.enforce()
        try progress.finish()
    }

    private func runSteps(deferring deferred: DeferredRules, progress: ProgressReporter) throws {
        // Until the migration commits, any other connection sees the store as it was, at no cost.
        let snapshot = try Connection(connection.location, mayCreate: false)
        defer { snapshot.close() }
        let replaced = Set(plan.policy.steps.flatMap(\.replaced))
        func reader(_ layout: StoreLayout, _ connection: Connection) -> OldRow.Reader {
            OldRow.Reader(
                layout: layout, connection: connection, store: identifier, mapping: plan.mapping, replaced: replaced)
        }
        let store = Store(
            model: model, identifier: identifier, connections: ConnectionPool(connection, isMigrating: true),
            deferredRules: deferred)
        try snapshot.transaction(isWriting: false) {
            for step in steps {
                try progress.beginStage(step: step.name)
                let context = ManagedObjectContext(store: store)
                try step.body(
                    MigrationStep(
                        context: context, before: reader(plan.old, snapshot), now: reader(plan.new, connection),
                        progress: progress))
                try context.save()
                try connection.requireTransaction()
            }
        }
    }

    /// Judges the values that the change of model calls for, and those that a step left out. What was missing before,
    /// as in an imported store, is not this migration's doing.
    private func requireValues(_ deferred: DeferredRules) throws {
        let allowed = plan.policy.allowedLosses
        try refuse(
            plan.mapping.changes.filter {
                try $0.dependsOnData && !allowed.contains($0.subject) && lacksValues($0.subject, fromKey: .min)
            })
        let lacking = try deferred.firstKeys.filter { try !allowed.contains($0) && lacksValues($0, fromKey: $1) }
        guard lacking.isEmpty else {
            throw MigrationError(
                lacking.keys.sorted().map { ($0, "is required, but the steps left an object without it") })
        }
    }

    private func refuse(_ changes: [ModelChange]) throws {
        guard !changes.isEmpty else { return }
        throw MigrationError(
            changes.map { change in
                let name = "\"\(change.subject)\""
                let convert =
                    change.isConvertible
                    ? "Give it values with .converting(\(name)) and a closure that takes its old type, or in a .step; or accept"
                    : "Deal with it in a .step, or accept"
                return (change.subject, "\(change.message). \(convert) that with .allowingLoss(of: [\(name)])")
            })
    }

    /// Whether a required property is nil in any row from a key on.
    private func lacksValues(_ subject: String, fromKey key: Int64) throws -> Bool {
        for entity in plan.new.entities {
            for property in entity.resolved.properties where property.owner === entity.resolved {
                guard property.qualifiedName == subject, !property.isOptional,
                    let column = entity.columnBySlot[property.slot]
                else { continue }
                let filter = "t0._id >= ? AND t0.\(column.name) IS NULL AND \(entity.membership(prefix: "t0.") ?? "1")"
                let query = "SELECT 1 FROM \(entity.table.name) t0 WHERE \(filter) LIMIT 1"
                return try connection.integer(query, [.integer(key)]) != nil
            }
        }
        return false
    }
}
