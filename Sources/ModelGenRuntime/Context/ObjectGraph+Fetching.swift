/// The shape of a look-up by key, which decides its SQL.
struct Lookup: Hashable {
    let entity: Int
    let slots: [Int]
    let isSingle: Bool
    let seesPendingRows: Bool
}

/// Runs requests against the store and the unsaved changes together.
extension ObjectGraph {
    func compiler<Root: ManagedObject>(for request: EntityRequest<Root>) throws -> (SQLCompiler, EntityLayout) {
        let layout: StoreLayout = model.layout
        let entity: EntityLayout =
            try request.specification.entityName.map { layout[try layout.model.requireEntity(named: $0)] }
            ?? model.entity(for: Root.self)
        return (SQLCompiler(entity, layout: layout, pending: try flushedPendingTables(), keyOf: store.key), entity)
    }

    func fetch<Root: ManagedObject>(_ request: EntityRequest<Root>) throws -> [Root] {
        var (compiler, entity): (SQLCompiler, EntityLayout) = try compiler(for: request)
        var found: [Root] = []
        try objects(compiler.select(entity.table.selectList, request.specification), of: entity, refreshing: true) {
            object in
            // A user's subclass of a generated class can be asked for, but rows are not loaded as it.
            if let object = object as? Root { found.append(object) }
        }
        for path in request.specification.prefetchPaths { try prefetch(path, of: found, entity: entity) }
        return found
    }

    func snapshots(_ request: EntityRequest<some ManagedObject>, _ receive: (consuming _SnapshotStorage) -> Void) throws
    {
        var (compiler, entity): (SQLCompiler, EntityLayout) = try compiler(for: request)

        let identifier: String = store.identifier
        let keys = SnapshotKeys(entity.keys)
        var dangling: [String: String] = [:]
        for link in entity.links where link.mayDangle {
            guard case .column(let column) = link.storage, let name = link.relationship?.name else { continue }
            dangling[column.name] = try compiler.term(.path(PropertyPath([name]))).sql
        }
        let columns: String = entity.table.columnNames.map { dangling[$0] ?? "t0." + $0 }.joined(separator: ", ")
        try connection.run(compiler.select(columns, request.specification)) { row in
            let id: ManagedObjectID = ManagedObjectID(store: identifier, key: row[0].integer)
            receive(_SnapshotStorage(id: id, values: entity.values(of: row), keys: keys))
        }
    }

    func count(_ request: EntityRequest<some ManagedObject>) throws -> Int {
        var compiler: SQLCompiler = try compiler(for: request).0
        var sql: SQL = try compiler.select("1", request.specification, isOrdered: false)
        sql.text = "SELECT count(*) FROM (\(sql.text))"
        return Int(storedValue: try connection.value(sql, as: .int64)) ?? 0
    }

    func aggregate<Root: ManagedObject, Value>(_ aggregate: Aggregate, of values: FieldValues<Root, Value>) throws
        -> StoredValue
    {
        var compiler: SQLCompiler = try compiler(for: values.request).0
        let term: Term = try compiler.term(values.field.operand)
        var sql: SQL = try compiler.select(term.sql + " AS value", values.request.specification, isOrdered: false)
        let result: Term = Term(sql: "value", type: term.type).aggregated(aggregate)
        sql.text = "SELECT \(result.sql) FROM (\(sql.text))"
        return try connection.value(sql, as: result.type ?? .int64)
    }

    /// The keys go to a temporary table first, so that the batches need no open statement, and `body` can save.
    func forEachBatch<Root: ManagedObject>(
        of request: EntityRequest<Root>, size: Int, in context: ManagedObjectContext, _ body: ([Root]) throws -> Void
    )
        throws
    {
        var (compiler, entity): (SQLCompiler, EntityLayout) = try compiler(for: request)
        let connection: Connection = try connection
        try connection.run("CREATE TEMP TABLE IF NOT EXISTS _modelgen_batches (key INTEGER)")
        // An iteration inside `body` appends its own keys, and has removed them when it returns.
        let start: Int64 = try connection.integer("SELECT max(rowid) FROM temp._modelgen_batches") ?? 0
        var sql: SQL = try compiler.select("t0._id", request.specification)
        sql.text = "INSERT INTO temp._modelgen_batches " + sql.text
        try connection.run(sql)
        defer { try? connection.run(SQL("DELETE FROM temp._modelgen_batches WHERE rowid > ?", [.integer(start)])) }
        let end: Int64 = start + Int64(connection.changedRows)
        for first in stride(from: start, to: end, by: max(1, size)) {
            var keys: [Int64] = []
            let range: [StoredValue] = [.integer(first), .integer(Int64(max(1, size)))]
            try connection.run(
                SQL("SELECT key FROM temp._modelgen_batches WHERE rowid > ? ORDER BY rowid LIMIT ?", range)
            ) { keys.append($0[0].integer) }
            // `body` may have reset the context, which gives it another graph.
            let graph: ObjectGraph = context.graph
            let batch: [Root] = try graph.objects(keys, of: entity, refreshing: true).compactMap { $0 as? Root }
            for path in request.specification.prefetchPaths { try graph.prefetch(path, of: batch, entity: entity) }
            if !batch.isEmpty { try body(batch) }
            graph.releaseCaches()
        }
    }

    /// The objects whose `properties` hold one of the tuples, by one statement however many there are.
    func objects(of entity: EntityLayout, where properties: [ResolvedProperty], isIn tuples: [[Constant]]) throws
        -> [ManagedObject]
    {
        let pending: PendingTables? = try flushedPendingTables()
        let lookup: Lookup = Lookup(
            entity: entity.resolved.index, slots: properties.map(\.slot), isSingle: tuples.count == 1,
            seesPendingRows: pending?.covers(.entities(entity.table)) == true)
        let text: String =
            try lookups[lookup] ?? sql(for: lookup, entity: entity, properties: properties, pending: pending)
        let values: [StoredValue] = tuples.joined().map { constant in
            switch constant {
            case .value(let value): value
            case .object(let id): .integer(store.key(of: id) ?? 0)
            }
        }
        let sql: SQL =
            lookup.isSingle
            ? SQL(text, values) : SQL(text, arguments: [.list(values), .value(.integer(Int64(values.count)))])
        var found: [ManagedObject] = []
        try objects(sql, of: entity, refreshing: true) { found.append($0) }
        return found
    }

    private func sql(for lookup: Lookup, entity: EntityLayout, properties: [ResolvedProperty], pending: PendingTables?)
        throws -> String
    {
        let columns: [String] = try properties.map { property in
            guard let column = entity.table.column(of: property) else {
                throw ModelError("\(property.qualifiedName) is not stored, so it is no key")
            }
            return "t0." + column.name
        }
        let filter: String =
            lookup.isSingle
            ? columns.enumerated().map { "\($1) = ?\($0 + 1)" }.joined(separator: " AND ")
            : "(\(columns.joined(separator: ", "))) IN \(SQL.rows(inList: 1, width: columns.count))"
        let rows: String = SQLCompiler(entity, layout: model.layout, pending: pending).rows(
            of: entity, as: "t0", where: filter)
        let text: String = "SELECT \(entity.table.selectList) FROM \(rows)"
        lookups[lookup] = text
        return text
    }
}
