/// Translates one request into SQL.
///
/// A comparison with NULL is NULL in SQL, which passes no row, just as false does. The two differ only under NOT, so
/// that is where two-valued logic is restored, and comparisons stay plain enough for indexes.
struct SQLCompiler {
    /// The row that a path can start at.
    struct Scope {
        let entity: EntityLayout
        let alias: String
    }

    let layout: StoreLayout
    /// The unsaved changes to lay over the store's tables.
    let pending: PendingTables?
    /// The row that an ID stands for.
    let keyOf: (ManagedObjectID) -> Int64?
    private(set) var arguments: [SQL.Argument] = []
    var scopes: [Scope]
    private var aliasCount: Int = 0
    /// Whether the condition bounds a column that leads an index.
    private var hasIndexedRange: Bool = false

    init(
        _ entity: EntityLayout, layout: StoreLayout, pending: PendingTables? = nil,
        keyOf: @escaping (ManagedObjectID) -> Int64? = { _ in nil }
    ) {
        self.layout = layout
        self.pending = pending
        self.keyOf = keyOf
        scopes = [Scope(entity: entity, alias: "t0")]
    }

    /// `columns` refers to the entity's table as `t0`. With `isOrdered` false, the order counts only for a limit.
    mutating func select(_ columns: String, _ request: FetchSpecification, isOrdered: Bool = true) throws -> SQL {
        let entity: EntityLayout = scopes[0].entity
        let filter: String? =
            request.condition == .constant(true) ? nil : try sql(request.condition.expanded(for: entity.resolved))
        var text: String = "SELECT \(columns) FROM \(rows(of: entity, as: "t0", where: filter))"
        let isWindow: Bool = request.limit != nil || request.offset > 0
        if isOrdered || isWindow {
            var keys: [String] = []
            for key in request.sortKeys {
                keys.append(try term(key.operand).folded(key.options).ordered + (key.isDescending ? " DESC" : ""))
            }
            // The plus keeps SQLite from scanning the whole table just to have it in this order.
            text += " ORDER BY " + (keys + [hasIndexedRange ? "+t0._id" : "t0._id"]).joined(separator: ", ")
        }
        if isWindow {
            text +=
                " LIMIT \(parameter(.integer(Int64(request.limit ?? -1)))) OFFSET \(parameter(.integer(Int64(request.offset))))"
        }
        return SQL(text, arguments: arguments)
    }

    /// What follows FROM for the rows of an entity that meet `filter`. It ends in a WHERE clause, which can go on.
    func rows(of entity: EntityLayout, as alias: String, where filter: String?) -> String {
        let terms: [String] = [entity.membership(prefix: alias + "."), filter].compactMap { $0 }
        return rows(
            of: .entities(entity.table), as: alias, where: terms.isEmpty ? "1" : terms.joined(separator: " AND "))
    }

    func rows(of source: RowSource, as alias: String, where filter: String) -> String {
        pending?.merged(source, as: alias, where: filter).map { "(\($0)) \(alias) WHERE 1" }
            ?? "main.\(source.name) \(alias) WHERE \(filter)"
    }

    mutating func parameter(_ value: StoredValue) -> String {
        arguments.append(.value(value))
        return "?\(arguments.count)"
    }

    mutating func newAlias() -> String {
        aliasCount += 1
        return "t\(aliasCount)"
    }

    /// An expression that is 1 where the condition holds, and 0 or NULL where it does not.
    mutating func sql(_ condition: Condition) throws -> String {
        switch condition {
        case .constant(let value):
            return value ? "1" : "0"
        case .not(let inner):
            return "(\(try sql(inner))) IS NOT 1"
        case .and(let terms):
            return try join(terms[...], with: " AND ", empty: "1")
        case .or(let terms):
            return try join(terms[...], with: " OR ", empty: "0")
        case .compare(let lhs, let comparison, let rhs, let options):
            return try compare(lhs, comparison, rhs, options)
        case .isIn(let operand, let constants, let options):
            let term: Term = try term(operand).folded(options)
            let values: [StoredValue] = try constants.map { constant in
                let value: StoredValue = try value(of: constant, like: term)
                if case .string(let text) = value { return .string(text.folded(options)) } else { return value }
            }
            arguments += [.list(values), .value(.integer(Int64(values.count)))]
            let test: String = "\(term.sql) IN \(SQL.rows(inList: arguments.count - 1, width: 1))"
            return values.contains(where: \.isNull) ? "(\(test) OR \(term.sql) IS NULL)" : test
        case .any(let path, let inner):
            return "EXISTS (SELECT 1 FROM \(try members(path, where: inner).rows))"
        case .predicate:
            return try sql(condition.expanded(for: scopes[scopes.count - 1].entity.resolved))
        }
    }

    /// Halves a long chain, since SQLite limits the depth of an expression and counts each link of a chain.
    private mutating func join(_ terms: ArraySlice<Condition>, with word: String, empty: String) throws -> String {
        guard terms.count > 16 else {
            return terms.isEmpty ? empty : "(" + (try terms.map { try sql($0) }).joined(separator: word) + ")"
        }
        let half: Int = terms.count / 2
        return "(" + (try join(terms.prefix(half), with: word, empty: empty)) + word
            + (try join(terms.dropFirst(half), with: word, empty: empty)) + ")"
    }

    private mutating func compare(_ first: Operand, _ comparison: Comparison, _ second: Operand, _ options: TextOptions)
        throws -> String
    {
        var (lhs, rhs): (Term, Term) = try terms(first, second)
        let isRange: Bool = [.less, .lessOrEqual, .greater, .greaterOrEqual].contains(comparison)
        if isRange, scopes.count == 1 {
            let table: String = scopes[0].entity.table.name
            hasIndexedRange =
                hasIndexedRange || layout.indexes.contains { $0.table == table && "t0." + $0.columns[0] == lhs.sql }
        }
        // Folding the case of a regular expression would turn `\S` into `\s`.
        let folding: TextOptions = comparison == .matches ? options.subtracting(.caseInsensitive) : options
        (lhs, rhs) = (lhs.folded(folding), rhs.folded(folding))
        switch comparison {
        case .equal:
            guard let column = lhs.column, case .constant(.object) = second else { return "\(lhs.sql) IS \(rhs.sql)" }
            return "(\(column) = \(rhs.sql) AND \(lhs.sql) IS NOT NULL)"
        case .less: return "(\(lhs.ordered) < \(rhs.sql)\(rhs.isANumber))"
        case .lessOrEqual: return "(\(lhs.ordered) <= \(rhs.sql)\(rhs.isANumber))"
        case .greater: return "(\(lhs.ordered) > \(rhs.sql)\(lhs.isANumber))"
        case .greaterOrEqual: return "(\(lhs.ordered) >= \(rhs.sql)\(lhs.isANumber))"
        case .contains: return "modelgen_contains(\(lhs.sql), \(rhs.sql))"
        case .hasPrefix: return "modelgen_has_prefix(\(lhs.sql), \(rhs.sql))"
        case .hasSuffix: return "modelgen_has_suffix(\(lhs.sql), \(rhs.sql))"
        case .like: return "modelgen_like(\(lhs.sql), \(rhs.sql))"
        case .matches: return "modelgen_matches(\(lhs.sql), \(rhs.sql), \(options.contains(.caseInsensitive) ? 1 : 0))"
        }
    }
}
