import ModelGenSchema

/// Plans what each entity's class and its extension declare.
struct EntityPlanner {
    private let context: PlanningContext
    private let members: MemberTable
    private let properties: PropertyPlanner
    private let requests: RequestPlanner

    init(context: PlanningContext, members: MemberTable) {
        self.context = context
        self.members = members
        self.properties = PropertyPlanner(context: context, members: members)
        self.requests = RequestPlanner(context: context, members: members)
    }

    /// In the model's order, less the entities that are excluded.
    func plans() -> [EntityPlan] {
        var plans = [EntityPlan?](repeating: nil, count: context.model.entities.count)
        // A subclass inherits its parent's fetch requests, so their names are taken for it too.
        func planFamily(of entity: ResolvedEntity, inheriting inherited: MemberScope) {
            guard let name = context.types[entity] else { return }
            var helpers = inherited
            plans[entity.index] = plan(entity, named: name, helpers: &helpers)
            for child in entity.children { planFamily(of: child, inheriting: helpers) }
        }
        let helpers = MemberScope(reserved: SwiftNames.staticMembers, diagnostics: context.diagnostics)
        for root in context.model.entities where root.parent == nil { planFamily(of: root, inheriting: helpers) }
        return plans.compactMap { $0 }
    }

    private func plan(_ entity: ResolvedEntity, named name: TypeName, helpers: inout MemberScope) -> EntityPlan {
        let backend = context.backend
        let types = context.types.library
        let parent = entity.parent.flatMap { context.types[$0] }
        let own = members.own(entity)
        let all = parent == nil ? own : members.all(entity)
        let userClass = context.userClasses[entity]
        let isIdentifiable = parent == nil && canBeIdentifiable(own, userClass: userClass)
        // The `id` of `Identifiable` must be as visible as its class, which the user may make public.
        let classOutranksCode = userClass.declaration.map { $0.access > context.options.access.level } ?? true
        let reducedAccess = context.reducedAccess(naming: [entity])
        warnOfStoredProperties(in: userClass, hiding: own)

        func marked(_ property: PropertyPlan) -> PropertyPlan {
            var property = property
            if isIdentifiable, classOutranksCode, property.name.bare == "id" { property.access = .public }
            return property
        }
        var attributes: [PropertyPlan] = []
        var relationships: [PropertyPlan] = []
        for member in own where !userClass.isObjectiveC {
            switch member.content {
            case .attribute: attributes.append(marked(properties.property(for: member)))
            case .relationship: relationships.append(marked(properties.property(for: member)))
            }
        }
        let initializer =
            backend.addsConveniences && userClass.hasContextInitializer ? initializer(of: entity, members: all) : nil
        let protocols = [parent == nil ? backend.rootProtocol : nil, isIdentifiable ? "Identifiable" : nil]
        return EntityPlan(
            entity: entity, name: name, parent: parent,
            superclass: parent?.declared ?? context.options.baseClass ?? types.spelling(of: backend.baseClass),
            objcName: backend.objcName(of: entity.description, className: name),
            userClass: userClass, isLessVisible: reducedAccess != nil,
            // A class's own members may claim more than it has, but not the library's extensions for a subclass.
            access: parent != nil && backend.usesLibrary ? reducedAccess : nil,
            needsClass: userClass.declaration == nil && !userDeclaresClass(of: entity, named: name.bare),
            needsFetchRequest: !userClass.isObjectiveC
                && !context.options.exclude.contains(entity.name + GeneratorOptions.fetchRequestSuffix),
            extendsLibrary: parent == nil && context.options.baseClass == nil,
            conformances: protocols.compactMap { $0.map { types[$0] } },
            attributes: attributes, relationships: relationships,
            fetchedProperties: backend.addsConveniences && !userClass.isObjectiveC
                ? requests.fetchedProperties(of: entity).map(marked) : [],
            needsPrimitives: !backend.usesLibrary
                && (initializer?.setsByKey == true
                    || (attributes + relationships).contains {
                        $0.accessors.getter != nil && userClass.property(named: $0.name.bare) == nil
                    }),
            initializer: initializer,
            toManys: userClass.isObjectiveC ? [] : own.compactMap(properties.toMany(for:)),
            fields: all.compactMap(properties.field(for:)),
            finders: backend.usesLibrary ? entity.ownUniqueKeys.compactMap(requests.finder(for:)) : [],
            fetchRequests: backend.usesLibrary ? requests.helpers(of: entity, in: &helpers) : [],
            snapshot: context.options.snapshots ? all.compactMap(properties.snapshotProperty(for:)) : nil)
    }

    private func canBeIdentifiable(_ members: [Member], userClass: UserClass) -> Bool {
        // A base class may conform already, and to repeat that is an error.
        guard context.options.baseClass == nil, userClass.canAdoptIdentifiable(level: context.options.access.level)
        else { return false }
        // An `id` that is not `Hashable` would draw a warning.
        guard context.backend.usesSwiftTypes,
            case .attribute(_, let type) = members.first(where: { $0.name.bare == "id" })?.content
        else { return true }
        return type.isHashable
    }

    /// Without the generated property beside it, the compiler no longer refuses this mistake.
    private func warnOfStoredProperties(in userClass: UserClass, hiding members: [Member]) {
        for member in members where userClass.declaresMembers && !member.property.isTransient {
            // An attribute may be a property wrapper, which can do anything.
            guard let theirs = userClass.property(named: member.name.bare), theirs.isStored,
                theirs.attributes.isSubset(of: ["objc", "nonobjc"])
            else { continue }
            context.diagnostics.add([
                .warning(
                    "\(member.property.qualifiedName): this stored property takes the place of the model's, so its value "
                        + "is never saved; delete it, or rename it", at: theirs.position)
            ])
        }
    }

    private func userDeclaresClass(of entity: ResolvedEntity, named name: String) -> Bool {
        guard case .named(let names) = context.options.ownClasses else { return true }
        return names.contains(entity.name) || names.contains(name) || context.options.existingClasses.contains(name)
    }

    /// Nil where the entity adds no required property, and so inherits the initializer that it needs.
    private func initializer(of entity: ResolvedEntity, members: [Member]) -> InitializerPlan? {
        let required = members.filter(\.property.needsInitialValue)
        guard required.last?.property.owner === entity else { return nil }
        let types = context.types.library
        var parameters: [Parameter] = []
        var statements: [String] = []
        var setsByKey = false
        for member in required {
            let type = context.backend.accessors(for: member, assigning: .newValue, types: types).type
            let link = member.property as? ResolvedRelationship
            let mayBeEmpty = link?.isToMany == true && link?.description.minCount ?? 0 == 0
            // Xcode's style has Foundation's sets in place of Swift's collections.
            let empty = mayBeEmpty ? type.emptyCollection ?? ".init(array: [])" : nil
            let parameter = Parameter(
                member, type: type.nonOptional, defaultValue: empty, among: required)
            // The user's own property may have another type, or no setter.
            let userClass = context.userClasses[member.property.owner]
            let isGenerated = userClass.property(named: member.name.bare) == nil
            let isAssignable =
                userClass.usableProperty(named: member.name.bare).map {
                    $0.isSettable && $0.swiftType?.nonOptional == type.nonOptional
                } ?? (isGenerated && !member.isReadOnly)
            setsByKey = setsByKey || !isAssignable
            let setter =
                !isAssignable
                ? context.backend.accessors(for: member, assigning: .parameter(parameter), types: types).setter : nil
            parameters.append(parameter)
            statements.append(setter ?? "self.\(member.name.bare) = \(parameter.local.declared)")
        }
        return InitializerPlan(
            parameters: parameters, statements: statements, setsByKey: setsByKey,
            access: context.reducedAccess(
                naming: required.compactMap { ($0.property as? ResolvedRelationship)?.destination }))
    }
}

extension ResolvedProperty {
    /// Whether it is required, and neither a default nor a derivation gives it a value.
    var needsInitialValue: Bool {
        guard !isOptional else { return false }
        guard let attribute = self as? ResolvedAttribute else { return true }
        return !attribute.isDerived && attribute.description.defaultValue?.isNull != false
    }
}
