import ModelGenSchema

/// Compares what the user declares with the model, for the commands and the build plugin.
///
/// Core Data binds an `@NSManaged` property to the model only when it is used, so the compiler sees none of these faults.
package struct SourceChecker {
    /// A finding that the key `accepted` can silence.
    package struct SourceFinding {
        /// How `accepted` lists it.
        package let key: String
        package let message: String
        package let position: SourcePosition

        /// A `qualifier` gives the finding a key of its own, so that accepting another of the subject does not hide it.
        package init(_ subject: String, qualifier: String? = nil, _ message: String, at position: SourcePosition) {
            self.key = qualifier.map { "\(subject) (\($0))" } ?? subject
            self.message = "\(subject): \(message)"
            self.position = position
        }
    }

    package let job: Job
    package let model: ResolvedModel
    package let sources: UserSources
    private let entities: [EntityPlan]

    package init(job: Job, model: ResolvedModel, sources: UserSources) {
        self.job = job
        self.model = model
        self.sources = sources
        entities =
            sources.files.isEmpty ? [] : Planner.plan(model, options: job.options, sources: sources).plan.entities
    }

    /// The mismatches that are not accepted.
    package var errors: [Diagnostic] { errors(among: mismatches) }

    /// Those of the errors that no model could put right, and which therefore stop `generate` too.
    package var deadDeclarationErrors: [Diagnostic] { errors(among: deadDeclarations) }

    private func errors(among findings: [SourceFinding]) -> [Diagnostic] {
        findings.filter { !job.accepted.contains($0.key) }.map { .error($0.message, at: $0.position) }
    }

    private var deadDeclarations: [SourceFinding] {
        DeadDeclarations(entities: entities, sources: sources).findings(on: job.options.backend)
    }

    /// Accepted ones too.
    package var mismatches: [SourceFinding] {
        let types = ManagedTypeChecker(sources: sources, entities: entities)
        return deadDeclarations + entities.compactMap(superclassMismatch) + entities.flatMap(misnamedAccessors)
            + boundMembers.compactMap { bound in
                let (member, key) = (bound.member, bound.key)
                let subject = "\(bound.owner).\(bound.property?.name ?? key)"
                guard let property = bound.property else {
                    if bound.entities.contains(where: { $0.description.fetchedProperties.contains { $0.name == key } })
                    {
                        return nil
                    }
                    let hint = Suggestion.hint(for: key, among: bound.entities.flatMap(\.properties).map(\.name))
                    return SourceFinding(
                        subject,
                        "the model has no such property, so \(member.title) fails when it is used"
                            + (hint.isEmpty ? "; delete it, or add the property to the model" : hint),
                        at: member.position)
                }
                return types.mismatch(of: member, with: property).map {
                    SourceFinding(subject, $0, at: member.position)
                }
            }
    }

    /// The properties whose types promise a value that the model does not.
    package var unsafeOptionals: [SourceFinding] {
        let types = ManagedTypeChecker(sources: sources, entities: entities)
        return boundMembers.compactMap { bound in
            guard let property = bound.property, types.hidesNil(bound.member, of: property),
                let type = bound.member.type
            else { return nil }
            return SourceFinding(
                "\(bound.owner).\(property.name)",
                "the model lets it be nil, which '\(type)' cannot hold; declare it '\(type)?', or make it required",
                at: bound.member.position)
        }
    }

    private func superclassMismatch(of plan: EntityPlan) -> SourceFinding? {
        let ancestors = plan.userClass.ancestors
        let wanted = plan.parent?.bare ?? job.options.libraryBaseClass
        guard let declaration = plan.userClass.declaration, let root = ancestors.last, !ancestors.contains(wanted),
            // A class from another module may inherit from anything.
            ClassFinder.baseClasses.contains(root)
        else { return nil }
        return SourceFinding(
            plan.entity.name,
            "wrong superclass: \(plan.name.bare) inherits from \(ancestors[0]), not from \(wanted); edit this line",
            at: declaration.position)
    }

    /// The `@NSManaged` methods that name a to-many, with a selector that Core Data does not implement.
    private func misnamedAccessors(of plan: EntityPlan) -> [SourceFinding] {
        let keys = plan.entity.properties.filter { ($0 as? ResolvedRelationship)?.isToMany == true }.map {
            SwiftNames.capitalized($0.name)
        }
        // The methods of a relationship that the model lacks draw one finding, from `boundMembers`.
        let judged = plan.userClass.own.all.filter { $0.kind == .function }.compactMap {
            Self.key(of: $0, in: plan.entity).map(SwiftNames.capitalized)
        }
        let known = (keys + judged).flatMap { key in ToManyOperation.allCases.map { $0.selector(forKey: key) } }
        return plan.userClass.own.all.compactMap { member in
            guard member.isManaged, member.kind == .function, let selector = member.selector,
                ["add", "remove", "insert", "replace"].contains(where: selector.hasPrefix),
                keys.contains(where: { selector.contains($0) }), !known.contains(selector)
            else { return nil }
            return SourceFinding(
                "\(plan.entity.name).\(member.title)",
                "Core Data implements no '\(selector)', so this fails when it is used; delete it, and run generate",
                at: member.position)
        }
    }

    /// A member of the user's that reaches the model by a key.
    private struct BoundMember {
        let member: Declaration
        let key: String
        /// The name of its entity; that of its class, where several entities share a base class of the user's.
        let owner: String
        /// Those whose objects have the member.
        var entities: [ResolvedEntity]

        /// Nil where none of the entities has the key. `primitiveName` stands for `name`.
        var property: ResolvedProperty? {
            let all = entities.lazy.flatMap(\.properties)
            return all.first { $0.name == key } ?? all.first { "primitive" + SwiftNames.capitalized($0.name) == key }
        }
    }

    private var boundMembers: [BoundMember] {
        var found: [BoundMember] = []
        var indexes: [SourcePosition: Int] = [:]
        func add(_ members: [Declaration], of entity: ResolvedEntity, isOwn: Bool) {
            for member in members {
                if let index = indexes[member.position] {
                    if !isOwn { found[index].entities.append(entity) }
                } else if let key = Self.key(of: member, in: entity) {
                    indexes[member.position] = found.count
                    let owner = isOwn ? entity.name : baseClass(declaring: member) ?? entity.name
                    found.append(BoundMember(member: member, key: key, owner: owner, entities: [entity]))
                }
            }
        }
        for plan in entities { add(plan.userClass.own.all, of: plan.entity, isOwn: true) }
        for plan in entities { add(plan.userClass.inherited, of: plan.entity, isOwn: false) }
        return found
    }

    private func baseClass(declaring member: Declaration) -> String? {
        sources.files.first { $0.path == member.file }?.declarations.first {
            $0.range.contains(member.range.lowerBound)
        }?.name
    }

    /// The key that an `@NSManaged` member stands for, or that a property reads as generated code would.
    private static func key(of member: Declaration, in entity: ResolvedEntity) -> String? {
        guard member.isManaged else {
            guard member.kind == .property else { return nil }
            let words = SwiftLexer.words(in: member.rest)
            let call = words.indices.dropLast(2).first {
                words[$0].hasPrefix("_get") && words[$0 + 1] == "(" && words[$0 + 2].hasPrefix("\"")
                    && words[$0 + 2].hasSuffix("\"")
            }
            return call.map { String(words[$0 + 2].dropFirst().dropLast()) }
        }
        guard member.kind == .function else { return member.selector }
        // Xcode writes all of a to-many's methods together, so one of them is enough to judge by.
        guard let selector = member.selector, selector.hasPrefix("add"), selector.hasSuffix("Object:") else {
            return nil
        }
        let name = String(selector.dropFirst("add".count).dropLast("Object:".count))
        return entity.properties.first { SwiftNames.capitalized($0.name) == name }?.name
            ?? name.prefix(1).lowercased() + name.dropFirst()
    }
}
