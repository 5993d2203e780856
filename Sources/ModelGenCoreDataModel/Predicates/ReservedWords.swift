/// The words that Foundation's parser of predicates and expressions takes for a key only after a `#`.
enum ReservedWords {
    private static let all: Set<String> = [
        "AND", "OR", "NOT", "IN", "ALL", "ANY", "SOME", "NONE", "LIKE", "MATCHES", "CONTAINS", "BEGINSWITH", "ENDSWITH",
        "BETWEEN", "CASEINSENSITIVE", "CI", "NULL", "NIL", "SELF", "TRUE", "YES", "FALSE", "NO", "FIRST", "LAST",
        "SIZE", "ANYKEY", "SUBQUERY", "FETCH", "CAST", "FUNCTION", "TERNARY", "TRUEPREDICATE", "FALSEPREDICATE",
        "UNION", "INTERSECT", "MINUS",
    ]

    static func escaping(_ key: String) -> String { all.contains(key.uppercased()) ? "#" + key : key }

    /// The predicate with a `#` before each reserved key. `keys` count Unicode scalars, and are in order.
    static func escaping(_ keys: [Range<Int>], in format: String) -> String {
        let scalars = Array(format.unicodeScalars)
        func text(_ range: Range<Int>) -> String { String(String.UnicodeScalarView(scalars[range])) }
        var result = ""
        var end = 0
        for key in keys {
            result += text(end..<key.lowerBound) + escaping(text(key))
            end = key.upperBound
        }
        return result + text(end..<scalars.count)
    }
}
