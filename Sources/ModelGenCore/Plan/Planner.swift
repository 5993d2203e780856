import ModelGenSchema

/// What every step of planning reads, and where it reports.
struct PlanningContext {
    let model: ResolvedModel
    let options: GeneratorOptions
    let backend: any Backend
    let types: TypeNames
    let userClasses: UserClasses
    let diagnostics: DiagnosticCollector

    /// `internal` for a member whose type names a class that the user has made less visible than the generated code,
    /// which Swift would refuse. Otherwise nil.
    func reducedAccess(naming entities: [ResolvedEntity]) -> GeneratorOptions.Access? {
        entities.contains { userClasses[$0].declaration.map { $0.access < options.access.level } ?? false }
            ? .internal : nil
    }
}

/// Turns a model into a `ModelPlan`.
///
/// It works in three passes, each of which needs all of the one before: the names of types (`TypeNames`), the names and
/// types of properties (`MemberTable`), and what each class declares (`EntityPlanner`). All that differs between back
/// ends is asked of a `Backend`.
package enum Planner {
    /// The plan is of no use if a diagnostic is an error.
    package static func plan(
        _ model: ResolvedModel, options: GeneratorOptions, sources: UserSources = .none
    ) -> (plan: ModelPlan, diagnostics: [Diagnostic]) {
        let diagnostics = DiagnosticCollector()
        let backend = options.makeBackend()
        diagnostics.add(OptionChecker.diagnostics(for: options, model: model))
        let types = TypeNames(
            model: model, options: options, backend: backend, sources: sources, diagnostics: diagnostics)
        let context = PlanningContext(
            model: model, options: options, backend: backend, types: types,
            userClasses: UserClasses(sources: sources, model: model, baseClass: options.baseClass ?? backend.baseClass)
            {
                types[$0]?.bare
            }, diagnostics: diagnostics)
        let included = model.entities.filter { types[$0] != nil }
        diagnostics.add(backend.diagnostics(for: model, generating: included))

        let members = MemberTable(context: context)
        let plan = ModelPlan(
            model: model, options: options, module: backend.module, contextType: types.library[backend.contextClass],
            schemaName: types.schema, libraryTypes: types.library,
            entities: EntityPlanner(context: context, members: members).plans(),
            composites: model.description.composites.compactMap(CompositePlanner(context: context).plan),
            transformables: transformables(of: model, members: members))
        return (plan, diagnostics.diagnostics.sortedByPosition)
    }

    private static func transformables(of model: ResolvedModel, members: MemberTable) -> [ModelPlan.Transformable] {
        let entities = model.entities.filter { $0.parent == nil }.flatMap(\.family)
        return entities.flatMap(\.ownAttributes).filter { $0.type == .transformable || $0.type == .composite }
            .compactMap { attribute in
                guard case .attribute(_, let type) = members[attribute]?.content, type.isCodable else { return nil }
                return ModelPlan.Transformable(qualifiedName: attribute.qualifiedName, type: type.base)
            }
    }
}
