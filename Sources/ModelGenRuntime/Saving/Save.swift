/// One save of a graph: hooks, then under the write lock conflicts, delete rules, validation and the writes.
///
/// Whatever it changes in memory on the way is undone if it fails.
struct Save {
    let graph: ObjectGraph
    let policy: MergePolicy

    func run() throws {
        try graph.throwLoadFailure()
        guard !graph.isSaving else { throw ModelError("save() was called from a hook of the save that is running") }
        guard
            graph.touched.contains(where: \.hasChanges) || graph.editedMembers.contains(where: { !$0.edits.isEmpty })
                || !graph.rejections.isEmpty
        else { return finish() }
        graph.isSaving = true
        defer { (graph.isSaving, graph.insistsOnFreshRows) = (false, false) }
        var merges: [Int64: Int64] = [:]
        try graph.undo.atomically {
            let failures: [ValidationError.Failure] = try callHooks()
            let connection: Connection = try graph.connection
            try connection.transaction {
                graph.insistsOnFreshRows = true
                try Reconciler(graph: graph, policy: policy).settleConflicts()
                merges = try write(to: connection, after: failures)
            }
        }
        if !merges.isEmpty { graph.store.recordMerges(merges) }
        finish()
    }

    /// The user's code runs before the lock is taken, so that a slow hook keeps no other writer waiting.
    private func callHooks() throws -> [ValidationError.Failure] {
        // A hook can touch more objects, or give changes to one that had none at its turn.
        var index: Int = 0
        var unchanged: [ManagedObject] = []
        while true {
            while index < graph.touched.count {
                let object: ManagedObject = graph.touched[index]
                index += 1
                if object.hasChanges { object.willSave() } else { unchanged.append(object) }
            }
            let late: [ManagedObject] = unchanged.filter(\.hasChanges)
            guard !late.isEmpty else { break }
            unchanged.removeAll(where: \.hasChanges)
            for object in late { object.willSave() }
        }
        var failures: [ValidationError.Failure] = []
        for object in graph.touched where !object.isDeleted && object.hasChanges {
            do {
                try object.validate()
            } catch {
                failures.append(ValidationError.Failure(object, nil, .custom, "\(error)", error: error))
            }
        }
        try graph.throwLoadFailure()
        return failures
    }

    /// Returns the keys of the objects that were folded into others, each with the key of that other.
    private func write(to connection: Connection, after hookFailures: [ValidationError.Failure]) throws -> [Int64:
        Int64]
    {
        var merges: [Int64: Int64] = [:]
        while true {
            var validator: Validator = Validator(graph: graph, failures: hookFailures)
            // All that reads relationships comes before the writes, so that nothing uncommitted is ever cached.
            try validator.checkObjects()
            let derivations: DerivationUpdate = try DerivationUpdate(graph: graph)
            if policy != .error { try connection.run("SAVEPOINT attempt") }
            var writer: RowWriter = RowWriter(graph: graph, connection: connection)
            let collisions: [Collision] = try writer.write()
            if policy != .error, !collisions.isEmpty {
                try connection.run("ROLLBACK TO attempt")
                let merged: [Int64: Int64] = try Reconciler(graph: graph, policy: policy).mergeDuplicates(collisions)
                merges.merge(merged) { _, new in new }
                // Each round leaves fewer objects, so this ends.
                if !merged.isEmpty { continue }
            }
            validator.report(collisions)
            if collisions.isEmpty { try derivations.apply(in: connection, validator: &validator) }
            guard validator.failures.isEmpty else { throw ValidationError(failures: validator.failures) }
            return merges
        }
    }

    private func finish() {
        for members in graph.editedMembers {
            // What was read before is still right once the edits are applied to it, and so is the view.
            if members.link.isTransient {
                members.stored = (members.keys(over: members.stored?.keys ?? []), 0)
            } else if let stored = members.stored, members.view != nil, stored.epoch == graph.epoch {
                members.stored = (members.keys(over: stored.keys), stored.epoch)
            } else {
                (members.stored, members.view) = (nil, nil)
            }
        }
        let epoch: Int = graph.epoch
        graph.forgetChanges { object in
            if object.isDeleted {
                object.state.remove(.stored)
            } else if !object.isStored {
                object.state.insert(.stored)
                object.epoch = epoch
            } else if graph.changesRow(of: object) {
                object.version &+= 1
            }
            if object.layout.hasTransients, !object.isDeleted, object.holdsTransientValues { graph.keep(object) }
            if !object.originals.isEmpty { object.originals = [] }
        }
    }
}

extension ObjectGraph {
    /// Whether saving a stored object gives its row a new version, so that it conflicts with another's edit.
    ///
    /// New members alone do not: two contexts can each add one. A new order does, since two orders cannot both hold.
    func changesRow(of object: ManagedObject) -> Bool {
        object.originals.contains { object.layout.hasColumn($0.slot) }
            || object.layout.links.contains {
                $0.isOrdered && !$0.isTransient && edits(of: object, via: $0)?.orderBase != nil
            }
    }
}

extension ManagedObject {
    fileprivate var holdsTransientValues: Bool {
        values.indices.contains { !layout.hasColumn($0) && values[$0] != layout.defaults[$0] }
    }
}
