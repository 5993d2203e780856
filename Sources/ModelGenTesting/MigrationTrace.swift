import ModelGenChanges
import ModelGenRuntime

/// Notes the hops of one migration, and what their steps read and write. Only the migration's thread calls it.
final class MigrationTrace: MigrationTracer, @unchecked Sendable {
    struct Hop {
        let plan: MigrationHop
        /// The names that the step has read in its old version.
        var oldReads: Set<String> = []
        /// The names in the new version that it has read or written, and the entities that it has deleted from.
        var newUses: Set<String> = []
        /// The old property that it read last.
        var lastRead: String?
        /// By qualified name: the keys of the objects in which the step has changed that property.
        var written: [String: Set<Int64>] = [:]
        var deleted: Set<Int64> = []

        /// Whether the step has looked at what it replaces by this name.
        func hasDealt(with name: String) -> Bool {
            let mapping = plan.mapping
            // A property that is new has nothing to read.
            guard let (entity, property) = mapping.oldPart(named: name) else { return true }
            let oldNames =
                property.map { [$0, ($0 as? ResolvedRelationship)?.inverse].compactMap { $0?.qualifiedName } }
                ?? entity.family.map(\.name)
            if !oldReads.isDisjoint(with: oldNames) { return true }
            // Values that are carried over are in the new rows too.
            let subjects = mapping.subjects(answeredBy: [name])
            guard !mapping.changes.contains(where: { $0.isLoss && subjects.contains($0.subject) }) else { return false }
            let successors = mapping.successors
            return (oldNames + entity.family.map(\.name)).contains { !newUses.isDisjoint(with: successors[$0] ?? []) }
                || (property == nil
                    && entity.properties.contains { !newUses.isDisjoint(with: successors[$0.qualifiedName] ?? []) })
        }
    }

    private(set) var hops: [Hop] = []

    func willTake(_ hop: MigrationHop) { hops.append(Hop(plan: hop)) }

    func didRead(_ name: String, isOld: Bool) {
        let last = hops.count - 1
        if isOld { hops[last].oldReads.insert(name) } else { hops[last].newUses.insert(name) }
        if isOld, name.contains(".") { hops[last].lastRead = name }
    }

    func willSave(_ context: ManagedObjectContext) {
        let last = hops.count - 1
        for object in context.deletedObjects {
            hops[last].deleted.insert(object.objectID.key)
            hops[last].newUses.insert(object.resolvedEntity.name)
        }
        for object in context.insertedObjects.union(context.updatedObjects) {
            for property in context.changedProperties(of: object).compactMap(object.resolvedEntity.property(named:)) {
                hops[last].written[property.qualifiedName, default: []].insert(object.objectID.key)
                hops[last].newUses.insert(property.qualifiedName)
            }
        }
    }
}
