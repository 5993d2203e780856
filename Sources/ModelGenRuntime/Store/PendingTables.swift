/// A context's unsaved changes as temporary tables, which its queries read on top of the store's.
///
/// So there is one evaluator, SQLite, for saved and unsaved objects alike. Temporary tables belong to their
/// connection: writing them takes no lock on the store, and no one else sees them.
final class PendingTables {
    private let connection: Connection
    private let layout: StoreLayout
    /// The temporary tables that hold rows, by the name of the table that each lies over.
    private var inUse: [String: String] = [:]
    private var insertions: [ObjectIdentifier: Statement] = [:]

    /// What has changed since the last flush. Writing only that keeps fetching between inserts linear.
    private var objects: [ManagedObject]
    private var pairs: [(members: Members, key: Int64)] = []

    /// Starts with all that has changed so far.
    init(connection: Connection, layout: StoreLayout, objects: [ManagedObject], members: [Members]) {
        self.connection = connection
        self.layout = layout
        self.objects = objects
        for members in members { for key in members.edits.keys { note(key, in: members) } }
    }

    func note(_ object: ManagedObject) { objects.append(object) }

    func note(_ key: Int64, in members: Members) {
        if members.link.tableName != nil { pairs.append((members, key)) }
    }

    func flush() throws {
        func write() throws {
            for object in objects { try put(object) }
            for (members, key) in pairs { try put(key, in: members) }
        }
        if objects.count + pairs.count > 2 { try connection.transaction(isWriting: false, write) } else { try write() }
        for object in objects { object.state.remove(.unflushed) }
        objects.removeAll(keepingCapacity: true)
        pairs.removeAll(keepingCapacity: true)
    }

    func covers(_ source: RowSource) -> Bool { !inUse.isEmpty && inUse[source.name] != nil }

    /// A query for the rows of a table as the context sees them; nil where it has changed none.
    ///
    /// The filter stands in both halves, since SQLite would not move a correlated term there by itself.
    func merged(_ source: RowSource, as alias: String, where filter: String) -> String? {
        guard let name = inUse[source.name] else { return nil }
        let (identity, marker): (String, String) =
            switch source {
            case .entities: ("p._id = \(alias)._id", "_version")
            case .pairs: ("p.owner = \(alias).owner AND p.member = \(alias).member", "position")
            }
        return
            "SELECT * FROM main.\(source.name) \(alias) WHERE \(filter) AND NOT EXISTS (SELECT 1 FROM temp.\(name) p WHERE \(identity))"
            + " UNION ALL SELECT * FROM temp.\(name) \(alias) WHERE \(filter) AND \(alias).\(marker) IS NOT NULL"
    }

    /// Records an object as it is now. A row without a version hides the store's, and is itself left out.
    private func put(_ object: ManagedObject) throws {
        let entity: EntityLayout = object.layout
        guard object.graph.overridesRow(object) else {
            guard let name = inUse[entity.table.name] else { return }
            return try connection.run(SQL("DELETE FROM temp.\(name) WHERE _id = ?", [.integer(object.key)]))
        }
        let statement: Statement =
            try insertions[ObjectIdentifier(entity)]
            ?? connection.prepare(
                entity.insertion(into: "temp." + table(over: .entities(entity.table)), verb: "REPLACE"))
        insertions[ObjectIdentifier(entity)] = statement
        entity.bindRow(
            key: object.key, version: object.isDeleted ? nil : object.version, values: object.values, to: statement)
        try connection.write(statement)
    }

    /// Records whether a pair is in its link table. Without an edit, the store's word on it stands.
    private func put(_ key: Int64, in members: Members) throws {
        guard let source = members.link.edges?.source else { return }
        let name: String = try table(over: source)
        let text: String =
            members.edits[key].map { "REPLACE INTO temp.\(name) VALUES (?, ?, \($0 == .remove ? "NULL" : "0"))" }
            ?? "DELETE FROM temp.\(name) WHERE owner = ? AND member = ?"
        try connection.run(SQL(text, [.integer(members.owner), .integer(key)]))
    }

    private func table(over source: RowSource) throws -> String {
        if let name = inUse[source.name] { return name }
        let name: String
        let definition: String
        var indexed: [[String]] = layout.indexes.filter { $0.table == source.name }.map(\.columns)
        switch source {
        case .entities(let table):
            name = "_modelgen_rows\(table.id)"
            definition = table.definition(named: "IF NOT EXISTS temp." + name)
        case .pairs(let link, _):
            name = "_modelgen_link\(link.id)"
            definition = Link.definition(named: "IF NOT EXISTS temp." + name)
            indexed = [["member"]]
        }
        try connection.run(definition)
        // None is unique: until the save, keys may collide.
        for (number, columns) in indexed.enumerated() {
            try connection.run(
                "CREATE INDEX IF NOT EXISTS temp.\(name)_\(number) ON \(name) (\(columns.joined(separator: ", ")))")
        }
        // The table may hold what an earlier save or context left in it.
        try connection.run("DELETE FROM temp.\(name)")
        inUse[source.name] = name
        return name
    }
}
