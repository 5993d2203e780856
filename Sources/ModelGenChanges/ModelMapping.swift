/// Where each part of a new model comes from in an old one, and what that does to stored data.
///
/// `modelgen diff` prints the changes, and the store migrates by the same mapping.
package struct ModelMapping {
    package let old: ResolvedModel
    package let new: ResolvedModel
    package private(set) var changes: [ModelChange] = []
    /// The names of the transformables' `Codable` types, by qualified name.
    package typealias SwiftTypes = (old: [String: String], new: [String: String])

    let swiftTypes: SwiftTypes
    /// Whether the new model is known to be one that the old was once migrated from, so that its renames are undone.
    let isGoingBack: Bool

    /// By the index of a new entity.
    private var entitySources: [ResolvedEntity?] = []
    /// By the index of an old entity.
    private var entityTargets: [ResolvedEntity?]
    /// By the index of a new entity, and then by slot.
    private var propertySources: [[ResolvedProperty?]] = []
    private var reported: Set<ModelChange> = []

    package init(
        from old: ResolvedModel, to new: ResolvedModel, swiftTypes: SwiftTypes = ([:], [:]), isGoingBack: Bool = false
    ) {
        self.old = old
        self.new = new
        self.swiftTypes = swiftTypes
        self.isGoingBack = isGoingBack
        entityTargets = Array(repeating: nil, count: old.entities.count)
        matchEntities()
        for entity in new.entities { matchProperties(of: entity) }
        for entity in old.entities where target(of: entity) == nil {
            let isEmpty: Bool = entity.description.isAbstract
            report(entity.name, isEmpty ? "removed" : "removed with its objects", isEmpty ? .safe : .losesData)
        }
        for entity in new.entities {
            if let source = source(of: entity) {
                compare(source, entity)
            } else {
                report(entity.name, "added")
            }
        }
    }

    package func source(of entity: ResolvedEntity) -> ResolvedEntity? { entitySources[entity.index] }

    package func target(of oldEntity: ResolvedEntity) -> ResolvedEntity? { entityTargets[oldEntity.index] }

    /// What `property` was for the objects of `entity`. Siblings can differ, where it moved within their hierarchy.
    package func source(of property: ResolvedProperty, in entity: ResolvedEntity) -> ResolvedProperty? {
        propertySources[entity.index][property.slot]
    }

    /// Whether any of the new entities continues this old property.
    func isKept(_ property: ResolvedProperty, by entities: [ResolvedEntity]) -> Bool {
        entities.contains { propertySources[$0.index].contains { $0 === property } }
    }

    mutating func report(_ subject: String, _ message: String, _ risk: ModelChange.Risk = .safe) {
        report(subject, Finding(message, risk), isAttribute: false)
    }

    mutating func report(_ subject: String, _ finding: Finding, isAttribute: Bool, oldType: AttributeType? = nil) {
        let change: ModelChange = ModelChange(
            subject: subject, message: finding.message, risk: finding.risk, dependsOnData: finding.dependsOnData,
            isConvertible: isAttribute && finding.risk == .cannotBeInferred, oldType: oldType)
        if reported.insert(change).inserted { changes.append(change) }
    }

    private mutating func matchEntities() {
        func items(_ model: ResolvedModel) -> [NameMatching.Item] {
            model.entities.map { NameMatching.Item(name: $0.name, renamedFrom: $0.description.renamedFrom) }
        }
        let matching = NameMatching(old: items(old), new: items(new), isGoingBack: isGoingBack)
        entitySources = matching.sources.map { [old] in $0.map { old.entities[$0] } }
        for (entity, source) in zip(new.entities, entitySources) {
            if let source { entityTargets[source.index] = entity }
        }
        for doubt in matching.doubts {
            report(new.entities[doubt.index].name, "ambiguous: \(doubt.reason)", .cannotBeInferred)
        }
    }

    private mutating func matchProperties(of entity: ResolvedEntity) {
        func items(_ properties: [ResolvedProperty]) -> [NameMatching.Item] {
            properties.map {
                NameMatching.Item(name: $0.name, renamedFrom: $0.renamedFrom, type: ($0 as? ResolvedAttribute)?.type)
            }
        }
        let before: [ResolvedProperty] = source(of: entity)?.properties ?? []
        let matching = NameMatching(old: items(before), new: items(entity.properties), isGoingBack: isGoingBack)
        // An attribute does not continue a relationship, nor the reverse: one is removed and the other added.
        propertySources.append(
            zip(entity.properties, matching.sources).map { property, index in
                index.map { before[$0] }.flatMap { type(of: $0) == type(of: property) ? $0 : nil }
            })
        for doubt in matching.doubts {
            report(entity.properties[doubt.index].qualifiedName, "ambiguous: \(doubt.reason)", .cannotBeInferred)
        }
    }

    private mutating func compare(_ before: ResolvedEntity, _ after: ResolvedEntity) {
        if before.name != after.name { report(after.name, "renamed from '\(before.name)'") }
        if before.parent.map(target) ?? nil !== after.parent || (before.parent == nil) != (after.parent == nil) {
            report(after.name, after.parent.map { "now inherits from \($0.name)" } ?? "no longer has a parent")
        }
        if before.description.isAbstract != after.description.isAbstract {
            let isLoss: Bool = after.description.isAbstract
            report(
                after.name, isLoss ? "made abstract, which removes its objects" : "made concrete",
                isLoss ? .losesData : .safe)
        }
        compareKeys(before, after)
        // Properties are judged where the objects are, so that moving one within a hierarchy is no loss.
        let hasObjects: Bool = !before.description.isAbstract && !after.description.isAbstract
        if hasObjects { compareProperties(before, after) }
    }

    private mutating func compareKeys(_ before: ResolvedEntity, _ after: ResolvedEntity) {
        var newNames: [String: String] = [:]
        for property in after.properties {
            if let source = source(of: property, in: after) { newNames[source.name] = property.name }
        }
        func keys(_ entity: ResolvedEntity, _ names: [String: String]) -> Set<String> {
            func list(_ keys: [String]) -> String { keys.map { names[$0] ?? $0 }.joined(separator: ", ") }
            return Set(
                entity.ownUniqueKeys.map { "unique key (\(list($0.map(\.name))))" }
                    + entity.description.indexes.map { "index on (\(list($0.elements.compactMap(\.property))))" })
        }
        let (was, now): (Set<String>, Set<String>) = (keys(before, newNames), keys(after, [:]))
        for key in was.subtracting(now).sorted() { report(after.name, "\(key) removed") }
        for key in now.subtracting(was).sorted() {
            report(after.name, "\(key) added" + (key.hasPrefix("unique") ? "; a store with duplicates is refused" : ""))
        }
    }
}
