/// An SQL expression and the type of its value.
struct Term {
    var sql: String
    /// Nil for the key of an object.
    var type: AttributeType?
    /// For a to-one that is checked for dangling: its plain column, which an index can serve.
    var column: String?

    /// The expression as `<` and ORDER BY must see it.
    var ordered: String { type == .decimal ? "\(sql) COLLATE modelgen_decimal" : sql }

    /// A further term for the greater side of a comparison: NaN sorts last, but in Swift it is greater than nothing.
    var isANumber: String {
        [.double, .float, .decimal, .date].contains(type) ? " AND \(sql) IS NOT '\(SQLValue.notANumber)'" : ""
    }

    func folded(_ options: TextOptions) -> Term {
        options.isEmpty || type != .string ? self : Term(sql: "modelgen_fold(\(sql), \(options.rawValue))", type: type)
    }

    /// An aggregate of this expression over a query's rows.
    func aggregated(_ aggregate: Aggregate) -> Term {
        switch (aggregate, type) {
        case (.min, _), (.max, _):
            return Term(sql: "\(aggregate.rawValue)(\(ordered))", type: type)
        case (.sum, .decimal):
            return Term(sql: "coalesce(modelgen_decimal_sum(group_concat(\(sql)), 1), '0')", type: type)
        case (.average, .decimal):
            return Term(sql: "modelgen_decimal_sum(group_concat(\(sql)), count(\(sql)))", type: type)
        case (.sum, .int16), (.sum, .int32), (.sum, .int64):
            return Term(sql: "coalesce(sum(\(sql)), 0)", type: .int64)
        default:
            let result = aggregate == .sum ? "total(\(sql))" : "avg(\(sql))"
            let nan = "'\(SQLValue.notANumber)'"
            return Term(
                sql: "CASE WHEN max(\(sql)) IS \(nan) OR total(\(sql)) IS NULL THEN \(nan) ELSE \(result) END",
                type: .double)
        }
    }
}
