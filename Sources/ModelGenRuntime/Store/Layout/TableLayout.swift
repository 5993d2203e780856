/// The column of an attribute or a to-one.
package struct Column {
    /// Its name, quoted for SQL.
    package let name: String
    let slot: Int
    /// Its place in `TableLayout.selectList`.
    let position: Int32
    /// `int64` for a to-one, which holds the key of a row.
    let type: AttributeType

    /// Decimals and UUIDs are text, and must not be declared as anything that SQLite would round to a number.
    var declaration: String {
        switch type {
        case .int16, .int32, .int64, .bool: name + " INTEGER"
        case .double, .float, .date: name + " REAL"
        case .binary, .transformable: name + " BLOB"
        case .string, .uuid, .url, .decimal, .composite, .undefined: name + " TEXT"
        }
    }
}

/// The one table of an entity and all its sub-entities.
package final class TableLayout {
    /// Its index in `StoreLayout.tables`.
    let id: Int
    /// Its name, quoted for SQL.
    package let name: String
    let root: ResolvedEntity
    /// Whether rows say which entity they are. Only a hierarchy needs that.
    let hasEntityColumn: Bool
    let columns: [Column]
    /// `_id`, `_version`, `_entity` if there is one, and every column.
    let columnNames: [String]
    /// `columnNames` as what follows SELECT, in a query that calls the table `t0`.
    let selectList: String
    private let columnsByProperty: [ObjectIdentifier: Column]

    init(root: ResolvedEntity, name: String, id: Int) {
        self.id = id
        self.name = name
        self.root = root
        hasEntityColumn = !root.children.isEmpty
        let internalNames = root.internalColumns
        let stored = root.columnProperties.sorted { ($0.name, $0.owner.name) < ($1.name, $1.owner.name) }
        var names = NameAllocator(reserving: ["_id", "_version", "_entity"])
        columns = stored.enumerated().map { index, property in
            Column(
                name: names.take(property.name, or: property.qualifiedName), slot: property.slot,
                position: Int32(internalNames.count + index), type: (property as? ResolvedAttribute)?.type ?? .int64)
        }
        columnsByProperty = Dictionary(uniqueKeysWithValues: zip(stored.map(ObjectIdentifier.init), columns))
        columnNames = internalNames + columns.map(\.name)
        selectList = columnNames.map { "t0." + $0 }.joined(separator: ", ")
    }

    /// Nil for a transient and for a to-many.
    func column(of property: ResolvedProperty) -> Column? { columnsByProperty[ObjectIdentifier(property)] }

    /// No column is NOT NULL: a save judges its final state, and passes through others on the way.
    func definition(named name: String) -> String {
        let parts: [String] =
            ["_id INTEGER PRIMARY KEY", "_version INTEGER"] + (hasEntityColumn ? ["_entity TEXT"] : [])
        return "CREATE TABLE \(name) (\((parts + columns.map(\.declaration)).joined(separator: ", ")))"
    }
}
