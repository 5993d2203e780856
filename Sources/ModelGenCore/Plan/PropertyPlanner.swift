import ModelGenSchema

/// Plans the declarations that one attribute or relationship gives rise to.
///
/// These are its property, its member of `Fields` and of `Snapshot`, and a to-many's methods. The name and the type come
/// from `MemberTable`, so all of them agree, and the bodies come from the `Backend`.
struct PropertyPlanner {
    private let context: PlanningContext
    private let members: MemberTable
    private let documentation: PropertyDocumentation
    private let fieldType: SwiftType
    private let booleanType: SwiftType

    init(context: PlanningContext, members: MemberTable) {
        self.context = context
        self.members = members
        self.documentation = PropertyDocumentation(context: context, members: members)
        self.fieldType = context.types.library["Field"]
        self.booleanType = context.types.library["Bool"]
    }

    private var types: LibraryTypes { context.types.library }

    /// The property of the class.
    func property(for member: Member) -> PropertyPlan {
        let accessors = context.accessors(for: member)
        let plan = plan(member, named: member.name, accessors: accessors)
        plan.access = plan.facts.relationship.flatMap { context.reducedAccess(naming: [$0.destination]) }
        return plan
    }

    /// Nil for what a snapshot does not hold: transients, to-manys, and objects that are not `Sendable`.
    func snapshotProperty(for member: Member) -> PropertyPlan? {
        guard !member.property.isTransient else { return nil }
        switch member.content {
        case .attribute(_, let type):
            if case .opaque = type.kind { return nil }
            let accessors = LibraryAccessors.snapshot.accessors(for: member, assigning: .newValue, types: types)
            return plan(member, named: member.name, accessors: accessors)
        case .relationship(let link, _):
            guard let name = members.idName(of: link) else { return nil }
            let plan = plan(
                member, named: name, accessors: LibraryAccessors.snapshot.idAccessors(for: member, types: types))
            plan.documentation = "The ID of `\(member.name.bare)`."
            return plan
        }
    }

    /// Nil unless it is a to-many that can be changed.
    func toMany(for member: Member) -> ToManyPlan? {
        guard case .relationship(let link, let destination) = member.content, link.isToMany, !member.isReadOnly else {
            return nil
        }
        // The methods stand in another file, from which a private setter is meant to keep changes out.
        let theirs = context.userProperty(for: member)
        if let theirs, theirs.setterAccess ?? .private < .internal { return nil }
        var plan = ToManyPlan(
            capitalizedName: SwiftNames.capitalized(member.name.bare),
            objcName: SwiftNames.capitalized(SwiftNames.identifier(from: link.name)),
            key: member.key,
            collection: context.accessors(for: member).type.nonOptional,
            destination: destination, isOrdered: link.isOrdered,
            access: context.reducedAccess(naming: [link.destination], setting: theirs.map { [$0] } ?? []))
        plan.methods = context.backend.methods(of: plan, types: types).filter {
            !context.userDeclares(Declaration($0.signature, selector: $0.selector), in: link.owner)
        }
        return plan
    }

    /// Nil where a store cannot filter by it.
    func field(for member: Member, of root: SwiftType) -> FieldPlan? {
        guard member.isComparable else { return nil }
        switch member.content {
        case .attribute(_, let type):
            return FieldPlan(
                name: member.name, keyArgument: (type.isRaw ? "_rawKey" : "key", member.key), root: root,
                genericType: fieldType, valueType: type.base, isBoolean: type.base == booleanType)
        case .relationship(let link, let destination):
            return FieldPlan(
                name: member.name, keyArgument: ("_keys", "[\(member.key)]"), root: root,
                genericType: types[link.isToMany ? "ToManyField" : "ToOneField"],
                valueType: .named("\(destination).Fields"), access: context.reducedAccess(naming: [link.destination]))
        }
    }

    private func plan(_ member: Member, named name: Identifier, accessors: Accessors) -> PropertyPlan {
        let userInfo: [String: String]
        let facts: PropertyFacts
        switch member.content {
        case .attribute(let attribute, _):
            userInfo = attribute.description.userInfo
            facts = PropertyFacts(attribute.description)
        case .relationship(let link, let destination):
            userInfo = link.description.userInfo
            facts = PropertyFacts(
                isOptional: link.isOptional, isTransient: link.isTransient, destination: destination,
                relationship: link, inverse: link.inverse.flatMap { members[$0]?.name })
        }
        return PropertyPlan(
            name: name, storedName: member.property.name, accessors: accessors, isReadOnly: member.isReadOnly,
            documentation: documentation.text(for: member),
            userInfo: userInfo, facts: facts)
    }
}
