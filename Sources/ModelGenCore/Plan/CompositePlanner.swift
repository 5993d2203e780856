import ModelGenSchema

/// Plans the struct of a composite.
struct CompositePlanner {
    let context: PlanningContext

    /// Nil for plain output, which has no structs.
    func plan(_ composite: CompositeDescription) -> CompositePlan? {
        guard let name = context.types.composites[composite.name] else { return nil }
        var scope = MemberScope(reserved: SwiftNames.compositeMembers, diagnostics: context.diagnostics)
        var properties: [PropertyPlan] = []
        var parameters: [ParameterPlan] = []
        for attribute in composite.attributes where attribute.type != .undefined {
            if attribute.swiftType != nil {
                context.diagnostics.warning(
                    "\(composite.name).\(attribute.name): a member of a composite cannot have a swiftType, "
                        + "so that is ignored", at: attribute.traits.origin)
            }
            let member = scope.nameProperty(attribute.name, traits: attribute.traits, of: composite.name)
            let base =
                attribute.compositeName.flatMap { context.types.composites[$0]?.type }
                ?? context.types.library[attribute.type]
            let type = base.optional(if: attribute.isOptional)
            let defaultValue = SwiftLiteral.defaultValue(of: attribute) ?? (attribute.isOptional ? "nil" : nil)
            parameters.append(ParameterPlan(label: member, type: type, defaultValue: defaultValue))
            properties.append(
                PropertyPlan(
                    name: member, storedName: attribute.name, accessors: Accessors(type: type),
                    documentation: PropertyDocumentation.text(for: attribute), userInfo: attribute.userInfo,
                    facts: PropertyFacts(attribute)))
        }
        return CompositePlan(name: name, properties: properties, parameters: parameters)
    }
}
