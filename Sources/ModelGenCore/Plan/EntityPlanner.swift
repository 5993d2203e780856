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
        let isIdentifiable = parent == nil && canBeIdentifiable(own)

        func marked(_ property: PropertyPlan) -> PropertyPlan {
            var property = property
            property.isIdentifier = isIdentifiable && property.name.bare == "id"
            return property
        }
        var attributes: [PropertyPlan] = []
        var relationships: [PropertyPlan] = []
        for member in own {
            switch member.content {
            case .attribute: attributes.append(marked(properties.property(for: member)))
            case .relationship: relationships.append(marked(properties.property(for: member)))
            }
        }
        let initializer = backend.addsConveniences ? initializer(of: entity, members: all) : nil
        let protocols = [parent == nil ? backend.rootProtocol : nil, isIdentifiable ? "Identifiable" : nil]
        return EntityPlan(
            entity: entity, name: name, parent: parent,
            superclass: parent?.declared ?? context.options.baseClass ?? types.spelling(of: backend.baseClass),
            objcName: backend.objcName(of: entity.description, className: name),
            needsClass: !userDeclaresClass(of: entity, named: name.bare),
            extendsLibrary: parent == nil && context.options.baseClass == nil,
            conformances: protocols.compactMap { $0.map { types[$0] } },
            attributes: attributes, relationships: relationships,
            fetchedProperties: backend.addsConveniences ? requests.fetchedProperties(of: entity).map(marked) : [],
            needsPrimitives: !backend.usesLibrary
                && (initializer?.setsReadOnlyProperty == true
                    || (attributes + relationships).contains { $0.accessors.getter != nil }),
            initializer: initializer,
            toManys: own.compactMap(properties.toMany(for:)),
            fields: all.compactMap(properties.field(for:)),
            finders: backend.usesLibrary ? entity.ownUniqueKeys.compactMap(requests.finder(for:)) : [],
            fetchRequests: backend.usesLibrary ? requests.helpers(of: entity, in: &helpers) : [],
            snapshot: context.options.snapshots ? all.compactMap(properties.snapshotProperty(for:)) : nil)
    }

    private func canBeIdentifiable(_ members: [Member]) -> Bool {
        // A base class may conform already, and to repeat that is an error.
        guard context.options.baseClass == nil else { return false }
        // An `id` that is not `Hashable` would draw a warning.
        guard context.backend.usesSwiftTypes,
            case .attribute(_, let type) = members.first(where: { $0.name.bare == "id" })?.content
        else { return true }
        return type.isHashable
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
        for member in required {
            let type = context.backend.accessors(for: member, assigning: .newValue, types: types).type
            let link = member.property as? ResolvedRelationship
            let mayBeEmpty = link?.isToMany == true && link?.description.minCount ?? 0 == 0
            let parameter = Parameter(
                member, type: type.nonOptional, defaultValue: mayBeEmpty ? "[]" : nil, among: required)
            let setter =
                member.isReadOnly
                ? context.backend.accessors(for: member, assigning: .parameter(parameter), types: types).setter : nil
            parameters.append(parameter)
            statements.append(setter ?? "self.\(member.name.bare) = \(parameter.local.declared)")
        }
        return InitializerPlan(
            parameters: parameters, statements: statements, setsReadOnlyProperty: required.contains(where: \.isReadOnly)
        )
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
