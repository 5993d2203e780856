/// Brings the store's indexes to those of the new layout.
///
/// It goes by what an index covers, not by its name: SQLite keeps an index through the renaming of its table or
/// columns, but cannot rename the index itself. Until `enforce`, a plain index may stand in for a unique one.
struct IndexMigrator {
    private struct Stored {
        /// Its name, quoted for SQL.
        let name: String
        let isUnique: Bool
        /// As `IndexLayout.coverage`.
        let coverage: String
    }

    let wanted: [IndexLayout]
    let connection: Connection

    /// SQLite drops no column that an index uses.
    func drop(using column: Column, of table: TableLayout) throws {
        try drop(stored().filter { $0.coverage.hasPrefix("ON \(table.name) ") && $0.coverage.contains(column.name) })
    }

    func areAllPresent() throws -> Bool { Set(try stored().map(\.coverage)).isSuperset(of: wanted.map(\.coverage)) }

    func dropUnwanted() throws { _ = try missing(allowingStandIns: true) }

    /// Makes the indexes that are not unique, and if asked, stand-ins by which objects can be found by a unique key.
    func createPlain(withStandIns: Bool) throws {
        let missing = try missing(allowingStandIns: true).filter { withStandIns || $0.uniqueKey == nil }
        for (index, name) in try named(missing) { try connection.run(index.definition(named: name, isUnique: false)) }
    }

    /// Lets objects share a unique key for now.
    func relax() throws {
        try drop(stored().filter(\.isUnique))
        try createPlain(withStandIns: true)
    }

    func enforce() throws {
        for (index, name) in try named(missing(allowingStandIns: false)) {
            do {
                try connection.run(index.definition(named: name, isUnique: index.uniqueKey != nil))
            } catch let error as StoreError where error.code == .duplicate {
                let reason =
                    "is to be unique, but stored objects share a value. Remove the duplicates in a step: "
                    + "'modelgen lock --step NAME'"
                throw MigrationError([(index.uniqueKey ?? index.name, reason)])
            }
        }
    }

    /// Drops the indexes that serve no wanted one, and returns the wanted ones that none serves.
    private func missing(allowingStandIns: Bool) throws -> [IndexLayout] {
        var spare = Dictionary(grouping: try stored(), by: \.coverage)
        func take(_ index: IndexLayout, isUnique: Bool) -> Bool {
            guard let found = spare[index.coverage]?.firstIndex(where: { $0.isUnique == isUnique }) else {
                return false
            }
            spare[index.coverage]?.remove(at: found)
            return true
        }
        let missing = wanted.filter { !take($0, isUnique: $0.uniqueKey != nil) }
            .filter { !(allowingStandIns && take($0, isUnique: false)) }
        try drop(spare.values.flatMap { $0 })
        return missing
    }

    /// Each with a name that is free. An index that was kept through a rename may still have its own.
    private func named(_ indexes: [IndexLayout]) throws -> [(index: IndexLayout, name: String)] {
        guard !indexes.isEmpty else { return [] }
        var taken = Set(try stored().map { $0.name.lowercased() })
        return indexes.map { index in
            var name = index.name
            while !taken.insert(name.lowercased()).inserted { name = name.dropLast() + "#\"" }
            return (index, name)
        }
    }

    private func drop(_ indexes: [Stored]) throws {
        for index in indexes { try connection.run("DROP INDEX main.\(index.name)") }
    }

    /// The runtime's own indexes, which have a colon in their names.
    private func stored() throws -> [Stored] {
        var found: [Stored] = []
        let query = "SELECT name, sql FROM main.sqlite_master WHERE type = 'index' AND name LIKE '%:%' AND sql NOT NULL"
        try connection.run(SQL(query)) { row in
            let name = SQL.identifier(row[0].text)
            let isUnique = row[1].text.hasPrefix("CREATE UNIQUE")
            let start = "CREATE \(isUnique ? "UNIQUE " : "")INDEX \(name) ".utf8.count
            let coverage = String(decoding: row[1].text.utf8.dropFirst(start), as: UTF8.self)
            found.append(Stored(name: name, isUnique: isUnique, coverage: coverage))
        }
        return found
    }
}
