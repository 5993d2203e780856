import ModelGenChanges

/// Finds a version's entities and properties in a store's model. That is usually the version's own, but a development
/// build or a hotfix may have added to it or renamed some of it.
struct VersionNames {
    /// An entity of the version, and what the store has for it.
    struct Entity {
        let version: ResolvedEntity
        let stored: ResolvedEntity
    }

    private let mapping: ModelMapping

    init(version: ResolvedModel, stored: ResolvedModel) {
        mapping = ModelMapping(from: version, to: stored)
    }

    /// Nil where the store lacks it. It throws where the version does.
    func storedEntity(named name: String) throws -> ResolvedEntity? {
        mapping.target(of: try mapping.old.requireEntity(named: name))
    }

    /// A stored entity, or its nearest ancestor that the version has.
    func entity(for stored: ResolvedEntity) -> Entity? {
        mapping.source(of: stored).map { Entity(version: $0, stored: stored) } ?? stored.parent.flatMap(entity(for:))
    }

    /// Nil where the store lacks it.
    func stored(_ property: ResolvedProperty, of entity: Entity) -> ResolvedProperty? {
        entity.stored.properties.first { mapping.source(of: $0, in: entity.stored) === property }
    }
}

extension StoredValue {
    /// The value of one attribute as another holds it, where a store and a version differ in its type.
    func converted(from source: ResolvedProperty, to target: ResolvedProperty) throws -> StoredValue {
        guard let type = (target as? ResolvedAttribute)?.type, type != (source as? ResolvedAttribute)?.type else {
            return self
        }
        if let value = converted(to: type) { return value }
        let reason =
            "the store has it with another type than the step's version does, and a value is no \(type.rawValue)"
        throw MigrationError([(target.qualifiedName, reason)])
    }
}

extension ResolvedEntity {
    /// Whether it is the entity of this name, or descends from it.
    func isKind(ofEntityNamed name: String) -> Bool { self.name == name || parent?.isKind(ofEntityNamed: name) == true }
}
