/// The model's rules for the objects of one entity, ready to be checked.
final class EntityRules {
    private struct AttributeRule {
        let name: String
        let type: AttributeType
        let isRequired: Bool
        let description: AttributeDescription
        let pattern: WholePattern?
        /// Whether there is more to check than that the value is there and of its type.
        let hasConstraints: Bool
    }

    typealias Report = (_ property: String?, ValidationError.Rule, _ message: String) -> Void

    /// The to-manys with a rule on their number of members.
    let countedRelationships: [ResolvedRelationship]
    /// By slot; nil where there is nothing to check.
    private let rules: [AttributeRule?]
    /// By slot: the type of an attribute that need only be of that type, which is most of them.
    private let plainTypes: [AttributeType?]
    /// The members of the composites that the entity's attributes reach, by the composite's name.
    private let composites: [String: [AttributeRule]]

    init(_ entity: ResolvedEntity, in model: ResolvedModel) throws {
        var composites: [String: [AttributeRule]] = [:]
        func rule(_ attribute: AttributeDescription, isRequired: Bool) throws -> AttributeRule {
            if let composite = model.composite(named: attribute.compositeName), composites[composite.name] == nil {
                composites[composite.name] = try composite.attributes.map { try rule($0, isRequired: !$0.isOptional) }
            }
            return AttributeRule(
                name: attribute.name, type: attribute.type, isRequired: isRequired, description: attribute,
                pattern: try WholePattern(of: attribute, in: entity.name),
                hasConstraints: attribute.minimum != nil || attribute.maximum != nil || attribute.pattern != nil
                    || attribute.type == .composite)
        }
        rules = try entity.properties.map { property in
            guard let attribute = property as? ResolvedAttribute else {
                let isChecked = !property.isOptional && (property as? ResolvedRelationship)?.isToMany == false
                return isChecked
                    ? try rule(AttributeDescription(name: property.name, type: .int64), isRequired: true) : nil
            }
            let hasStoredForm =
                !attribute.isTransient || (attribute.type != .undefined && attribute.type != .transformable)
            return hasStoredForm ? try rule(attribute.description, isRequired: !attribute.isOptional) : nil
        }
        self.composites = composites
        plainTypes = rules.map { $0?.hasConstraints == false ? $0?.type : nil }
        countedRelationships = entity.relationships.filter {
            $0.isToMany && ($0.description.minCount ?? 0 > ($0.isOptional ? 1 : 0) || $0.description.maxCount ?? 0 > 0)
        }
    }

    @inline(__always)
    func check(_ value: StoredValue, at slot: Int, report: Report) {
        if let type = plainTypes[slot], value.fits(type) { return }
        if let rule = rules[slot] { check(value, rule, named: rule.name, report: report) }
    }

    /// Only a least count demands members, and an optional to-many may be empty whatever that is.
    static func check(count: Int, of relationship: ResolvedRelationship, report: Report) {
        if count == 0 {
            if !relationship.isOptional, relationship.description.minCount ?? 0 > 0 {
                report(relationship.name, .required, "needs at least one member")
            }
        } else if let least = relationship.description.minCount, count < least {
            report(relationship.name, .count, "has \(count) members; the least allowed is \(least)")
        } else if let most = relationship.description.maxCount, most > 0, count > most {
            report(relationship.name, .count, "has \(count) members; the most allowed is \(most)")
        }
    }

    /// Judges a deleted object that leaves `count` members behind in a link whose effect is `deny`.
    static func checkDenial(count: Int, of link: Link, report: Report) {
        guard count > 0 else { return }
        let members = count == 1 ? "a member" : "\(count) members"
        report(link.relationship?.name, .deny, "still has \(members), so the object cannot be deleted")
    }

    private func check(_ value: StoredValue, _ rule: AttributeRule, named name: String, report: Report) {
        if value.isNull {
            if rule.isRequired { report(name, .required, "is required, and is not set") }
            return
        }
        guard value.fits(rule.type) || value.converted(to: rule.type) != nil else {
            return report(name, .type, "\(value) does not fit \(rule.type.rawValue)")
        }
        if case .date(let date) = value, date.timeIntervalSinceReferenceDate.isNaN {
            return report(name, .type, "is not a date: its time interval is NaN")
        }
        var (measure, kind, label): (StoredValue, ValidationError.Rule, String) = (value, .bounds, "")
        if case .string(let text) = value {
            (measure, kind, label) = (.integer(Int64(text.utf16.count)), .length, "its length ")
            do {
                if try rule.pattern?.matches(text) == false {
                    report(name, .pattern, "does not match \(rule.description.pattern ?? "")")
                }
            } catch {
                report(name, .pattern, "could not be checked: \(error)")
            }
        }
        // NaN is less than nothing, and within no bounds either.
        let isNaN = measure.approximateNumber?.isNaN == true
        if let least = rule.description.minimum, isNaN || measure.isLess(than: least) == true {
            report(name, kind, "\(label)\(measure) is below the minimum, \(least)")
        } else if let most = rule.description.maximum, isNaN || most.isLess(than: measure) == true {
            report(name, kind, "\(label)\(measure) is above the maximum, \(most)")
        }
        if case .composite(let values) = value {
            for member in composites[rule.description.compositeName ?? ""] ?? [] {
                check(values[member.name] ?? .null, member, named: "\(name).\(member.name)", report: report)
            }
        }
    }
}

extension StoredValue {
    /// A quick test for the common types, which may say no where a full check would not.
    @inline(__always)
    fileprivate func fits(_ type: AttributeType) -> Bool {
        switch (self, type) {
        case (.string, .string), (.integer, .int64), (.double, .double), (.double, .float), (.bool, .bool): true
        case (.date(let date), .date): !date.timeIntervalSinceReferenceDate.isNaN
        case (.integer(let whole), .int32): Int32(exactly: whole) != nil
        case (.integer(let whole), .int16): Int16(exactly: whole) != nil
        default: false
        }
    }
}
