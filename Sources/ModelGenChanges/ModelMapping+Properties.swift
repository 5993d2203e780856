/// Classes the changes to the properties of one entity.
extension ModelMapping {
    mutating func compareProperties(_ before: ResolvedEntity, _ after: ResolvedEntity) {
        let removed = before.properties.filter { !isKept($0, by: [after]) }
        let added = after.properties.filter { source(of: $0, in: after) == nil }
        let hints = RenameHints(removed: removed, added: added, in: self)
        for property in removed {
            // Named after the entity that declared it, unless only some of that entity's family lose it.
            let owner: ResolvedEntity =
                target(of: property.owner).flatMap { isKept(property, by: $0.family) ? nil : $0 } ?? after
            let isLoss: Bool = holdsData(property)
            report(
                "\(owner.name).\(property.name)",
                isLoss ? "removed with its values" + hints.text(for: property) : "removed",
                isLoss ? .losesData : .safe)
        }
        for property in after.properties {
            let subject: String = property.qualifiedName
            guard let source = source(of: property, in: after) else {
                report(
                    subject, Finding(filling: "added", canFill: canFill(property)),
                    isAttribute: property is ResolvedAttribute)
                continue
            }
            compareStorage(source, property)
            let keepsType: Bool = (source as? ResolvedAttribute)?.type == (property as? ResolvedAttribute)?.type
            if keepsType, Self.rules(source) != Self.rules(property) {
                report(subject, "its default, bounds or delete rule changed")
            }
            if !source.isOptional, property.isOptional { report(subject, "made optional") }
        }
    }

    private mutating func compareStorage(_ before: ResolvedProperty, _ after: ResolvedProperty) {
        var found: [Finding] = []
        if before.name != after.name { found.append(Finding("renamed from '\(before.name)'")) }
        if target(of: before.owner) !== after.owner { found.append(Finding("moved from \(before.owner.name)")) }
        if !before.isTransient, after.isTransient {
            found.append(Finding("made transient", holdsData(before) ? .losesData : .safe))
        } else if before.isTransient, !after.isTransient {
            found.append(Finding(filling: "made persistent", canFill: canFill(after)))
        } else if !after.isTransient {
            if before.isOptional, !after.isOptional {
                found.append(Finding(filling: "made required", canFill: canFill(after)))
            }
            if let before = before as? ResolvedAttribute, let after = after as? ResolvedAttribute {
                found += findings(before.description, after.description)
                if let (was, now) = changedSwiftTypes(before, after) {
                    found.append(Finding("changed from \(was) to \(now)", .cannotBeInferred))
                }
            } else if let before = before as? ResolvedRelationship, let after = after as? ResolvedRelationship {
                found += findings(before, after)
            }
        }
        for finding in found {
            report(
                after.qualifiedName, finding, isAttribute: after is ResolvedAttribute,
                oldType: (before as? ResolvedAttribute)?.type)
        }
    }

    private func findings(_ before: ResolvedRelationship, _ after: ResolvedRelationship) -> [Finding] {
        var found: [Finding] = []
        if before.isToMany != after.isToMany {
            found.append(
                after.isToMany ? Finding("made to-many") : Finding("made to-one, which keeps one member", .losesData))
        } else if before.isOrdered != after.isOrdered {
            found.append(Finding(after.isOrdered ? "made ordered" : "made unordered"))
        }
        if before.description.deleteRule == .noAction, after.description.deleteRule != .noAction {
            found.append(Finding("its delete rule is no longer noAction, so references to deleted objects are cleared"))
        }
        let survivors: [ResolvedEntity] = before.destination.family.filter { !$0.description.isAbstract }.compactMap(
            target)
        if !survivors.allSatisfy({ $0.isKind(of: after.destination) }) {
            found.append(
                Finding("now leads to \(after.destination.name), which drops links to other entities", .losesData))
        } else if target(of: before.destination) !== after.destination {
            found.append(Finding("now leads to \(after.destination.name)"))
        }
        let partner: ResolvedProperty? = after.inverse.flatMap { source(of: $0, in: $0.owner) }
        if partner !== before.inverse || (before.inverse == nil) != (after.inverse == nil) {
            // A new to-one inverse has room for only one of the objects that may have led to its owner.
            let isLoss: Bool = after.inverse?.isToMany == false && partner !== before.inverse
            let message: String = after.inverse.map { "its inverse is now '\($0.name)'" } ?? "no longer has an inverse"
            found.append(
                isLoss
                    ? Finding(
                        message + ", a to-one, so no two objects can share a destination", .cannotBeInferred,
                        dependsOnData: true)
                    : Finding(message))
        }
        return found
    }

    /// Whether removing it loses anything that the new model cannot get back.
    private func holdsData(_ property: ResolvedProperty) -> Bool {
        if property.isTransient || (property as? ResolvedAttribute)?.isDerived == true { return false }
        guard let inverse = (property as? ResolvedRelationship)?.inverse, inverse !== property,
            let owner = target(of: inverse.owner)
        else { return true }
        guard
            let survivor = owner.relationships.first(where: { !$0.isTransient && source(of: $0, in: owner) === inverse }
            )
        else { return true }
        guard (property as? ResolvedRelationship)?.isOrdered == true else { return false }
        // The inverse knows the members but not their order, which only an ordered to-many in its place can take over.
        guard let successor = survivor.inverse, successor.isOrdered else { return true }
        return source(of: successor, in: successor.owner) != nil
    }

    /// Whether stored objects that lack a value can be given one.
    private func canFill(_ property: ResolvedProperty) -> Bool {
        if property.isOptional || property.isTransient { return true }
        if let attribute = property as? ResolvedAttribute {
            return attribute.isDerived || attribute.description.defaultValue != nil
        }
        return (property as? ResolvedRelationship)?.isToMany == true
    }

    /// What only later saves heed, in a form that can be compared.
    private static func rules(_ property: ResolvedProperty) -> [StoredValue?] {
        if let attribute = (property as? ResolvedAttribute)?.description {
            return [
                attribute.defaultValue, attribute.minimum, attribute.maximum, attribute.pattern.map(StoredValue.string),
            ]
        }
        guard let link = (property as? ResolvedRelationship)?.description else { return [] }
        return [.string(link.deleteRule.rawValue)]
            + [link.minCount, link.maxCount].map { $0.map { .integer(Int64($0)) } }
    }
}

/// A change whose subject is not yet named.
struct Finding {
    let message: String
    let risk: ModelChange.Risk
    let dependsOnData: Bool

    init(_ message: String, _ risk: ModelChange.Risk = .safe, dependsOnData: Bool = false) {
        self.message = message
        self.risk = risk
        self.dependsOnData = dependsOnData
    }

    /// A change after which every stored object must have a value.
    init(filling message: String, canFill: Bool) {
        self.init(
            canFill ? message : message + ", and there is no default for stored objects that lack a value",
            canFill ? .safe : .cannotBeInferred, dependsOnData: !canFill)
    }
}
