/// The derived attributes that a save must compute again, and for which objects.
struct DerivationUpdate {
    private let graph: ObjectGraph
    private var work: [(column: DerivedColumn, objects: [ManagedObject])] = []

    /// Walks each derivation's path backwards, from the objects whose inputs changed to those that derive from them.
    init(graph: ObjectGraph) throws {
        self.graph = graph
        for column in graph.model.derivations {
            var affected: Set<ManagedObject> = []
            let inputs: [ResolvedProperty] = column.derivation.inputs
            let owners: [EntityLayout] =
                [column.entity]
                + inputs.compactMap { ($0 as? ResolvedRelationship).map { graph.model.layout[$0.destination] } }
            for (input, owner) in zip(inputs, owners).reversed() {
                let link: Link? = owner.linkBySlot[input.slot]
                if let link {
                    // An inherited relationship also leads back to objects of other entities.
                    let sources: [ManagedObject] = try affected.flatMap {
                        try graph.relationships.members(of: $0, via: link.inverse)
                    }
                    affected = Set(sources.filter { $0.layout.resolved.isKind(of: owner.resolved) })
                }
                affected.formUnion(
                    changed(owner).filter { object in
                        !object.isStored || object.hasChangedValue(at: input.slot)
                            || link.flatMap { graph.toManys.edits(of: object, via: $0) } != nil
                    })
            }
            if column.derivation.operand == nil { affected = Set(changed(column.entity).filter(\.hasChanges)) }
            if !affected.isEmpty { work.append((column, affected.sorted { $0.key < $1.key })) }
        }
    }

    /// Runs after the rows are written. The objects take the results as saved values, not as changes, and their rows
    /// keep their versions: what follows from other data can conflict with no one.
    func apply(to rows: RowWriter, validator: inout Validator) throws {
        for (column, objects) in work {
            let slot = column.column.slot
            let duplicates = try rows.derive(column, keys: objects.map(\.key)) { key, value in
                guard let object = graph.registry[key] else { return }
                graph.changes.adoptDerived(value, at: slot, of: object)
                validator.check(slot: slot, of: object)
            }
            for object in duplicates.compactMap({ graph.registry[$0] }) {
                validator.reportDuplicate(of: column.derivation.attribute, in: object)
            }
        }
    }

    /// A save's change, with the derived attributes in it.
    func adding(to change: consuming ChangeSet) -> ChangeSet {
        for (column, objects) in work {
            for object in objects { change.update(object.key, of: object.layout, at: column.column.slot) }
        }
        return change
    }

    private func changed(_ entity: EntityLayout) -> [ManagedObject] {
        graph.changes.touched.filter { !$0.isDeleted && $0.layout.resolved.isKind(of: entity.resolved) }
    }
}
