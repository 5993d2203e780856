import ModelGenSchema

/// An override of one of Core Data's validation methods, which are its only way to refuse a save.
///
/// A generated accessor cannot throw, so it leaves its failure with the context. The class of each root entity gets
/// these overrides, which throw that.
struct ValidatorPlan {
    /// The library's method that each one calls.
    static let check: String = "validateAccessors"

    let name: String
    /// The user's own, which takes its place.
    let replacement: Declaration?
    /// Whether the user's own must call `check`, because a setter in the class's family can refuse a value.
    let isNeeded: Bool

    static func plans(for entity: ResolvedEntity, in context: PlanningContext) -> [ValidatorPlan] {
        let userClass = context.userClasses[entity]
        // An extension would replace an Objective-C class's own method in silence.
        guard context.options.backend == .coreData, context.backend.usesLibrary, entity.parent == nil,
            !userClass.isObjectiveC
        else { return [] }
        let hasOwnTypes = entity.family.flatMap(\.ownAttributes).contains { $0.description.swiftType != nil }
        return ["validateForInsert", "validateForUpdate"].map { name in
            let own = userClass.own[name].first { $0.kind == .function && $0.parameters.isEmpty && !$0.isStatic }
            return ValidatorPlan(
                name: name, replacement: context.keepsDeclared ? nil : own,
                isNeeded: hasOwnTypes && context.backend.usesSwiftTypes)
        }
    }
}

extension EntityPlan {
    /// The names of those that the user does not declare.
    var generatedValidators: [String] { validators.filter { $0.replacement == nil }.map(\.name) }
}
