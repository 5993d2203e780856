import CModelGenSQLite

/// A column of the current row, or an argument of an SQL function. It is valid until the next step.
struct SourceCell {
    enum Content {
        case null
        case integer(Int64)
        case real(Double)
        /// Not always UTF-8.
        case text(Data)
        case blob(Data)
    }

    let handle: OpaquePointer?

    var content: Content {
        switch sqlite3_value_type(handle) {
        case SQLITE_INTEGER: .integer(sqlite3_value_int64(handle))
        case SQLITE_FLOAT: .real(sqlite3_value_double(handle))
        case SQLITE_TEXT: .text(data(at: sqlite3_value_text(handle)))
        case SQLITE_BLOB: .blob(data(at: sqlite3_value_blob(handle)))
        default: .null
        }
    }

    var integer: Int64? { if case .integer(let whole) = content { whole } else { nil } }

    var text: String { if case .text(let bytes) = content { String(decoding: bytes, as: UTF8.self) } else { "" } }

    var blob: Data? { if case .blob(let data) = content { data } else { nil } }

    private func data(at start: UnsafeRawPointer?) -> Data {
        start.map { Data(bytes: $0, count: Int(sqlite3_value_bytes(handle))) } ?? Data()
    }
}
