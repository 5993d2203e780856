import CModelGenSQLite

/// The SQL functions by which a copying statement hands a value to Swift.
///
/// Most values are stored alike in both formats, and never leave SQLite: `unlessPlain` passes them by. That is what
/// keeps an import near the speed of `INSERT … SELECT`.
final class CopyFunctions {
    typealias Body = ([SourceCell]) throws -> StoredValue

    private unowned let database: SourceDatabase
    private var bodies: [Body] = []

    /// What a value must be to need no conversion.
    private enum Plain: Int32 {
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
        func accepts(_ value: OpaquePointer?) -> Bool {
            switch (sqlite3_value_type(value), self) {
            case (SQLITE_NULL, _), (SQLITE_INTEGER, .int64), (SQLITE_INTEGER, .double), (SQLITE_FLOAT, .double),
                (SQLITE_BLOB, .blob):
                return true
            case (SQLITE_INTEGER, .int16): return Int16(exactly: sqlite3_value_int64(value)) != nil
            case (SQLITE_INTEGER, .int32): return Int32(exactly: sqlite3_value_int64(value)) != nil
            case (SQLITE_INTEGER, .bool): return sqlite3_value_int64(value) & ~1 == 0
            case (SQLITE_FLOAT, .float): return Float(exactly: sqlite3_value_double(value)) != nil
            case (SQLITE_TEXT, .asciiText):
                let start = sqlite3_value_text(value)
                return UnsafeBufferPointer(start: start, count: Int(sqlite3_value_bytes(value))).reduce(0, |) < 0x80
            default: return false
            }
        }
    }

    /// It must outlive the statements that call it. The store's own views and triggers cannot call it.
    init(in database: SourceDatabase) {
        self.database = database
        let flags = SQLITE_UTF8 | SQLITE_DIRECTONLY
        sqlite3_create_function_v2(
            database.handle, "import_is_plain", 2, flags, nil,
            { context, _, arguments in
                let isPlain = Plain(rawValue: sqlite3_value_int(arguments?[0]))?.accepts(arguments?[1]) == true
                sqlite3_result_int(context, isPlain ? 1 : 0)
            }, nil, nil, nil)
        sqlite3_create_function_v2(
            database.handle, "import_call", -1, flags, Unmanaged.passUnretained(self).toOpaque(),
            { context, count, arguments in
                Unmanaged<CopyFunctions>.fromOpaque(sqlite3_user_data(context)).takeUnretainedValue()
                    .respond(to: UnsafeBufferPointer(start: arguments, count: Int(count)), in: context)
            }, nil, nil, nil)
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

    private func respond(to arguments: UnsafeBufferPointer<OpaquePointer?>, in context: OpaquePointer?) {
        do {
            let body = bodies[Int(sqlite3_value_int(arguments[0]))]
            SQLValue(try body(arguments.dropFirst().map(SourceCell.init))).setAsResult(of: context)
        } catch {
            database.functionError = error
            sqlite3_result_error_code(context, SQLITE_ABORT)
        }
    }
}
