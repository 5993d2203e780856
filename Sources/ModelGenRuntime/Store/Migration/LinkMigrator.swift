/// Carries relationships through a migration as plain (owner, member) pairs, whatever way they were and will be stored.
///
/// It handles only the links that the plan does not keep.
struct LinkMigrator {
    let plan: MigrationPlan
    /// The names whose values may be lost.
    let accepted: Set<String>
    let connection: Connection

    private var links: [Link] { plan.rewrittenLinks }

    /// Copies the pairs out of the old tables. Each goes to both directions, which fills an inverse that is new.
    func setAside() throws {
        try connection.run(
            "CREATE TEMP TABLE _modelgen_pairs (link INTEGER, owner INTEGER, member INTEGER, position INTEGER,"
                + " PRIMARY KEY (link, owner, member)) WITHOUT ROWID")
        // A link's own pairs come first, since only they know its order.
        for isReversed in [false, true] {
            for link in links {
                for (entity, source) in plan.sources(of: isReversed ? link.inverse : link) {
                    guard let edges = source.edges else { continue }
                    let (owner, member): (String, String) =
                        isReversed ? (edges.member, edges.owner) : (edges.owner, edges.member)
                    let filter =
                        entity.table.hasEntityColumn ? " AND o._entity = \(SQL.literal(entity.name))" : ""
                    try connection.run(
                        "INSERT OR IGNORE INTO temp._modelgen_pairs SELECT \(link.id), e.\(owner), e.\(member),"
                            + " e.\(isReversed ? member : edges.position) FROM main.\(edges.source.name) e"
                            + " JOIN main.\(entity.table.name) o ON o._id = e.\(edges.owner) WHERE e.\(edges.member) IS NOT NULL"
                            + filter)
                }
            }
        }
    }

    /// Writes the pairs whose objects both still exist and still fit the link.
    func restore() throws {
        for link in links {
            try connection.run(
                "DELETE FROM temp._modelgen_pairs WHERE link = \(link.id)"
                    + " AND NOT (\(exists("owner", in: link.owner)) AND \(exists("member", in: link.destination)))")
        }
        for link in links where link.toOneSlot != nil { try keepOneMember(of: link) }
        for link in links {
            let pairs = "FROM temp._modelgen_pairs p WHERE p.link = \(link.id)"
            switch link.storage {
            case .column(let column):
                try connection.run(
                    "UPDATE \(link.owner.table.name) AS t0 SET \(column.name) = (SELECT p.member \(pairs) AND p.owner = t0._id)"
                        + " WHERE t0._id IN (SELECT p.owner \(pairs))"
                )
            case .table(let name):
                let position =
                    link.isOrdered ? "row_number() OVER (PARTITION BY p.owner ORDER BY p.position, p.member)" : "0"
                try connection.run("INSERT INTO \(name) SELECT p.owner, p.member, \(position) \(pairs)")
            case .mirror, .transient:
                break
            }
        }
        try connection.run("DROP TABLE temp._modelgen_pairs")
    }

    private func exists(_ column: String, in entity: EntityLayout) -> String {
        let filter = entity.membership(prefix: "t0.").map { " AND " + $0 } ?? ""
        return "EXISTS (SELECT 1 FROM main.\(entity.table.name) t0 WHERE t0._id = _modelgen_pairs.\(column)\(filter))"
    }

    /// Drops all but the first member of each owner of a to-one, where the caller has accepted that.
    private func keepOneMember(of link: Link) throws {
        let pairs = "FROM temp._modelgen_pairs WHERE link = \(link.id)"
        let ranks = "SELECT owner, member, row_number() OVER (PARTITION BY owner ORDER BY position, member) AS place"
        var surplus: [[StoredValue]] = []
        try connection.run(SQL("SELECT owner, member FROM (\(ranks) \(pairs)) WHERE place > 1")) {
            surplus.append([.integer($0[0].integer), .integer($0[1].integer)])
        }
        let subjects: [String] = [link, link.inverse].compactMap(\.relationship?.qualifiedName)
        if !surplus.isEmpty, let subject = subjects.first, accepted.isDisjoint(with: subjects) {
            let remedy = "Keep only the first with 'modelgen lock --drop \(subject)'"
            throw MigrationError([(subject, "is to be a to-one, but a stored object has several members. " + remedy)])
        }
        let removal = "DELETE FROM temp._modelgen_pairs WHERE link = ? AND owner = ? AND member = ?"
        for pair in surplus {
            try connection.run(SQL(removal, [link.id.storedValue] + pair))
            try connection.run(SQL(removal, [link.inverse.id.storedValue] + pair.reversed()))
        }
    }
}
