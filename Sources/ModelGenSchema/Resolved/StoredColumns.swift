/// What has a column in a store. The runtime lays its tables out by this, and the generator counts by it.
extension ResolvedProperty {
    /// True of a stored attribute and a stored to-one.
    package final var hasColumn: Bool { !isTransient && (self as? ResolvedRelationship)?.isToMany != true }
}

extension ResolvedEntity {
    /// The columns that the store keeps for itself in the table of this root entity.
    package var internalColumns: [String] { ["_id", "_version"] + (children.isEmpty ? [] : ["_entity"]) }

    /// The properties with a column in the table of this root entity, which all its sub-entities share.
    package var columnProperties: [ResolvedProperty] {
        family.flatMap { entity in entity.properties.filter { $0.owner === entity && $0.hasColumn } }
    }
}
