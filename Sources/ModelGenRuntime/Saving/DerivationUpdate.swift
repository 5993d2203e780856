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
                    let sources: [ManagedObject] = try affected.flatMap { try graph.members(of: $0, via: link.inverse) }
                    affected = Set(sources.filter { $0.layout.resolved.isKind(of: owner.resolved) })
                }
                affected.formUnion(
                    changed(owner).filter { object in
                        !object.isStored || object.originals.contains { $0.slot == input.slot }
                            || link.flatMap { graph.edits(of: object, via: $0) } != nil
                    })
            }
            if column.derivation.operand == nil { affected = Set(changed(column.entity).filter(\.hasChanges)) }
            if !affected.isEmpty { work.append((column, affected.sorted { $0.key < $1.key })) }
        }
    }

    /// Runs after the rows are written. The objects take the results as saved values, not as changes, and their rows
    /// keep their versions: what follows from other data can conflict with no one.
    func apply(in connection: Connection, validator: inout Validator) throws {
        for (column, objects) in work {
            let slot: Int = column.column.slot
            func compute(_ objects: [ManagedObject]) throws -> Bool {
                do {
                    try column.update(keys: objects.map(\.key), in: connection) { key, value in
                        guard let object = graph.registry[key] else { return }
                        graph.willChange(object)
                        object.values[slot] = value
                    }
                    return true
                } catch let error as StoreError where error.code == .duplicate { return false }
            }
            if try !compute(objects) {
                // It is part of a unique key. With the old values out of the way, whatever still collides is a failure.
                let text: String =
                    "UPDATE main.\(column.entity.table.name) SET \(column.column.name) = NULL WHERE _id IN \(SQL.keyList)"
                try connection.run(SQL(text, keys: objects.map(\.key)))
                for object in objects where try !compute([object]) {
                    validator.reportDuplicate(of: column.derivation.attribute, in: object)
                }
                continue
            }
            for object in objects { validator.check(slot: slot, of: object) }
        }
    }

    private func changed(_ entity: EntityLayout) -> [ManagedObject] {
        graph.touched.filter { !$0.isDeleted && $0.layout.resolved.isKind(of: entity.resolved) }
    }
}
