/// The queries that find rows by the values of a key. It keeps their SQL, since `find` is too quick to build that
/// each time.
final class LookupQueries {
    /// What decides the SQL of a look-up.
    private struct Shape: Hashable {
        let entity: Int
        let slots: [Int]
        let isSingle: Bool
        let seesPendingRows: Bool
    }

    private let store: Store
    private var texts: [Shape: String] = [:]

    init(store: Store) {
        self.store = store
    }

    /// The query for the whole rows whose `properties` hold one of the tuples.
    func query(
        for entity: EntityLayout, where properties: [ResolvedProperty], isIn tuples: [[Constant]],
        pending: PendingTables?
    ) throws -> SQL {
        let shape = Shape(
            entity: entity.resolved.index, slots: properties.map(\.slot), isSingle: tuples.count == 1,
            seesPendingRows: pending?.covers(.entities(entity.table)) == true)
        let text = try texts[shape] ?? makeText(for: shape, entity: entity, properties: properties, pending: pending)
        let values: [StoredValue] = tuples.joined().map { constant in
            switch constant {
            case .value(let value): value
            case .object(let id): .integer(store.key(of: id) ?? 0)
            }
        }
        return shape.isSingle
            ? SQL(text, values) : SQL(text, arguments: [.list(values), .value(.integer(Int64(values.count)))])
    }

    private func makeText(
        for shape: Shape, entity: EntityLayout, properties: [ResolvedProperty], pending: PendingTables?
    ) throws -> String {
        let columns: [String] = try properties.map { property in
            guard let column = entity.table.column(of: property) else {
                throw ModelError("\(property.qualifiedName) is not stored, so it is no key")
            }
            return "t0." + column.name
        }
        let filter =
            shape.isSingle
            ? columns.enumerated().map { "\($1) = ?\($0 + 1)" }.joined(separator: " AND ")
            : Self.filter(for: entity, listing: columns, pending: pending)
        let compiler = SQLCompiler(entity, layout: store.model.layout, pending: pending)
        let text = "SELECT \(entity.table.selectList) FROM \(compiler.rows(of: entity, as: "t0", where: filter))"
        texts[shape] = text
        return text
    }

    /// The test that `columns` hold one of the listed tuples.
    private static func filter(for entity: EntityLayout, listing columns: [String], pending: PendingTables?) -> String {
        let list = SQL.rows(inList: 1, width: columns.count)
        guard columns.count > 1 else { return "\(columns[0]) IN \(list)" }
        // Before SQLite 3.54 an index may serve only the first column of `(a, b) IN`, so a join finds the candidates.
        let match = columns.enumerated().map { "\($1) = _tuple.c\($0)" } + [entity.membership(prefix: "t0.") ?? "1"]
        let tables = ["main." + entity.table.name, pending?.name(over: .entities(entity.table))].compactMap { $0 }
        let candidates = tables.map {
            "SELECT t0._id FROM \(list) _tuple CROSS JOIN \($0) t0 WHERE \(match.joined(separator: " AND "))"
        }
        return "t0._id IN (\(candidates.joined(separator: " UNION ALL ")))"
            + " AND (\(columns.map { "+" + $0 }.joined(separator: ", "))) IN \(list)"
    }
}
