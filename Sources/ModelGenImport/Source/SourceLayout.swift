/// Where a Core Data store keeps each property of its model.
///
/// Some names cannot be computed, so they are looked for among the store's own. In the end every table and column must
/// have been claimed by the model or be known as Core Data's bookkeeping: anything else may hold data that would be lost.
struct SourceLayout {
    /// Where the (owner, member) pairs of a to-many are.
    struct Pairs {
        enum Kind {
            /// The column of the inverse, in the members' table.
            case inverseColumn
            /// A column of its own in the members' table, since it has no inverse.
            case ownColumn
            case joinTable
            /// The join table of a relationship that is its own inverse, where a row also counts backwards.
            case reflexiveTable(reverseOrder: String?)
        }

        let kind: Kind
        let table: String
        let owner: String
        let member: String
        /// What sorts the members of an ordered one.
        var order: String?
    }

    private static let bookkeeping: Set<String> = [
        "Z_METADATA", "Z_PRIMARYKEY", "Z_MODELCACHE", "ACHANGE", "ATRANSACTION", "ATRANSACTIONSTRING",
    ]

    let model: ResolvedModel
    let numbers: EntityNumbers
    /// By the name of the root entity.
    private var tablesByRoot: [String: EntityTable] = [:]
    /// By the qualified name of a stored to-many.
    private var pairsByName: [String: Pairs] = [:]
    /// The columns that have been explained, by table.
    private var claimed: [String: Set<String>] = [:]
    private let catalog: SourceCatalog

    init(model: ResolvedModel, catalog: SourceCatalog) throws {
        self.model = model
        self.catalog = catalog
        numbers = try EntityNumbers(model: model, catalog: catalog)
        for root in model.entities where root.parent == nil {
            let table = try EntityTable(root: root, model: model, numbers: numbers, catalog: catalog)
            tablesByRoot[root.name] = table
            claimed[table.name] = Set(["Z_PK", "Z_ENT", "Z_OPT"] + table.fields.map(\.column))
        }
        for relationship in relationships {
            if relationship.isToMany {
                try findPairs(of: relationship)
            } else {
                claimCompanions(of: relationship)
            }
        }
        for table in tables { try findOrderColumns(in: table) }
        try requireAllClaimed()
    }

    /// In the order of their entities' numbers.
    var tables: [EntityTable] { tablesByRoot.values.sorted { numbers[$0.root] < numbers[$1.root] } }

    /// The relationships that are stored, which is all but the transient ones.
    var relationships: [ResolvedRelationship] { model.entities.flatMap(\.ownRelationships).filter { !$0.isTransient } }

    var cloudKitTables: [String] { catalog.tables.keys.filter { $0.hasPrefix("ANSCK") && claimed[$0] == nil } }

    func table(of entity: ResolvedEntity) -> EntityTable {
        guard let table = tablesByRoot[entity.root.name] else { fatalError("every root was given a table") }
        return table
    }

    /// Nil for a to-one.
    func pairs(of relationship: ResolvedRelationship) -> Pairs? { pairsByName[relationship.qualifiedName] }

    // MARK: Relationships

    /// Core Data's inverse, which unlike the runtime's need not fit or name this one back.
    private func inverse(of relationship: ResolvedRelationship) -> ResolvedRelationship? {
        guard let name = relationship.description.inverse else { return relationship.inverse }
        return relationship.destination.property(named: name) as? ResolvedRelationship
    }

    /// A to-one may have a column for its target's entity, which the target's own row tells as well. It may also have
    /// one for the order of an inverse that is not stored.
    private mutating func claimCompanions(of toOne: ResolvedRelationship) {
        let table = table(of: toOne.owner)
        let name = toOne.name.uppercased()
        var prefixes = ["Z\(numbers[toOne.destination])_" + name]
        let inverse = inverse(of: toOne)
        if (inverse?.isOrdered == true && inverse?.isTransient == true)
            || [toOne, inverse].contains(where: { $0?.traits.xcodeSettings["ordered"] == "YES" })
        {
            prefixes.append("Z_FOK_" + name)
        }
        claimed[table.name, default: []].formUnion(table.columns.filter { prefixes.contains(where: $0.isNumbered) })
    }

    private mutating func findPairs(of toMany: ResolvedRelationship) throws {
        let members = table(of: toMany.destination)
        let inverse = inverse(of: toMany).flatMap { $0.isTransient ? nil : $0 }
        let pairs: Pairs?
        if let own = ownColumn(of: toMany, in: members) {
            pairs = own
        } else if let inverse, !inverse.isToMany {
            pairs = members.fields(of: inverse).first.map {
                Pairs(kind: .inverseColumn, table: members.name, owner: $0.column, member: "Z_PK")
            }
        } else {
            pairs = inverse.flatMap { joinTable(of: toMany, inverse: $0) }
        }
        guard let pairs else { throw catalog.layoutError("no table or column holds \(toMany.qualifiedName)") }
        pairsByName[toMany.qualifiedName] = pairs
        claimed[pairs.table, default: []].formUnion([pairs.owner, pairs.member] + [pairs.order].compactMap { $0 })
        if case .reflexiveTable(let order?) = pairs.kind { claimed[pairs.table]?.insert(order) }
    }

    /// The members are stored as if they had a to-one named after the owner's number and the to-many.
    private mutating func ownColumn(of toMany: ResolvedRelationship, in members: EntityTable) -> Pairs? {
        let number = numbers[toMany.owner]
        let name = "\(number)\(toMany.name.uppercased())"
        guard members.columns.contains("Z" + name) else { return nil }
        claimed[members.name]?.insert("Z\(number)_" + name)
        let order = toMany.isOrdered ? ["Z_FOK_" + name, "Z_FOK_Z" + name].first(where: members.columns.contains) : nil
        return Pairs(kind: .ownColumn, table: members.name, owner: "Z" + name, member: "Z_PK", order: order)
    }

    /// Either side may name the table. Each side has a column that holds its targets, perhaps with a number after it.
    private func joinTable(of toMany: ResolvedRelationship, inverse: ResolvedRelationship) -> Pairs? {
        func stem(_ side: ResolvedRelationship) -> String { "\(numbers[side.destination])\(side.name.uppercased())" }
        for side in [toMany, inverse] {
            let table = "Z_\(numbers[side.owner])\(side.name.uppercased())"
            guard let columns = catalog.tables[table] else { continue }
            // Of `items` and `items2`, the column Z_1ITEMS2 fits both, and the other only one.
            func column(_ prefix: String, of side: ResolvedRelationship, besides other: ResolvedRelationship) -> String?
            {
                let fitting = columns.filter { $0.isNumbered(prefix + stem(side)) }.sorted()
                let isShorter = stem(side).count < stem(other).count
                return fitting.first { !isShorter || !$0.isNumbered(prefix + stem(other)) } ?? fitting.first
            }
            let isReflexive = inverse === toMany
            guard let member = column("Z_", of: toMany, besides: inverse),
                let owner = isReflexive ? "REFLEXIVE" : column("Z_", of: inverse, besides: toMany),
                columns.contains(owner), owner != member
            else { continue }
            let reverseOrder = toMany.isOrdered && columns.contains("FOK_REFLEXIVE") ? "FOK_REFLEXIVE" : nil
            return Pairs(
                kind: isReflexive ? .reflexiveTable(reverseOrder: reverseOrder) : .joinTable, table: table,
                owner: owner,
                member: member, order: toMany.isOrdered ? column("Z_FOK_", of: toMany, besides: inverse) : nil)
        }
        return nil
    }

    /// An ordered one-to-many is sorted by a column named after its inverse, with the number of the inverse's column
    /// or with one of its own.
    private mutating func findOrderColumns(in table: EntityTable) throws {
        let ordered = relationships.filter { $0.isOrdered && pairs(of: $0)?.table == table.name }
        let inverses = table.fields.filter { field in ordered.contains { pairs(of: $0)?.owner == field.column } }
        let alike = inverses.map { "Z_FOK_" + $0.column.dropFirst() }
        let names =
            alike.allSatisfy(table.columns.contains)
            ? alike
            : EntityTable.numbered(inverses.map { "Z_FOK_" + $0.property.name.uppercased() }, among: table.columns)
        for (inverse, name) in zip(inverses, names ?? []) {
            claimed[table.name]?.insert(name)
            for toMany in ordered where pairs(of: toMany)?.owner == inverse.column {
                pairsByName[toMany.qualifiedName]?.order = name
            }
        }
    }

    private func requireAllClaimed() throws {
        if let unsorted = relationships.first(where: { $0.isOrdered && pairs(of: $0)?.order == nil }) {
            throw catalog.layoutError("no column holds the order of \(unsorted.qualifiedName)")
        }
        let ignored = Self.bookkeeping.union(cloudKitTables)
        let unexplained = catalog.tables.filter { !ignored.contains($0.key) }.flatMap { table, columns in
            claimed[table].map { columns.subtracting($0).map { "the column \(table).\($0)" } } ?? ["the table \(table)"]
        }
        guard !unexplained.isEmpty else { return }
        throw catalog.layoutError("nothing in the model explains \(unexplained.sorted().joined(separator: ", "))")
    }
}

extension String {
    /// Whether it is `stem`, alone or followed by digits.
    fileprivate func isNumbered(_ stem: String) -> Bool {
        hasPrefix(stem) && dropFirst(stem.count).allSatisfy(\.isNumber)
    }
}
