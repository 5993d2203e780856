import ModelGenPredicates
import ModelGenSchema

/// What the runtime cannot do with a model that the checker has passed.
///
/// `diagnostics(for:)` gives the reasons for which no container would open the model. Patterns, derivations and columns
/// are judged by the types with which the runtime prepares a model, so the two agree. Core Data has rules of its own,
/// and none of this applies to it.
enum RuntimeRefusals {
    /// The most columns that a table or an index can have, unless SQLite was compiled with another `SQLITE_MAX_COLUMN`.
    private static let columnLimit: Int = 2000

    static func diagnostics(for model: ResolvedModel) -> [Diagnostic] {
        var found: [Diagnostic] = []
        for entity in model.entities {
            found += patternErrors(in: entity.description.attributes, of: entity.name)
            found += derivationErrors(in: entity) + tableErrors(of: entity) + indexErrors(of: entity)
        }
        for composite in usedComposites(in: model) {
            found += patternErrors(in: composite.attributes, of: composite.name)
        }
        return found.sortedByPosition
    }

    private static func patternErrors(in attributes: [AttributeDescription], of owner: String) -> [Diagnostic] {
        var errors: [Diagnostic] = []
        for index in attributes.indices where attributes[index].pattern != nil {
            do {
                _ = try WholePattern(of: attributes[index], in: owner)
            } catch {
                errors += error.diagnostics
            }
        }
        return errors
    }

    /// The composites that some entity holds, directly or inside another. The runtime never looks at the rest.
    private static func usedComposites(in model: ResolvedModel) -> [CompositeDescription] {
        guard !model.description.composites.isEmpty else { return [] }
        var pending = model.entities.flatMap { $0.description.attributes.compactMap(\.compositeName) }
        var used: Set<String> = []
        while let name = pending.popLast() {
            guard used.insert(name).inserted, let composite = model.composite(named: name) else { continue }
            pending += composite.attributes.compactMap(\.compositeName)
        }
        return model.description.composites.filter { used.contains($0.name) }
    }

    private static func derivationErrors(in entity: ResolvedEntity) -> [Diagnostic] {
        var errors: [Diagnostic] = []
        for attribute in entity.ownAttributes where attribute.isDerived && attribute.hasColumn {
            do {
                _ = try Derivation(attribute)
            } catch {
                errors += error.diagnostics
            }
        }
        return errors
    }

    private static func tableErrors(of entity: ResolvedEntity) -> [Diagnostic] {
        guard entity.parent == nil else { return [] }
        let count = entity.columnProperties.count
        let limit = columnLimit - entity.internalColumns.count
        guard count > limit else { return [] }
        let subject = entity.children.isEmpty ? "it has" : "it and its sub-entities, which share one table, have"
        let message =
            "\(entity.name): \(subject) \(count) stored attributes and to-ones, and SQLite has room for \(limit); "
            + "move some to an entity outside its hierarchy, or group them in a composite"
        return [.error(message, at: entity.description.origin.position)]
    }

    /// A list of properties may repeat one, and so be longer than its table is wide.
    private static func indexErrors(of entity: ResolvedEntity) -> [Diagnostic] {
        var lists = entity.ownUniqueKeys.map {
            (name: "a unique key", count: $0.count, origin: entity.description.origin)
        }
        for index in entity.description.indexes {
            let columns = index.elements.prefix { $0.property.flatMap(entity.property(named:))?.hasColumn == true }
            lists.append((name: "the index '\(index.name)'", count: columns.count, origin: index.origin))
        }
        return lists.filter { $0.count > columnLimit }.map { list in
            let message = "\(list.name) lists \(list.count) properties, and SQLite has room for \(columnLimit)"
            return .error("\(entity.name): \(message)", at: list.origin.position)
        }
    }

    /// The relationships that would disagree with their inverses, since each is stored apart.
    ///
    /// A container still opens such a model, because it may be a version that has shipped. Without its `inverse`, a
    /// relationship is stored as before.
    static func inverseErrors(in model: ResolvedModel) -> [Diagnostic] {
        model.entities.flatMap(\.ownRelationships).compactMap { link in
            (link.reasonInverseIsNotKept ?? link.reasonInverseIsMisnamed).map {
                let message = "\(link.qualifiedName): \($0); or, to keep them apart, name no inverse"
                return .error(message, at: link.traits.origin.position)
            }
        }
    }
}
