/// A row as it was read from the store.
struct Row {
    var values: SlotValues
    var version: Int64
    var epoch: Int
}

extension Row {
    /// The current row of a query that selects the entity's `selectList`.
    fileprivate init(_ row: Statement, of entity: EntityLayout, epoch: Int) {
        self.init(values: entity.values(of: row), version: row[1].integer, epoch: epoch)
    }
}

/// Turns keys and rows into objects, of which there is one for each row.
extension ObjectGraph {
    /// The objects of a query that selects the entity's `selectList`.
    ///
    /// With `refreshing`, objects that are already here and unchanged take the row's values. A lazy load must not do
    /// that: a value that the program has just read would change without the conflict that its save deserves.
    func objects(_ sql: SQL, of queried: EntityLayout, refreshing: Bool, _ receive: (ManagedObject) -> Void) throws {
        let connection: Connection = try connection
        let type: ManagedObject.Type = model.classes[queried.resolved.index]
        try connection.run(sql) { row in
            let key: Int64 = row[0].integer
            if let object = registry[key] {
                if refreshing, object.epoch != connection.epoch, !overridesRow(object) {
                    adopt(Row(row, of: object.layout, epoch: connection.epoch), into: object)
                }
                return receive(object)
            }
            guard queried.hasSubentities else {
                return receive(make(type, of: queried, key: key, from: row, epoch: connection.epoch))
            }
            guard let entity = model.layout.model.entity(named: row[2].text), entity.isKind(of: queried.resolved) else {
                throw StoreError(
                    .corrupt, path: connection.location.path, detail: "row \(key) names no entity of \(queried.name)")
            }
            receive(
                make(
                    model.classes[entity.index], of: model.layout[entity], key: key, from: row, epoch: connection.epoch)
            )
        }
    }

    @inline(__always)
    private func make(_ type: ManagedObject.Type, of entity: EntityLayout, key: Int64, from row: Statement, epoch: Int)
        -> ManagedObject
    {
        type.init(
            _setup: _ObjectSetup(
                graph: self, layout: entity, key: key, values: entity.values(of: row), version: row[1].integer,
                epoch: epoch, state: .stored))
    }

    /// The object with this key, even a deleted one; nil where the store has none.
    func object(_ key: Int64, of entity: EntityLayout) throws -> ManagedObject? {
        var found: ManagedObject? = registry[key]
        if let found, !needsReading(found) { return found }
        found = nil
        try objects(SQL(entity.rowQuery, [.integer(key)]), of: entity, refreshing: insistsOnFreshRows) { found = $0 }
        return found
    }

    /// The objects with these keys, in their order, less those that are deleted.
    func objects(_ keys: [Int64], of entity: EntityLayout, refreshing: Bool = false) throws -> [ManagedObject] {
        var loaded: [ManagedObject] = []
        let missing: [Int64] = refreshing ? keys : keys.filter { registry[$0].map(needsReading) ?? true }
        if !missing.isEmpty {
            let text: String =
                "SELECT \(entity.table.selectList) FROM main.\(entity.table.name) t0 WHERE t0._id IN \(SQL.keyList)"
            try objects(SQL(text, keys: missing), of: entity, refreshing: refreshing || insistsOnFreshRows) {
                loaded.append($0)
            }
        }
        return withExtendedLifetime(loaded) {
            keys.compactMap { key in registry[key].flatMap { $0.isDeleted || needsReading($0) ? nil : $0 } }
        }
    }

    /// What the store holds for an object now; nil if another context has deleted it.
    func row(of object: ManagedObject) throws -> Row? {
        let connection: Connection = try connection
        var found: Row?
        try connection.run(SQL(object.layout.rowQuery, [.integer(object.key)])) { row in
            found = Row(row, of: object.layout, epoch: connection.epoch)
        }
        return found
    }

    /// Whether another context may have saved since the object was read.
    func isStale(_ object: ManagedObject) -> Bool { object.isStored && object.epoch != epoch }

    /// Whether the context's view of an object's row is its own, and not the store's.
    func overridesRow(_ object: ManagedObject) -> Bool {
        object.state.contains(.touched) && (!object.isStored || object.isDeleted || changesRow(of: object))
    }

    private func needsReading(_ object: ManagedObject) -> Bool {
        insistsOnFreshRows && isStale(object) && !object.state.contains(.touched)
    }

    /// The keys that the store has as members of each of these owners, in their order.
    func storedMembers(of owners: [Int64], via link: Link) throws -> [Int64: [Int64]] {
        guard let edges = link.edges, !owners.isEmpty else { return [:] }
        let select: String =
            "SELECT e.\(edges.owner), e.\(edges.member) FROM main.\(edges.source.name) e WHERE e.\(edges.owner)"
        let order: String = " ORDER BY e.\(edges.position), e.\(edges.member)"
        let sql: SQL =
            owners.count == 1
            ? SQL(select + " = ?" + order, [.integer(owners[0])])
            : SQL(select + " IN " + SQL.keyList + order, keys: owners)
        var keys: [Int64: [Int64]] = [:]
        try connection.run(sql) { keys[$0[0].integer, default: []].append($0[1].integer) }
        return keys
    }

    /// Loads a chain of relationships of many objects, in two statements for each step.
    func prefetch(_ path: [String], of objects: [ManagedObject], entity: EntityLayout) throws {
        guard let key = path.first, let link = entity.linkBySlot[try entity.resolved.requireProperty(named: key).slot]
        else { return }
        var keys: [Int64] = []
        if let slot = link.toOneSlot {
            keys = objects.compactMap { Int64(storedValue: $0.values[slot]) }
        } else if !link.isTransient {
            let stored: [Int64: [Int64]] = try storedMembers(of: objects.map(\.key), via: link)
            for object in objects {
                let members: Members = state(of: object.key, via: link)
                (members.stored, members.view) = ((stored[object.key] ?? [], epoch), nil)
                keys += stored[object.key] ?? []
            }
        }
        let targets: [ManagedObject] = try self.objects(Array(Set(keys)), of: link.destination)
        targets.forEach(pin)
        try prefetch(Array(path.dropFirst()), of: targets, entity: link.destination)
    }
}
