/// One request, ready to be run in any of its forms against the store and a context's pending tables.
struct StoreQuery {
    let entity: EntityLayout
    let request: FetchSpecification
    private let session: StoreSession
    private let pending: PendingTables?

    init(_ request: FetchSpecification, of entity: EntityLayout, session: StoreSession, pending: PendingTables?) {
        self.request = request
        self.entity = entity
        self.session = session
        self.pending = pending
    }

    /// The query for whole rows, from which objects are made.
    func rows() throws -> SQL {
        var compiler = makeCompiler()
        return try compiler.select(entity.table.selectList, request)
    }

    func forEachSnapshot(_ receive: (consuming _SnapshotStorage) -> Void) throws {
        var compiler = makeCompiler()
        let identifier = session.store.identifier
        let keys = SnapshotKeys(entity.keys)
        var dangling: [String: String] = [:]
        for link in entity.links where link.mayDangle {
            guard case .column(let column) = link.storage, let name = link.relationship?.name else { continue }
            dangling[column.name] = try compiler.term(.path(PropertyPath([name]))).sql
        }
        let columns = entity.table.columnNames.map { dangling[$0] ?? "t0." + $0 }.joined(separator: ", ")
        let sql = try compiler.select(columns, request)
        try run(sql) { row in
            let id = ManagedObjectID(store: identifier, key: row[0].integer)
            receive(_SnapshotStorage(id: id, values: entity.values(of: row), keys: keys))
        }
    }

    /// Hands over the ID of each row and the values of these stored attributes, and reads no other column.
    func forEachRow(reading attributes: [ResolvedAttribute], _ body: (ManagedObjectID, [StoredValue]) throws -> Void)
        throws
    {
        var compiler = makeCompiler()
        let columns = attributes.compactMap(entity.table.column)
        let sql = try compiler.select("t0._id" + columns.map { ", t0." + $0.name }.joined(), request)
        let identifier = session.store.identifier
        var values = [StoredValue](repeating: .null, count: columns.count)
        try run(sql) { row in
            for index in columns.indices {
                let type = columns[index].type
                let value = row[Int32(index + 1)].value(type)
                values[index] = type == .composite ? entity.composite(from: value, at: columns[index].slot) : value
            }
            try body(ManagedObjectID(store: identifier, key: row[0].integer), values)
        }
    }

    func objectIDs() throws -> [ManagedObjectID] {
        var compiler = makeCompiler()
        let sql = try compiler.select("t0._id", request)
        let identifier = session.store.identifier
        var ids: [ManagedObjectID] = []
        try run(sql) { ids.append(ManagedObjectID(store: identifier, key: $0[0].integer)) }
        return ids
    }

    /// With a field, the rows are grouped by its value, and the groups are in the order of their first rows.
    func listing(by field: Operand?) throws -> Listing {
        var compiler = makeCompiler()
        let term = try field.map { try compiler.term($0) }
        let sql = try compiler.select("t0._id" + (term.map { ", " + $0.sql } ?? ""), request)
        var listing = Listing()
        var positions: [StoredValue: Int] = [:]
        try run(sql) { row in
            guard let term else { return listing.keys.append(row[0].integer) }
            let value = row[1].value(term.type ?? .int64)
            if positions[value] == nil {
                positions[value] = listing.groups.count
                listing.groups.append(Listing.Group(value: value))
            }
            listing.groups[positions[value, default: 0]].keys.append(row[0].integer)
        }
        return listing
    }

    func count() throws -> Int {
        var compiler = makeCompiler()
        var sql = try compiler.select("1", request, isOrdered: false)
        sql.text = "SELECT count(*) FROM (\(sql.text))"
        return Int(storedValue: try session.withConnection { try $0.value(sql, as: .int64) }) ?? 0
    }

    func aggregate(_ aggregate: Aggregate, of operand: Operand) throws -> StoredValue {
        var compiler = makeCompiler()
        let term = try compiler.term(operand)
        // An index gives the least or greatest of one table, but not of the union with the unsaved rows.
        let isByTable = (aggregate == .min || aggregate == .max) && !request.isWindow
        let value = isByTable ? term.aggregated(aggregate) : term
        var sql = try compiler.select(value.sql + " AS value", request, isOrdered: false)
        let result = Term(sql: "value", type: term.type).aggregated(aggregate)
        sql.text = "SELECT \(result.sql) FROM (\(sql.text))"
        return try session.withConnection { try $0.value(sql, as: result.type ?? .int64) }
    }

    /// The query for the keys alone.
    func keys(isOrdered: Bool) throws -> SQL {
        var compiler = makeCompiler()
        var sql = try compiler.select("t0._id AS key", request, isOrdered: isOrdered)
        sql.text = "SELECT key FROM (\(sql.text))"
        return sql
    }

    /// The keys go to a temporary table first, so that the batches need no open statement, and `body` can save.
    func forEachBatchOfKeys(size: Int, _ body: ([Int64]) throws -> Void) throws {
        var sql = try keys(isOrdered: true)
        sql.text = "INSERT INTO temp._modelgen_batches " + sql.text
        let size = max(1, size)
        try session.withConnection { connection in
            try connection.run("CREATE TEMP TABLE IF NOT EXISTS _modelgen_batches (key INTEGER)")
            // An iteration inside `body` appends its own keys, and has removed them when it returns.
            let start = try connection.integer("SELECT max(rowid) FROM temp._modelgen_batches") ?? 0
            try connection.run(sql)
            defer { try? connection.run(SQL("DELETE FROM temp._modelgen_batches WHERE rowid > ?", [.integer(start)])) }
            for first in stride(from: start, to: start + Int64(connection.changedRows), by: size) {
                let batch = SQL(
                    "SELECT key FROM temp._modelgen_batches WHERE rowid > ? ORDER BY rowid LIMIT ?",
                    [.integer(first), .integer(Int64(size))])
                var keys: [Int64] = []
                try connection.run(batch) { keys.append($0[0].integer) }
                try body(keys)
            }
        }
    }

    /// One value of each row, in the request's order.
    func values(of operand: Operand) throws -> [StoredValue] {
        var compiler = makeCompiler()
        let term = try compiler.term(operand)
        let sql = try compiler.select(term.sql, request)
        var values: [StoredValue] = []
        try run(sql) { values.append(value(of: term, in: $0[0])) }
        return values
    }

    /// Each value in ascending order, with the number of rows that hold it.
    func groups(by operand: Operand) throws -> [(value: StoredValue, count: Int)] {
        var compiler = makeCompiler()
        let term = try compiler.term(operand)
        var sql = try compiler.select(term.sql + " AS value", request, isOrdered: false)
        let order = Term(sql: "value", type: term.type).ordered
        sql.text = "SELECT value, count(*) FROM (\(sql.text)) GROUP BY value ORDER BY \(order)"
        var groups: [(value: StoredValue, count: Int)] = []
        try run(sql) { groups.append((value(of: term, in: $0[0]), Int($0[1].integer))) }
        return groups
    }

    /// An object comes as the text of its ID, which is how its field decodes it.
    private func value(of term: Term, in cell: SQLCell) -> StoredValue {
        if let type = term.type { return cell.value(type) }
        return cell.isNull
            ? .null : .string(ManagedObjectID(store: session.store.identifier, key: cell.integer).description)
    }

    @inline(__always)
    private func run(_ sql: SQL, row: (Statement) throws -> Void) throws {
        try session.withConnection { try $0.run(sql, row: row) }
    }

    private func makeCompiler() -> SQLCompiler {
        SQLCompiler(entity, layout: session.store.model.layout, pending: pending, keyOf: session.store.key)
    }
}
