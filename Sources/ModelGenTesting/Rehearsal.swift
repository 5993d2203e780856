import ModelGenChanges
@_spi(Generated) import ModelGenRuntime

/// One run of `rehearseMigrations`.
///
/// Each version's store goes the whole way in one migration, since a later step may let in what an earlier version
/// refuses. `MigrationTrace` notes what the steps did, and `StoreContent` works out from that what must have stayed.
struct Rehearsal {
    let model: ManagedObjectModel
    let seed: UInt64
    let samples: [String: [StoredValue]]
    /// Is given each migrated store before it is compared. The tests plant faults with it.
    var didMigrate: (ManagedObjectContext) throws -> Void = { _ in }

    func run() throws {
        let history = try model.prepared.get().history
        guard !history.versions.isEmpty else {
            throw ModelError("the model has no versions to rehearse; freeze its first with 'modelgen lock'")
        }
        let folder = FileManager.default.temporaryDirectory.appendingPathComponent("modelgen-rehearsal-\(UUID())")
        defer { try? FileManager.default.removeItem(at: folder) }
        var hops: [MigrationTrace.Hop] = []
        for (number, stored) in zip(1..., try history.models()) {
            let url = folder.appendingPathComponent("\(number).store")
            let old = ManagedObjectModel(_lastOf: history.versions[..<number])
            let content = try fill(url, of: old, number: number, swiftTypes: stored.swiftTypes)
            hops += try migrate(url, of: number, holding: content)
        }
        try requireReads(in: hops)
    }

    private func fill(_ url: URL, of old: ManagedObjectModel, number: Int, swiftTypes: [String: String]) throws
        -> StoreContent
    {
        let container = try PersistentContainer(model: old, url: url)
        let resolved = try old.schema.model.get()
        func save(leavingEmpty: Bool) throws {
            let values = SampleValues(
                model: resolved, version: number, swiftTypes: swiftTypes, given: samples, seed: seed,
                includesNil: leavingEmpty)
            var filler = SampleObjects(values: values, context: container.newContext())
            try filler.fill()
            try filler.context.save()
        }
        do {
            // A required attribute may be derived from optional ones, which then cannot be left empty.
            do { try save(leavingEmpty: true) } catch is ValidationError { try save(leavingEmpty: false) }
        } catch let error as ValidationError {
            let subject = error.failures.first.map { $0.entity + ($0.property.map { "." + $0 } ?? "") }
            throw RehearsalError(
                version: number, subject: subject, "no valid data could be made up; give samples. \(error)")
        }
        let content = try StoreContent(of: resolved, in: container.newContext())
        try container.close()
        return content
    }

    private func migrate(_ url: URL, of number: Int, holding content: StoreContent) throws -> [MigrationTrace.Hop] {
        let trace = MigrationTrace()
        var policy = MigrationPolicy.inferred
        policy.tracer = trace
        let container: PersistentContainer
        do {
            container = try PersistentContainer(model: model, url: url, migration: policy)
        } catch let error as MigrationError {
            throw RehearsalError(version: number, subject: error.subjects.first, "its store is refused. \(error)")
        } catch {
            guard !(error is StoreError), let hop = trace.hops.last, let step = hop.plan.step else { throw error }
            throw RehearsalError(
                version: hop.plan.version ?? number, subject: hop.lastRead ?? step.replaced.first,
                "the step '\(step.code.name)' failed on a store of version \(number): \(error)")
        }
        try didMigrate(container.newContext())
        let found = try StoreContent(of: model.schema.model.get(), in: container.newContext())
        try container.close()
        if let (subject, reason) = trace.hops.reduce(content, { $0.expected(after: $1) }).firstDifference(from: found) {
            throw RehearsalError(
                version: number, subject: subject, "migrating its store \(reason), and no step did that")
        }
        return trace.hops
    }

    /// What a step reads depends on the data, so it is enough that it has read a name in any of the stores.
    private func requireReads(in hops: [MigrationTrace.Hop]) throws {
        for (version, runs) in Dictionary(grouping: hops, by: { $0.plan.version ?? 0 }).sorted(by: { $0.key < $1.key })
        {
            guard let step = runs.first?.plan.step,
                let name = step.replaced.first(where: { name in !runs.contains { $0.hasDealt(with: name) } })
            else { continue }
            throw RehearsalError(
                version: version, subject: name,
                "the step '\(step.code.name)' replaces it, but never read it. If it is read only for certain values, "
                    + "give those as samples")
        }
    }
}
