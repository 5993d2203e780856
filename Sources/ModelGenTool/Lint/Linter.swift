import ModelGenCore
import ModelGenPredicates
import ModelGenSchema

/// Gives modelling advice on a model that has no errors.
///
/// What it finds is legal, so generating never asks it, and all that it reports is a warning that says how to mend the
/// model. It looks at the model alone; `SourceChecker` looks at the user's Swift.
package struct Linter {
    private let model: ResolvedModel
    private var diagnostics: [Diagnostic] = []

    package static func diagnostics(for model: ResolvedModel) -> [Diagnostic] {
        var linter = Linter(model: model)
        let description = model.description
        let synced = Set(description.configurations.filter(\.isUsedWithCloudKit).flatMap(\.entities))
        for entity in model.entities {
            linter.check(entity)
            if description.isUsedWithCloudKit
                || (!synced.isEmpty && entity.family.contains { synced.contains($0.name) })
            {
                linter.checkForCloudKit(entity)
            }
        }
        for composite in description.composites {
            for member in composite.attributes { linter.check(member, of: composite.name) }
        }
        return linter.diagnostics.sortedByPosition
    }

    private mutating func advise(_ subject: String, _ message: String, at origin: Origin) {
        diagnostics.append(.warning("\(subject): \(message)", at: origin.position))
    }

    private mutating func check(_ entity: ResolvedEntity) {
        let description = entity.description
        let className = SwiftNames.className(of: description)
        if SwiftNames.hiddenTypes.contains(className) || LibraryTypes.modules[className]?.hasPrefix("ModelGen") == true
        {
            let owner = SwiftNames.hiddenTypes.contains(className) ? "the standard" : "modelgen's"
            let message = "its class hides \(owner) type \(className) throughout your module"
            advise(entity.name, "\(message); give it a class name such as \(className)Object", at: description.origin)
        }
        if description.isAbstract, entity.children.isEmpty {
            let message = "it is abstract and has no sub-entity, so it can have no objects"
            advise(entity.name, "\(message); add a sub-entity, or make it concrete", at: description.origin)
        }
        checkEntries(description.userInfo, of: entity.name, at: description.origin)
        for attribute in description.attributes { check(attribute, of: entity.name) }
        for attribute in entity.ownAttributes where attribute.isDerived {
            do {
                _ = try Derivation(attribute)
            } catch {
                diagnostics += error.diagnostics.map { .warning($0.message, at: $0.position) }
            }
        }
        for relationship in entity.ownRelationships { check(relationship) }
        for property in description.fetchedProperties {
            checkEntries(property.userInfo, of: "\(entity.name).\(property.name)", at: property.traits.origin)
        }
    }

    /// The reader takes the entries that it understands out of `userInfo`, so any that is left has no effect.
    private mutating func checkEntries(_ userInfo: [String: String], of subject: String, at origin: Origin) {
        for key in userInfo.keys.sorted() where key.lowercased().hasPrefix("modelgen.") {
            let known = UserInfoKeys.Key.allCases.map(\.rawValue)
            let name = String(key.dropFirst("modelgen.".count))
            let remedy =
                switch Suggestion.closest(to: name, among: known) {
                case let meant? where "modelgen.\(meant)" != key: "did you mean 'modelgen.\(meant)'?"
                case let meant?: "remove it, or in a JSON model use the key '\(meant)'"
                case nil: "remove it, or use one of " + known.joined(separator: ", ")
                }
            advise(subject, "the userInfo entry '\(key)' has no effect here; \(remedy)", at: origin)
        }
    }

    // MARK: Attributes

    private mutating func check(_ attribute: AttributeDescription, of owner: String) {
        let subject = "\(owner).\(attribute.name)"
        let origin = attribute.traits.origin
        checkEntries(attribute.userInfo, of: subject, at: origin)
        var pattern: WholePattern?
        do {
            pattern = try WholePattern(of: attribute, in: owner)
        } catch {
            diagnostics += error.diagnostics.map { .warning($0.message, at: $0.position) }
        }
        if let least = attribute.minimum, let most = attribute.maximum, most.isLess(than: least) == true {
            return advise(
                subject, "no value fits between the minimum \(least) and the maximum \(most); swap them", at: origin)
        }
        guard let value = attribute.defaultValue else { return }
        var measure = value
        var faults: [String] = []
        if case .string(let text) = value {
            measure = .integer(Int64(text.utf16.count))
            // On a longer text, each pattern could backtrack for seconds before the engine gives up.
            do {
                if text.count <= 16, try pattern?.matches(text) == false { faults.append("does not match the pattern") }
            } catch {
                faults.append("is too much for the regular expression engine to match with the pattern")
            }
        }
        let bound = attribute.type == .string ? " length" : ""
        if let least = attribute.minimum, measure.isLess(than: least) == true {
            faults.append("is below the minimum\(bound) \(least)")
        }
        if let most = attribute.maximum, most.isLess(than: measure) == true {
            faults.append("is above the maximum\(bound) \(most)")
        }
        for fault in faults {
            advise(
                subject, "the default \(value) \(fault), so it cannot be saved; change or remove the default",
                at: origin)
        }
    }

    // MARK: Relationships

    private mutating func check(_ link: ResolvedRelationship) {
        let subject = link.qualifiedName
        let origin = link.traits.origin
        checkEntries(link.description.userInfo, of: subject, at: origin)
        if let message = inverseFault(of: link) { advise(subject, message, at: origin) }
        if link.description.deleteRule == .noAction {
            let message = "the delete rule No Action leaves references to deleted objects behind"
            advise(subject, "\(message); use Nullify or Cascade", at: origin)
        }
        if let least = link.description.minCount, let most = link.description.maxCount, most < least {
            advise(subject, "its minimum count \(least) is above its maximum count \(most); swap them", at: origin)
        }
    }

    private func inverseFault(of link: ResolvedRelationship) -> String? {
        guard link.description.inverse != nil else {
            if let other = link.inverse {
                return "it names no inverse, though \(other.qualifiedName) names it; set its inverse to '\(other.name)'"
            }
            return "it has no inverse; add a relationship from \(link.destination.name) to \(link.owner.name), "
                + "and make each the other's inverse"
        }
        return link.reasonInverseIsNotKept
    }

    // MARK: CloudKit

    private mutating func checkForCloudKit(_ entity: ResolvedEntity) {
        func refuse(_ what: String, _ remedy: String, in property: ResolvedProperty) {
            advise(property.qualifiedName, "CloudKit refuses \(what); \(remedy)", at: property.traits.origin)
        }
        if !entity.description.unique.isEmpty {
            advise(entity.name, "CloudKit refuses unique keys; remove them", at: entity.description.origin)
        }
        for attribute in entity.ownAttributes
        where !attribute.isOptional && !attribute.isTransient && attribute.description.defaultValue == nil {
            refuse("a required attribute with no default", "make it optional, or give it a default", in: attribute)
        }
        for link in entity.ownRelationships where !link.isTransient {
            if !link.isOptional { refuse("a required relationship", "make it optional", in: link) }
            if link.isOrdered {
                refuse("an ordered relationship", "sort its members by an attribute instead", in: link)
            }
            if link.description.inverse == nil { refuse("a relationship with no inverse", "give it one", in: link) }
            if link.description.deleteRule == .deny {
                refuse("the delete rule Deny", "use Nullify or Cascade", in: link)
            }
        }
    }
}
