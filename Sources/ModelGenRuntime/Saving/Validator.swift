/// Collects every rule that the changes of a save break.
///
/// Of a stored object only the changed properties are judged, so a rule that a migration tightened does not bar other
/// edits to an old object.
struct Validator {
    let graph: ObjectGraph
    private(set) var failures: [ValidationError.Failure]

    mutating func checkObjects() throws {
        failures += graph.errors.rejections.filter { graph.registry[$0.key.object]?.isDeleted != true }
            .sorted { ($0.key.object, $0.key.slot) < ($1.key.object, $1.key.slot) }.map(\.value)
        for object in graph.changes.touched {
            if object.record.isDeleted { try checkDenials(of: object) } else { try check(object) }
        }
    }

    mutating func check(slot: Int, of object: ManagedObject) {
        graph.model.rules[object.layout.resolved.index].check(object.values[slot], at: slot) {
            failures.append(ValidationError.Failure(object, $0, $1, $2))
        }
    }

    mutating func report(_ collisions: [Collision]) {
        for collision in collisions {
            let values = collision.key.map { collision.object.values[$0.slot].description }.joined(
                separator: ", ")
            let names = collision.key.map(\.name).joined(separator: ",")
            failures.append(
                ValidationError.Failure(collision.object, names, .unique, "another object already has \(values)"))
        }
    }

    mutating func reportDuplicate(of derived: ResolvedAttribute, in object: ManagedObject) {
        failures.append(ValidationError.Failure(object, derived.name, .unique, EntityRules.derivedDuplicate))
    }

    private mutating func check(_ object: ManagedObject) throws {
        let entity = object.layout
        let rules = graph.model.rules[entity.resolved.index]
        let values = object.values
        var found: [ValidationError.Failure] = []
        func report(_ name: String, _ rule: ValidationError.Rule, _ message: String) {
            found.append(ValidationError.Failure(object, name, rule, message))
        }
        if object.isStored {
            for original in object.originals {
                rules.check(values[original.slot], at: original.slot, report: report)
            }
        } else {
            if entity.isAbstract {
                found.append(
                    ValidationError.Failure(object, nil, .abstract, "is abstract; insert one of its sub-entities"))
            }
            let skipsDerived = !entity.derivedSlots.isEmpty
            for slot in values.indices where !(skipsDerived && entity.derivedSlots.contains(slot)) {
                rules.check(values[slot], at: slot, report: report)
            }
        }
        for relationship in rules.countedRelationships {
            guard let link = object.link(relationship.slot),
                !object.isStored || graph.toManys.edits(of: object, via: link) != nil
            else { continue }
            EntityRules.check(
                count: try graph.relationships.keys(of: object, via: link).count, of: relationship, report: report)
        }
        if !found.isEmpty { failures += found }
    }

    /// Members that are being deleted too do not count, and their links are removed here.
    private mutating func checkDenials(of object: ManagedObject) throws {
        for link in object.layout.links where link.deleteRule == .deny {
            let count = try graph.relationships.members(of: object, via: link).count
            if count > 0 {
                let message = EntityRules.denial(count: count)
                failures.append(ValidationError.Failure(object, link.relationship?.name, .deny, message))
            } else {
                for key in try graph.relationships.keys(of: object, via: link) {
                    try graph.relationships.disconnect(object, from: key, via: link)
                }
            }
        }
    }
}
