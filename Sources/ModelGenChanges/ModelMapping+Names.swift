/// Finds in the old model what an app names today, when an entity or a property may have been renamed since.
extension ModelMapping {
    /// The old entity that has this name, or that the new entity of this name continues.
    package func oldEntity(named name: String) -> ResolvedEntity? {
        new.entity(named: name).flatMap(source) ?? old.entity(named: name)
            ?? new.entities.first { $0.description.renamedFrom.contains(name) }.flatMap(source)
    }

    /// The subjects of the changes to `Entity` or `Entity.property`; none if the old model stores no such thing.
    package func subjects(ofStored name: String) -> [String] {
        let parts = name.split(separator: ".", maxSplits: 1).map(String.init)
        guard let before = parts.first.flatMap(oldEntity) else { return [] }
        let after = target(of: before)
        guard parts.count == 2 else { return [name, (after ?? before).name] }
        let today = after?.property(named: parts[1])
        let continued = after.flatMap { entity in today.flatMap { source(of: $0, in: entity) } }
        guard let stored = before.property(named: parts[1]) ?? continued, !stored.isTransient else { return [] }
        return [name, "\((after ?? before).name).\(parts[1])"]
    }
}
