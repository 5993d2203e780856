import ModelGenSchema

/// Turns a model into a `ModelPlan`.
///
/// It works in three passes, each of which needs all of the one before: the names of types (`TypeNames`), the names and
/// types of properties (`MemberTable`), and what each class declares (`EntityPlanner`). All that differs between back
/// ends is asked of a `Backend`.
package enum Planner {
    /// The plan is of no use if a diagnostic is an error.
    ///
    /// The members that `sources` declare are marked as the user's, unless it `keepsDeclared`.
    package static func plan(
        _ model: ResolvedModel, options: GeneratorOptions, sources: UserSources = .none, keepsDeclared: Bool = false,
        history: History = History()
    ) -> (plan: ModelPlan, diagnostics: [Diagnostic]) {
        let diagnostics = DiagnosticCollector()
        diagnostics.add(OptionChecker.diagnostics(for: options, model: model))
        let context = PlanningContext(
            model: model, options: options, sources: sources, keepsDeclared: keepsDeclared, diagnostics: diagnostics)
        let backend = context.backend
        let types = context.types
        let included = model.entities.filter { types[$0] != nil }
        diagnostics.add(backend.diagnostics(for: model, generating: included))

        let members = MemberTable(context: context)
        let plan = ModelPlan(
            model: model, options: options, module: backend.module, needsImportLevel: backend.needsImportLevel,
            contextType: context.contextType,
            schemaName: types.schema, libraryTypes: types.library,
            entities: EntityPlanner(context: context, members: members).plans(),
            composites: model.description.composites.compactMap(CompositePlanner(context: context).plan),
            transformables: transformables(of: model, members: members),
            versions: HistoryPlanner.plans(for: history.versions, schema: types.schema?.bare ?? ""),
            hasUnlockedChanges: history.hasUnlockedChanges)
        return (plan, diagnostics.diagnostics.sortedByPosition)
    }

    private static func transformables(of model: ResolvedModel, members: MemberTable) -> [TransformablePlan] {
        let entities = model.entities.filter { $0.parent == nil }.flatMap(\.family)
        return entities.flatMap(\.ownAttributes).filter { $0.type == .transformable || $0.type == .composite }
            .compactMap { attribute in
                guard case .attribute(_, let type) = members[attribute]?.content, type.isCodable else { return nil }
                return TransformablePlan(qualifiedName: attribute.qualifiedName, type: type.base)
            }
    }
}
