/// Deletes what a request finds straight in the store, with the result that `ObjectDeleter` and a save would have.
///
/// `RowRemoval` writes. This decides whether that may be done without objects, refuses what a save would refuse, and
/// computes the derived attributes of the rows that stay.
struct StoreDeletion {
    private let graph: ObjectGraph
    private let rows: RowWriter
    private var removal: RowRemoval
    private var failures: [ValidationError.Failure] = []
    /// Nil where nobody listens, since it holds every key.
    private var change: ChangeSet?

    /// Returns how many objects the request found; nil, with nothing deleted, where a hook must see one that would go.
    static func run<Root: ManagedObject>(_ request: EntityRequest<Root>, in graph: ObjectGraph) throws -> Int? {
        let query = try graph.fetcher.query(request)
        let entity = query.entity
        // A fetch leaves out the rows that are not loaded as the class that was asked for.
        guard graph.model.classes[entity.resolved.index] is Root.Type else { return nil }
        let specification = request.specification
        let takesAll =
            specification.condition == .constant(true) && !specification.isWindow
            && entity.resolved.parent == nil
        // Whoever begins to listen during the transaction is told that anything may have changed.
        var change: ChangeSet? = ChangeSet(isExternal: true)
        func announcement() -> ChangeSet? { change }
        return try graph.session.write(announcing: announcement) { rows in
            var deletion = StoreDeletion(
                graph: graph, rows: rows, removal: RowRemoval(rows: rows, layout: graph.model.layout))
            let count = try deletion.removal.collect(query.keys(isOrdered: false), of: entity.table)
            let needsObjects = try deletion.reachesHook()
            if needsObjects || count == 0 {
                change = nil
            } else {
                try deletion.delete(emptying: takesAll ? entity.table : nil)
                change = deletion.change ?? change
            }
            try deletion.removal.forgetKeys()
            return needsObjects ? nil : count
        }
    }

    private func reachesHook() throws -> Bool {
        try removal.tables.flatMap(\.root.family).contains { entity in
            guard graph.model.classes[entity.index] is any PreparesForDeletion.Type else { return false }
            let layout = graph.model.layout[entity]
            return try !keys(of: layout, among: removal.removedKeys(of: layout.table), limit: 1).isEmpty
        }
    }

    private mutating func delete(emptying emptied: TableLayout?) throws {
        for (link, edges) in removal.tables.flatMap(removal.links) where link.deleteRule == .deny {
            let counts = "SELECT e.\(edges.owner), count(*) FROM \(removal.brokenPairs(of: link, edges)) GROUP BY 1"
            try check(counts, of: link.owner) { count, report in
                report(link.relationship?.name ?? "", .deny, EntityRules.denial(count: count))
            }
        }
        try throwFailures()
        try removal.delete(emptying: emptied)
        if graph.store.feed.hasListeners { change = try removal.change() }
        for link in removal.cutLinks { try checkRemainder(of: link) }
        for column in graph.model.derivations { try derive(column) }
        try throwFailures()
    }

    /// Judges a link of the rows that have lost a member of it.
    private mutating func checkRemainder(of link: Link) throws {
        guard let relationship = link.relationship, let edges = link.edges else { return }
        let rules = graph.model.rules[link.owner.resolved.index]
        let owners = "(\(removal.cutKeys(of: link))) c"
        if link.toOneSlot != nil, !relationship.isOptional {
            try check("SELECT key, 0 FROM \(owners)", of: link.owner) {
                rules.check(.null, at: relationship.slot, report: $1)
            }
        } else if rules.countedRelationships.contains(where: { $0 === relationship }) {
            let count = "SELECT count(*) FROM main.\(edges.source.name) e WHERE e.\(edges.owner) = c.key"
            try check("SELECT key, (\(count)) FROM \(owners)", of: link.owner) {
                EntityRules.check(count: $0, of: relationship, report: $1)
            }
        }
    }

    /// Walks the derivation's path backwards from the links that were cut, as `DerivationUpdate` does for objects.
    private mutating func derive(_ column: DerivedColumn) throws {
        var sources: [String] = []
        for case let step as ResolvedRelationship in column.derivation.inputs.reversed() {
            guard let link = graph.model.layout[step.owner].linkBySlot[step.slot] else { continue }
            if let edges = link.inverse.edges, !sources.isEmpty {
                let pairs = removal.pairs(of: link.inverse, edges, from: sources.joined(separator: " UNION "))
                sources = ["SELECT e.\(edges.member) FROM \(pairs)"]
            }
            sources += removal.cutLinks.filter { $0 === link }.map(removal.cutKeys)
        }
        if column.derivation.operand == nil {
            sources = removal.cutLinks.filter { $0.relationship != nil && $0.owner.table === column.entity.table }
                .map(removal.cutKeys)
        }
        guard !sources.isEmpty else { return }
        let keys = try keys(of: column.entity, among: sources.joined(separator: " UNION "))
        let rules = graph.model.rules[column.entity.resolved.index]
        var found: [Finding] = []
        let duplicates = try rows.derive(column, keys: keys) { key, value in
            rules.check(value, at: column.column.slot) { found.append((key, $0, $1, $2)) }
        }
        found += duplicates.map { ($0, column.derivation.attribute.name, .unique, EntityRules.derivedDuplicate) }
        try report(found, of: column.entity)
        for key in keys { change?.update(key, of: column.entity, at: column.column.slot) }
    }

    private func keys(of entity: EntityLayout, among query: String, limit: Int = -1) throws -> [Int64] {
        let rows = SQLCompiler(entity, layout: graph.model.layout).rows(
            of: entity, as: "t0", where: "t0._id IN (\(query))")
        var keys: [Int64] = []
        try self.rows.connection.run(SQL("SELECT t0._id FROM \(rows) LIMIT \(limit)")) { keys.append($0[0].integer) }
        return keys
    }

    // MARK: Failures

    private typealias Finding = (key: Int64, property: String, rule: ValidationError.Rule, message: String)

    /// A failure needs its object, so only the first few of each rule are reported.
    private static let mostFailures: Int = 100

    /// Has `judge` look at each row of a query for keys and counts.
    private mutating func check(_ query: String, of entity: EntityLayout, _ judge: (Int, EntityRules.Report) -> Void)
        throws
    {
        var found: [Finding] = []
        try rows.connection.run(SQL(query)) { row in
            if found.count < Self.mostFailures {
                judge(Int(row[1].integer)) { found.append((row[0].integer, $0, $1, $2)) }
            }
        }
        try report(found, of: entity)
    }

    private mutating func report(_ found: [Finding], of entity: EntityLayout) throws {
        for (key, property, rule, message) in found.prefix(Self.mostFailures) {
            guard let object = try graph.loader.object(key, of: entity) else { continue }
            failures.append(ValidationError.Failure(object, property, rule, message))
        }
    }

    private func throwFailures() throws {
        if !failures.isEmpty { throw ValidationError(failures: failures) }
    }
}
