import CModelGenSQLite
import Foundation

/// SQL text, and the values of its numbered parameters. Values never become part of the text.
package struct SQL {
    enum Argument {
        case value(StoredValue)
        /// Any number of values in one parameter; see `SQL.rows(inList:width:)`.
        case list([StoredValue])
        /// A new `LocalizedRanking`.
        case ranking
    }

    var text: String
    var arguments: [Argument] = []

    init(_ text: String, _ values: [StoredValue] = []) {
        self.text = text
        self.arguments = values.map(Argument.value)
    }

    init(_ text: String, arguments: [Argument]) {
        self.text = text
        self.arguments = arguments
    }

    /// A statement whose text holds `SQL.keyList`.
    init(_ text: String, keys: [Int64]) {
        self.init(text, arguments: [.list(keys.map(StoredValue.integer)), .value(.integer(Int64(keys.count)))])
    }

    static let keyList: String = rows(inList: 1, width: 1)

    /// A subquery over the list in parameter `number`, whose length is in the next one. The text is the same for any
    /// length, so one prepared statement serves them all, and SQLite's limit on parameters does not apply.
    static func rows(inList number: Int, width: Int) -> String {
        let items: String = (0..<width).map { "modelgen_item(?\(number), i + \($0)) AS c\($0)" }.joined(separator: ", ")
        return
            "(WITH RECURSIVE _n(i) AS (SELECT 0 UNION ALL SELECT i + \(width) FROM _n WHERE i + \(width) < ?\(number + 1))"
            + " SELECT \(items) FROM _n WHERE i < ?\(number + 1))"
    }

    package static func identifier(_ name: String) -> String { quote(name, with: "\"") }

    /// For the entity names in a partial index, which cannot take parameters, and in queries that must match it.
    package static func literal(_ text: String) -> String { quote(text, with: "'") }

    /// By scalar, since a quote followed by a combining mark is another `Character`.
    private static func quote(_ text: String, with mark: Unicode.Scalar) -> String {
        var result: String.UnicodeScalarView = String.UnicodeScalarView([mark])
        for scalar in text.unicodeScalars { result.append(contentsOf: scalar == mark ? [mark, mark] : [scalar]) }
        result.append(mark)
        return String(result)
    }
}

/// A prepared statement. `Connection` runs it.
final class Statement {
    /// Nil once its connection is closed.
    @exclusivity(unchecked) private(set) var handle: OpaquePointer?
    let text: String
    /// The first failure to bind since the last run, such as a value over SQLite's size limit.
    @exclusivity(unchecked) var bindStatus: Int32 = SQLITE_OK

    init(handle: OpaquePointer, text: String) {
        self.handle = handle
        self.text = text
    }

    deinit { finalize() }

    func finalize() {
        sqlite3_finalize(handle)
        handle = nil
    }

    @inline(__always)
    subscript(column: Int32) -> SQLCell { SQLCell(handle: sqlite3_column_value(handle, column)) }

    func bind(_ value: StoredValue, at index: Int32) {
        let status: Int32
        switch SQLValue(value) {
        case .null: status = sqlite3_bind_null(handle, index)
        case .integer(let whole): status = sqlite3_bind_int64(handle, index, whole)
        case .real(let number): status = sqlite3_bind_double(handle, index, number)
        case .text(let text):
            status = SQLValue.withBytes(of: text) {
                sqlite3_bind_text64(handle, index, $0, $1, SQLValue.copying, UInt8(SQLITE_UTF8))
            }
        case .blob(let data) where data.isEmpty: status = sqlite3_bind_zeroblob(handle, index, 0)
        case .blob(let data):
            status = data.withUnsafeBytes {
                sqlite3_bind_blob64(handle, index, $0.baseAddress, UInt64($0.count), SQLValue.copying)
            }
        }
        if status != SQLITE_OK { bindStatus = status }
    }

    func bind(_ arguments: [SQL.Argument]) {
        for (index, argument) in zip(Int32(1)..., arguments) {
            switch argument {
            case .value(let value):
                bind(value, at: index)
            case .list(let values):
                let list: UnsafeMutableRawPointer = Unmanaged.passRetained(SQLFunctions.List(values)).toOpaque()
                sqlite3_bind_pointer(handle, index, list, SQLFunctions.List.tag, SQLFunctions.releaseObject)
            case .ranking:
                let ranking = Unmanaged.passRetained(LocalizedRanking()).toOpaque()
                sqlite3_bind_pointer(handle, index, ranking, LocalizedRanking.tag, SQLFunctions.releaseObject)
            }
        }
    }
}
