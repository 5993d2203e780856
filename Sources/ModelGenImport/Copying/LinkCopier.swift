/// Copies the to-manys into the attached draft, once its rows and their to-ones are there.
///
/// Where Core Data stores a link twice and the runtime once, or counts on the two agreeing, it also finds where they
/// do not.
struct LinkCopier {
    let database: SourceDatabase
    let layout: SourceLayout
    let keys: KeyMap
    let draft: StoreDraft
    let report: ReportBuilder
    /// The join tables whose dangling keys have been counted, which both sides would do otherwise.
    var countedTables: Set<String> = []

    /// The relationships in the order in which to copy them: first those that the runtime stores.
    var relationships: [ResolvedRelationship] {
        let all = layout.relationships
        return all.filter { draft.linkTable(of: $0) != nil } + all.filter { draft.linkTable(of: $0) == nil }
    }

    mutating func copy(_ relationship: ResolvedRelationship) throws {
        guard let pairs = layout.pairs(of: relationship) else { return try mendOneToOne(relationship) }
        guard let table = draft.linkTable(of: relationship) else {
            return try compare(pairs, withInverseOf: relationship)
        }
        // Core Data's sparse order keys serve as they are, since the runtime too sorts by them and then by key.
        let position = "coalesce(CAST(position AS INTEGER), \(Int32.min))"
        let copied = try database.run(
            "INSERT OR IGNORE INTO draft.\(table) SELECT owner, member, \(position)"
                + " FROM (\(links(of: relationship, in: pairs))) ORDER BY owner, member")

        let stored: Int
        switch pairs.kind {
        case .inverseColumn: return  // The to-one has counted them.
        case .ownColumn: stored = try database.count(ownedRows(of: relationship, in: pairs))
        case .joinTable, .reflexiveTable:
            guard countedTables.insert(pairs.table).inserted else { return }
            stored = try database.count("(\(storedPairs(pairs)))")
        }
        report.note(.danglingKey, relationship.qualifiedName, count: stored - copied)
    }

    /// The query for `owner`, `member` and `position` as a join table has them.
    private func storedPairs(_ pairs: SourceLayout.Pairs) -> String {
        let table = "main." + SQL.identifier(pairs.table)
        let (owner, member) = (SQL.identifier(pairs.owner), SQL.identifier(pairs.member))
        func position(_ column: String?) -> String { column.map { "p." + SQL.identifier($0) } ?? "0" }
        let forward =
            "SELECT p.\(owner) AS owner, p.\(member) AS member, \(position(pairs.order)) AS position"
            + " FROM \(table) p NOT INDEXED"
        guard case .reflexiveTable(let reverseOrder) = pairs.kind else { return forward }
        return forward + " UNION ALL SELECT p.\(member), p.\(owner), \(position(reverseOrder)) FROM \(table) p"
            + " WHERE NOT EXISTS (SELECT 1 FROM \(table) q WHERE q.\(owner) = p.\(member) AND q.\(member) = p.\(owner))"
    }

    /// The same with the keys of the copy, for the pairs whose objects exist and fit the relationship.
    private func links(of toMany: ResolvedRelationship, in pairs: SourceLayout.Pairs) -> String {
        let (owners, members) = (layout.table(of: toMany.owner), layout.table(of: toMany.destination))
        let rows: String
        let position: String
        if pairs.table == members.name {
            rows =
                "\(members.source(as: "m")) CROSS JOIN \(owners.source(as: "o")) ON o.Z_PK = m.\(SQL.identifier(pairs.owner))"
            position = pairs.order.map { "m." + SQL.identifier($0) } ?? "0"
        } else {
            rows =
                "(\(storedPairs(pairs))) s CROSS JOIN \(owners.source(as: "o")) ON o.Z_PK = s.owner"
                + " CROSS JOIN \(members.source(as: "m")) ON m.Z_PK = s.member"
            position = "s.position"
        }
        return "SELECT \(keys.newKey(in: owners, as: "o")) AS owner, \(keys.newKey(in: members, as: "m")) AS member,"
            + " \(position) AS position FROM \(rows)"
            + " WHERE \(layout.numbers.membership(of: toMany.owner, as: "o"))"
            + " AND \(layout.numbers.membership(of: toMany.destination, as: "m"))"
    }

    /// The members' rows that name an owner.
    private func ownedRows(of toMany: ResolvedRelationship, in pairs: SourceLayout.Pairs) -> String {
        "\(layout.table(of: toMany.destination).source(as: "m")) WHERE m.\(SQL.identifier(pairs.owner)) IS NOT NULL"
            + " AND \(layout.numbers.membership(of: toMany.destination, as: "m"))"
    }

    /// The runtime reads this to-many from its inverse. Core Data keeps it apart if it does not name that inverse.
    private func compare(_ pairs: SourceLayout.Pairs, withInverseOf toMany: ResolvedRelationship) throws {
        guard case .ownColumn = pairs.kind, let inverse = toMany.inverse else { return }
        let match: String
        if let column = draft.column(of: inverse) {
            match = "draft.\(draft.table(of: inverse.owner)) i WHERE i._id = l.member AND i.\(column) = l.owner"
        } else if let table = draft.linkTable(of: inverse) {
            match = "draft.\(table) i WHERE i.owner = l.member AND i.member = l.owner"
        } else {
            return
        }
        let kept = try database.count("(\(links(of: toMany, in: pairs))) l WHERE EXISTS (SELECT 1 FROM \(match))")
        let stored = try database.count(ownedRows(of: toMany, in: pairs))
        report.note(.oneSidedLink, toMany.qualifiedName, count: stored - kept)
    }

    /// A delete finds the references to its object through the inverse, so a link that only one side has would dangle.
    private func mendOneToOne(_ toOne: ResolvedRelationship) throws {
        guard let inverse = toOne.inverse, let column = draft.column(of: toOne), let back = draft.column(of: inverse),
            toOne.description.inverse != nil, inverse.description.inverse != nil
        else { return }
        let (owners, targets) = ("draft." + draft.table(of: toOne.owner), "draft." + draft.table(of: inverse.owner))
        let completed = try database.run(
            "UPDATE \(targets) AS t SET \(back) = o._id FROM \(owners) o WHERE o.\(column) = t._id AND t.\(back) IS NULL"
        )
        let cleared = try database.run(
            "UPDATE \(owners) AS o SET \(column) = NULL WHERE o.\(column) IS NOT NULL"
                + " AND NOT EXISTS (SELECT 1 FROM \(targets) t WHERE t._id = o.\(column) AND t.\(back) = o._id)")
        report.note(.oneSidedLink, toOne.qualifiedName, count: completed + cleared)
    }
}
