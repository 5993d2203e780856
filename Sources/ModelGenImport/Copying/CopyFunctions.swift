import CModelGenSQLite

/// The SQL functions by which a copying statement hands a value to Swift.
///
/// Most values are stored alike in both formats, and never leave SQLite: `unlessPlain` passes them by. That is what
/// keeps an import near the speed of `INSERT … SELECT`.
final class CopyFunctions {
    typealias Body = ([SQLCell]) throws -> StoredValue

    private unowned let database: SourceDatabase
    private var bodies: [Body] = []

    /// What a value must be to need no conversion.
    private enum Plain: Int64 {
        case int16, int32, int64, bool, double, float, asciiText, blob

        init?(_ type: AttributeType) {
            switch type {
            case .int16: self = .int16
            case .int32: self = .int32
            case .int64, .decimal: self = .int64
            case .bool: self = .bool
            case .double, .date: self = .double
            case .float: self = .float
            case .string: self = .asciiText
            case .binary, .transformable: self = .blob
            case .uuid, .url, .composite, .undefined: return nil
            }
        }

        /// The copy's column turns an integer into a real for a date, and into its digits for a decimal.
        func accepts(_ cell: SQLCell) -> Bool {
            switch (cell.storageClass, self) {
            case (SQLITE_NULL, _), (SQLITE_INTEGER, .int64), (SQLITE_INTEGER, .double), (SQLITE_FLOAT, .double),
                (SQLITE_BLOB, .blob):
                return true
            case (SQLITE_INTEGER, .int16): return Int16(exactly: cell.integer) != nil
            case (SQLITE_INTEGER, .int32): return Int32(exactly: cell.integer) != nil
            case (SQLITE_INTEGER, .bool): return cell.integer & ~1 == 0
            case (SQLITE_FLOAT, .float): return Float(exactly: cell.real) != nil
            case (SQLITE_TEXT, .asciiText): return (cell.utf8?.reduce(0, |) ?? 0) < 0x80
            default: return false
            }
        }
    }

    /// It must outlive the statements that call it. The store's own views and triggers cannot call it.
    init(in database: SourceDatabase) {
        self.database = database
        SQLFunction.register("import_is_plain", argumentCount: 2, flags: SQLITE_DIRECTONLY, in: database.sqlite) {
            SQLValue(.bool(Plain(rawValue: $0[0].integer)?.accepts($0[1]) == true))
        }
        SQLFunction.register("import_call", argumentCount: -1, flags: SQLITE_DIRECTONLY, in: database.sqlite) {
            [unowned self] in SQLValue(try respond(to: $0))
        }
    }

    /// The SQL that gives what `body` makes of these expressions.
    func call(_ arguments: [String] = [], _ body: @escaping Body) -> String {
        bodies.append(body)
        return "import_call(\(([String(bodies.count - 1)] + arguments).joined(separator: ", ")))"
    }

    /// The SQL that gives `column` itself where the runtime stores a value of `type` just so, and else `conversion`.
    func unlessPlain(_ column: String, as type: AttributeType, _ conversion: String) -> String {
        let test = Plain(type).map { "import_is_plain(\($0.rawValue), \(column))" } ?? "\(column) IS NULL"
        return "CASE WHEN \(test) THEN \(column) ELSE \(conversion) END"
    }

    /// The first argument says which body is meant.
    private func respond(to arguments: SQLFunction.Arguments) throws -> StoredValue {
        do {
            return try bodies[Int(arguments[0].integer)](Array(arguments.dropFirst()))
        } catch {
            database.functionError = error
            throw error
        }
    }
}
