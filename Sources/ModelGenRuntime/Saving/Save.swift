/// One save of a context, from its hooks to the commit.
///
/// The user's hooks run first, with no lock held. Under the write lock, `ConflictResolver` then meets what others have
/// saved, `Validator` judges the rules, `ChangeWriter` writes the rows and `DerivationUpdate` the derived attributes.
/// Either all of it is committed, or the store and the objects are as they were before.
struct Save {
    let graph: ObjectGraph
    let policy: MergePolicy

    func run() throws {
        try graph.errors.throwRecordedError(clearingIt: true)
        guard hasWork else { return graph.didSave() }
        try graph.store.willSave?(graph)
        let merges = try graph.undo.atomically {
            // The user's code runs before the lock is taken, so that a slow hook keeps no other writer waiting.
            let callsHooks = !graph.store.connections.isMigrating
            if callsHooks { callWillSave() }
            let failures = callsHooks ? callValidate(of: graph.changes.touched) : []
            try graph.errors.throwRecordedError(clearingIt: true)
            var written: Written?
            func change() -> ChangeSet? { written?.derivations.adding(to: ChangeSet(unsavedIn: graph)) }
            try graph.session.write(announcing: change) { written = try write(to: $0, after: failures) }
            return written?.merges ?? [:]
        }
        if !merges.isEmpty { graph.store.recordMerges(merges) }
        graph.didSave()
    }

    /// Does all that `run()` does but for `willSave()` and the commit, and undoes it. Unique keys and derived values
    /// are judged by the store, so only writing them tells what a save would refuse.
    func dryRun() throws {
        struct Passed: Error {}
        try graph.errors.throwRecordedError(clearingIt: false)
        guard hasWork else { return }
        do {
            try graph.undo.atomically {
                let failures = callValidate(of: graph.changes.touched)
                try graph.errors.throwRecordedError(clearingIt: false)
                try graph.session.write { rows in
                    try graph.deletions.withoutHooks { _ = try write(to: rows, after: failures) }
                    throw Passed()
                }
            }
        } catch is Passed {}
    }

    private var hasWork: Bool {
        graph.changes.touched.contains(where: \.hasChanges) || graph.toManys.hasEdits || graph.errors.hasRejections
    }

    private func callWillSave() {
        // A hook can touch more objects, or give changes to one that had none at its turn.
        var index = 0
        var unchanged: [ManagedObject] = []
        while true {
            while index < graph.changes.touched.count {
                let object = graph.changes.touched[index]
                index += 1
                if object.hasChanges { object.willSave() } else { unchanged.append(object) }
            }
            let late: [ManagedObject] = unchanged.filter(\.hasChanges)
            guard !late.isEmpty else { break }
            unchanged.removeAll(where: \.hasChanges)
            for object in late { object.willSave() }
        }
    }

    private func callValidate(of objects: [ManagedObject]) -> [ValidationError.Failure] {
        var failures: [ValidationError.Failure] = []
        for object in objects where !object.record.isDeleted && object.hasChanges {
            do {
                try object.validate()
            } catch {
                failures.append(ValidationError.Failure(object, nil, .custom, "\(error)", error: error))
            }
        }
        return failures
    }

    /// The keys of the objects that were folded into others, each with the key of that other, and what was derived.
    private typealias Written = (merges: [Int64: Int64], derivations: DerivationUpdate)

    private func write(to rows: RowWriter, after hookFailures: [ValidationError.Failure]) throws -> Written {
        let spared = try ConflictResolver(graph: graph, policy: policy).resolveConflicts()
        let hookFailures = hookFailures + callValidate(of: spared)
        var merges: [Int64: Int64] = [:]
        while true {
            var validator = Validator(graph: graph, failures: hookFailures)
            // All that reads relationships comes before the writes, so that nothing uncommitted is ever cached.
            try validator.checkObjects()
            let derivations = try DerivationUpdate(graph: graph, affectedKeys: keysToDerive)
            if policy != .error { try rows.setSavepoint() }
            let collisions = try ChangeWriter(graph: graph, rows: rows).write()
            if policy != .error, !collisions.isEmpty {
                try rows.rollBackToSavepoint()
                let merged: [Int64: Int64] = try ConflictResolver(graph: graph, policy: policy).mergeDuplicates(
                    collisions)
                merges.merge(merged) { _, new in new }
                // Each round leaves fewer objects, so this ends.
                if !merged.isEmpty { continue }
            }
            validator.report(collisions)
            if collisions.isEmpty { try derivations.apply(to: rows, validator: &validator) }
            try validator.throwFailures()
            return (merges, derivations)
        }
    }

    /// Walks a derivation's path backwards, from the objects whose inputs have unsaved changes to those that derive from
    /// them. Returns the keys of the latter.
    private func keysToDerive(_ column: DerivedColumn) throws -> [Int64] {
        func touched(_ entity: EntityLayout) -> [ManagedObject] {
            graph.changes.touched.filter { !$0.isDeleted && $0.layout.resolved.isKind(of: entity.resolved) }
        }
        // `now()` has no inputs, and follows every change.
        var affected = Set(column.path.isEmpty ? touched(column.entity).filter(\.hasChanges) : [])
        for (slot, owner, link) in column.path.reversed() {
            if let link {
                // An inherited relationship also leads back to objects of other entities.
                let sources = try affected.flatMap { try graph.relationships.members(of: $0, via: link.inverse) }
                affected = Set(sources.filter { $0.layout.resolved.isKind(of: owner.resolved) })
            }
            affected.formUnion(touched(owner).filter { !$0.isStored || graph.changes.hasChanges($0, at: slot) })
        }
        return affected.map(\.key).sorted()
    }
}
