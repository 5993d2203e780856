import ModelGenSchema

/// Plans the initializer that takes an entity's required properties.
struct InitializerPlanner {
    let context: PlanningContext

    /// `members` include the inherited ones. Nil where the class can have no such initializer, and where the entity adds
    /// no required property and so inherits the one that it needs.
    func plan(for entity: ResolvedEntity, members: [Member]) -> InitializerPlan? {
        guard context.backend.addsConveniences, context.userClasses[entity].hasContextInitializer else { return nil }
        let required = members.filter(\.property.needsInitialValue)
        guard required.last?.property.owner === entity else { return nil }
        var parameters: [ParameterPlan] = []
        var statements: [SwiftCode] = []
        var setsByKey = false
        for member in required {
            let parameter = parameter(for: member, among: required)
            let assignment = SwiftCode.chain(
                ["self.\(member.name.bare) =", .text(parameter.local.declared)], separator: " ")
            parameters.append(parameter)
            if canAssign(parameter.type, to: member) {
                statements.append(assignment)
            } else {
                statements.append(context.accessors(for: member, assigning: .parameter(parameter)).setter ?? assignment)
                setsByKey = true
            }
        }
        let destinations = required.compactMap { ($0.property as? ResolvedRelationship)?.destination }
        let signature = FunctionSignature.initializer(
            [ParameterPlan(label: Identifier("context"), type: context.contextType)] + parameters)
        return InitializerPlan(
            signature: signature, statements: statements, setsByKey: setsByKey,
            access: context.reducedAccess(naming: destinations),
            isDeclaredByUser: context.userDeclares(Declaration(signature), in: entity))
    }

    private func parameter(for member: Member, among required: [Member]) -> ParameterPlan {
        let type = context.accessors(for: member).type
        let link = member.property as? ResolvedRelationship
        let mayBeEmpty = link?.isToMany == true && link?.description.minCount ?? 0 == 0
        // Xcode's style has Foundation's sets in place of Swift's collections.
        let empty = mayBeEmpty ? type.emptyCollection ?? ".init(array: [])" : nil
        return ParameterPlan(member, type: type.nonOptional, defaultValue: empty, among: required)
    }

    /// False for a read-only property, and for one of the user's that has another type or no setter.
    private func canAssign(_ type: SwiftType, to member: Member) -> Bool {
        let userClass = context.userClasses[member.property.owner]
        if let theirs = userClass.usableProperty(named: member.name.bare) {
            return theirs.isSettable && theirs.swiftType?.nonOptional == type
        }
        return userClass.property(named: member.name.bare) == nil && !member.isReadOnly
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
