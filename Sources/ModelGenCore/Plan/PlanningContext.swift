import ModelGenSchema

/// What every step of planning reads, and where it reports.
///
/// It is made once the types have their names, and never changes. The planners share one, which is why it is a class.
final class PlanningContext {
    let model: ResolvedModel
    let options: GeneratorOptions
    let backend: any Backend
    let types: TypeNames
    let sources: UserSources
    let userClasses: UserClasses
    /// Whether the members that the user declares are planned all the same, to compare them with.
    let keepsDeclared: Bool
    let diagnostics: DiagnosticCollector

    init(
        model: ResolvedModel, options: GeneratorOptions, sources: UserSources, keepsDeclared: Bool,
        diagnostics: DiagnosticCollector
    ) {
        let backend = options.makeBackend()
        let types = TypeNames(
            model: model, options: options, backend: backend, sources: sources, diagnostics: diagnostics)
        self.model = model
        self.options = options
        self.backend = backend
        self.types = types
        self.sources = sources
        self.userClasses = UserClasses(
            sources: sources, model: model, baseClass: options.baseClass ?? backend.baseClass,
            className: { types[$0]?.bare })
        self.keepsDeclared = keepsDeclared
        self.diagnostics = diagnostics
    }

    /// The type of the back end's contexts.
    var contextType: SwiftType { types.library[backend.contextClass] }

    /// Whether a member of the user's takes the place of this one, which is then not generated.
    func userDeclares(_ member: @autoclosure () -> Declaration, in entity: ResolvedEntity) -> Bool {
        let userClass = userClasses[entity]
        return !keepsDeclared && userClass.declaresMembers && userClass.replacement(for: member()) != nil
    }

    /// The type of a member on this back end, and the code behind it.
    func accessors(for member: Member, assigning value: AssignedValue = .newValue) -> Accessors {
        backend.accessors(for: member, assigning: value, types: types.library)
    }

    /// `internal` for a member whose type names a class that the user has made less visible than the generated code,
    /// which Swift would refuse. Otherwise nil.
    func reducedAccess(naming entities: [ResolvedEntity]) -> GeneratorOptions.Access? {
        entities.contains { userClasses[$0].declaration.map { $0.access < options.access.level } ?? false }
            ? .internal : nil
    }

    /// The same for a member that changes these properties of the user's, and so must be no more open than their setters.
    func reducedAccess(naming entities: [ResolvedEntity], setting properties: [Declaration]) -> GeneratorOptions.Access?
    {
        if let reduced = reducedAccess(naming: entities) { return reduced }
        guard let lowest = properties.compactMap(\.setterAccess).min(), lowest < options.access.level else {
            return nil
        }
        return lowest == .package ? .package : .internal
    }

    /// The property that the user declares in place of this member.
    func userProperty(for member: Member) -> Declaration? {
        userClasses[member.property.owner].usableProperty(named: member.name.bare)
    }
}
