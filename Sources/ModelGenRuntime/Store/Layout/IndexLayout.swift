/// One SQL index.
struct IndexLayout: Hashable {
    /// Quoted.
    let name: String
    /// Quoted.
    let table: String
    /// Quoted.
    let columns: [String]
    /// Where it stands for a unique key: the entity and the key's properties.
    let uniqueKey: String?
    /// What follows the name in its definition: the table, the terms and any filter.
    let coverage: String

    private init(
        name: String, table: String, columns: [String], terms: [String]? = nil, uniqueKey: String? = nil,
        filter: String? = nil
    ) {
        self.name = name
        self.table = table
        self.columns = columns
        self.uniqueKey = uniqueKey
        coverage =
            "ON \(table) (\((terms ?? columns).joined(separator: ", ")))"
            + (filter.map { " WHERE " + $0 } ?? "")
    }

    var definition: String { definition(named: name, isUnique: uniqueKey != nil) }

    func definition(named name: String, isUnique: Bool) -> String {
        "CREATE \(isUnique ? "UNIQUE " : "")INDEX \(name) \(coverage)"
    }

    /// The index by which a link is read backwards: by a filter on a to-one, or by an inverse that has no storage.
    init?(link: Link, names: inout NameAllocator) {
        guard let edges = link.edges, let relationship = link.relationship,
            link.toOneSlot != nil || link.inverse.isMirror
        else { return nil }
        self.init(
            name: names.take("link:" + relationship.qualifiedName), table: edges.source.name, columns: [edges.member])
    }

    /// The indexes for an entity's own unique keys, and those that the model asks for.
    static func all(of entity: EntityLayout, names: inout NameAllocator) -> [IndexLayout] {
        var indexes: [IndexLayout] = []
        let table: TableLayout = entity.table
        for key in entity.resolved.ownUniqueKeys {
            let columns: [String] = key.compactMap(table.column).map(\.name)
            guard columns.count == key.count else { continue }
            let label: String = entity.name + "." + key.map(\.name).joined(separator: ",")
            // In a column that the entity declares, other entities' rows are NULL and so never collide.
            let filter: String? = key.contains { $0.owner === entity.resolved } ? nil : entity.membership(prefix: "")
            indexes.append(
                IndexLayout(
                    name: names.take("unique:" + label), table: table.name, columns: columns, uniqueKey: label,
                    filter: filter))
            // A query on a sub-entity of this one cannot use the partial index.
            if filter != nil, entity.hasSubentities {
                indexes.append(IndexLayout(name: names.take("key:" + label), table: table.name, columns: columns))
            }
        }
        for index in entity.resolved.description.indexes {
            // Expressions, transients and to-manys have no column; the elements before the first of them still help.
            let elements: [(column: Column?, isDescending: Bool)] = index.elements.map {
                ($0.property.flatMap(entity.resolved.property(named:)).flatMap(table.column), $0.isDescending)
            }
            let columns: [String] = elements.prefix { $0.column != nil }.compactMap(\.column?.name)
            guard !columns.isEmpty else { continue }
            indexes.append(
                IndexLayout(
                    name: names.take("index:\(entity.name).\(index.name)"), table: table.name, columns: columns,
                    terms: zip(columns, elements).map { $1.isDescending ? $0 + " DESC" : $0 }))
        }
        return indexes
    }
}
