import ModelGenChanges

/// The required properties that a migration may have left without values, to be judged after its last hop.
///
/// What was missing before, as in an imported store, is not the migration's doing, and is not judged.
struct RequiredValues {
    /// By qualified name in the latest hop's model: the least key of an object that may lack a value.
    private var firstKeys: [String: Int64] = [:]

    /// Follows a hop's renames, and adds what its changes call for and what its step has left out.
    mutating func follow(_ hop: MigrationHop, deferred: DeferredRules) {
        let successors = firstKeys.isEmpty ? [:] : hop.mapping.successors
        let carried = firstKeys.flatMap { name, key in successors[name, default: []].map { ($0, key) } }
        let changed = hop.mapping.changes.filter { $0.risk != .safe }.map { ($0.subject, Int64.min) }
        firstKeys = Dictionary(carried + changed, uniquingKeysWith: min)
            .merging(deferred.firstKeys, uniquingKeysWith: min)
            .filter { !hop.dropped.contains($0.key) }
    }

    func check(in layout: StoreLayout, connection: Connection) throws {
        var lacking: [String] = []
        for entity in layout.entities {
            for property in entity.resolved.properties where property.owner === entity.resolved {
                guard !property.isOptional, let key = firstKeys[property.qualifiedName],
                    let column = entity.columnBySlot[property.slot]
                else { continue }
                let filter = "t0._id >= ? AND t0.\(column.name) IS NULL AND \(entity.membership(prefix: "t0.") ?? "1")"
                let query = "SELECT 1 FROM \(entity.table.name) t0 WHERE \(filter) LIMIT 1"
                if try connection.integer(query, [.integer(key)]) != nil { lacking.append(property.qualifiedName) }
            }
        }
        guard !lacking.isEmpty else { return }
        throw MigrationError(
            lacking.map { ($0, "is required, but the migration would leave an object without it") },
            remedy: "Give those objects values in a step: 'modelgen lock --step NAME'.")
    }
}
