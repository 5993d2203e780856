/// Keeps SQLite's statistics fresh, by which it chooses between the indexes of a table.
///
/// Without them it takes a Boolean's index for as selective as any. Gathering them reads the table's indexes whole,
/// since a sample misjudges just that case. So it is done only once half as many rows have been written as the table
/// had, which comes to a constant cost for each. Only the holder of the store's write lock uses this.
final class Statistics {
    /// With fewer rows, any plan is quick.
    private static let leastRows: Int = 1000

    /// By `TableLayout.id`: how many more rows can be written before the statistics are gathered again.
    private var allowances: [Int: Int] = [:]

    /// `counts` has the number of rows that the open transaction has written, by `TableLayout.id`.
    func didWrite(_ counts: [Int], layout: StoreLayout, in connection: Connection) throws {
        for (table, count) in zip(layout.tables, counts) where count > 0 {
            let allowance = try allowances[table.id].map { $0 - count } ?? firstAllowance(table, layout, connection)
            allowances[table.id] = allowance > 0 ? allowance : max(Self.leastRows, try gather(table, connection) / 2)
        }
    }

    /// What earlier runs of the program have written shows only in the number of rows.
    private func firstAllowance(_ table: TableLayout, _ layout: StoreLayout, _ connection: Connection) throws -> Int {
        let indexes = layout.indexes.filter { $0.table == table.name }
        let plain = indexes.filter { $0.uniqueKey == nil && $0.filter == nil }
        guard indexes.count > 1, !plain.isEmpty else { return .max }
        let recorded = try entries(of: table, connection)
        let isWhole = plain.allSatisfy { index in recorded.contains { SQL.identifier($0.index) == index.name } }
        let then = isWhole ? recorded.map(\.numbers[0]).max() ?? 0 : 0
        let now = Int(try connection.integer("SELECT count(*) FROM main.\(table.name)") ?? 0)
        return max(Self.leastRows, then / 2) - abs(now - then)
    }

    /// Returns the number of rows.
    private func gather(_ table: TableLayout, _ connection: Connection) throws -> Int {
        try connection.run("ANALYZE main.\(table.name)")
        let entries = try entries(of: table, connection)
        // Where nearly all rows share a value, SQLite would stop using the index, even to find the few others. That
        // would make following a relationship read a whole table, so those keep at most the 10 that it assumes anyway.
        for (index, numbers) in entries {
            let most = index.hasPrefix("link:") ? 10 : max(1, numbers[0] / 2)
            let text = ([numbers[0]] + numbers.dropFirst().map { min($0, most) }).map(String.init).joined(
                separator: " ")
            try connection.run(
                SQL("UPDATE main.sqlite_stat1 SET stat = ? WHERE idx = ?", [.string(text), .string(index)]))
        }
        // This connection reads the statistics again when told to, and the others when the schema has changed.
        try connection.run("ANALYZE main.sqlite_master")
        try connection.run("CREATE VIEW main._modelgen_analyzed AS SELECT 1")
        try connection.run("DROP VIEW main._modelgen_analyzed")
        return entries.map(\.numbers[0]).max() ?? 0
    }

    /// For each index, its number of rows, and then how many share a value of its first column, its first two, and so on.
    private func entries(of table: TableLayout, _ connection: Connection) throws -> [(index: String, numbers: [Int])] {
        guard try connection.integer("SELECT 1 FROM main.sqlite_master WHERE name = 'sqlite_stat1'") != nil else {
            return []
        }
        var entries: [(index: String, numbers: [Int])] = []
        try connection.run(SQL("SELECT tbl, idx, stat FROM main.sqlite_stat1")) { row in
            let numbers = row[2].text.split(separator: " ").compactMap { UInt32($0).map(Int.init) }
            if SQL.identifier(row[0].text).lowercased() == table.name.lowercased(), !numbers.isEmpty {
                entries.append((row[1].text, numbers))
            }
        }
        return entries
    }
}
