/// An object that could not be written, the unique key that stopped it, and the row that holds the same values.
typealias Collision = (object: ManagedObject, key: [ResolvedProperty], holder: Int64)

/// Hands a graph's changes to the store, in an order in which only true duplicates collide.
struct ChangeWriter {
    let graph: ObjectGraph
    let rows: RowWriter

    /// SQLite checks uniqueness row by row, so rows that give up a key go first. What collides then, would in any order.
    func write() throws -> [Collision] {
        let touched = graph.changes.touched
        for object in touched where object.record.isDeleted && object.isStored {
            try rows.delete(object.key, of: object.layout)
        }
        var blocked: [ManagedObject] = []
        for object in touched where object.isStored && !object.record.isDeleted && graph.changes.changesRow(of: object)
        {
            guard try !update(object, to: object.values) else { continue }
            // It may be half of a swap. NULL collides with nothing, and frees its old key for the other half.
            _ = try update(object, to: nil)
            blocked.append(object)
        }
        var found: [Collision] = []
        for object in blocked where try !update(object, to: object.values) { found += try rows.collisions(of: object) }
        for object in touched where object.isInserted {
            if try !rows.insert(object.key, of: object.layout, version: object.version, values: object.values) {
                found += try rows.collisions(of: object)
            }
        }
        for toMany in graph.toManys.edited { try rows.write(toMany.edits, of: toMany.owner, via: toMany.link) }
        return found
    }

    /// Returns false for a collision.
    private func update(_ object: ManagedObject, to values: SlotValues?) throws -> Bool {
        try rows.update(
            object.key, of: object.layout, version: object.version &+ 1, slots: object.originals.lazy.map { $0.slot },
            values: values)
    }
}
