import CModelGenSQLite

/// Asks SQLite's authorizer which columns a statement would read, without running it.
enum ColumnReads {
    /// The name of a column is empty for a table of which the statement needs only the rows.
    typealias Columns = [(table: String, column: String)]

    static func of(_ text: String, in connection: Connection) throws -> Columns {
        var columns: Columns = []
        try connection.withHandle { handle in
            try withUnsafeMutablePointer(to: &columns) { found in
                sqlite3_set_authorizer(
                    handle,
                    { found, action, table, column, _, _ in
                        guard action == SQLITE_READ, let table, let column else { return SQLITE_OK }
                        found?.assumingMemoryBound(to: Columns.self).pointee
                            .append((String(cString: table), String(cString: column)))
                        return SQLITE_OK
                    }, found)
                defer { sqlite3_set_authorizer(handle, nil, nil) }
                _ = try connection.database.prepare(text)
            }
        }
        return columns
    }
}
