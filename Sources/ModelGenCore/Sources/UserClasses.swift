import ModelGenSchema

/// What the user declares for each entity of one model.
package struct UserClasses {
    /// By entity index. Empty where there are no sources.
    private var classes: [UserClass] = []

    /// `className` is nil for an entity that gets no code.
    package init(sources: UserSources, model: ResolvedModel, baseClass: String, className: (ResolvedEntity) -> String?)
    {
        guard !sources.files.isEmpty else { return }
        var planned: [String: String] = [:]
        for entity in model.entities {
            guard let name = className(entity) else { continue }
            planned[name] = entity.parent.flatMap(className) ?? baseClass.withoutModule
        }
        let modelPath = FilePath(model.description.origin.position?.file ?? "")
        let finder = ClassFinder(sources: sources, planned: planned, modelPath: modelPath)
        classes = model.entities.map { className($0).map(finder.userClass(named:)) ?? UserClass() }
    }

    package subscript(entity: ResolvedEntity) -> UserClass { classes.isEmpty ? UserClass() : classes[entity.index] }
}
