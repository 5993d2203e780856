import ModelGenSchema

/// Finds the options that cannot be used together, or with a model.
enum OptionChecker {
    static func diagnostics(for options: GeneratorOptions, model: ResolvedModel) -> [Diagnostic] {
        // An option has no line of its own, so these are reported against the model's file.
        let file = model.description.origin.position.map { SourcePosition(file: $0.file) }
        let messages =
            [options.conflict].compactMap { $0 } + malformedNames(in: options)
            + unknownEntities(in: options, model: model)
        return messages.map { .error($0, at: file) } + orphans(in: model, excluding: options.exclude)
    }

    private static func malformedNames(in options: GeneratorOptions) -> [String] {
        var messages = options.imports.filter { !SwiftNames.isDottedName($0) }.map {
            "imports: \(SwiftLiteral.string($0)) is not the name of a module"
        }
        if let name = options.baseClass, !SwiftNames.isDottedName(name) {
            messages.append("baseClass: \(SwiftLiteral.string(name)) is not the name of a class")
        }
        return messages
    }

    private static func unknownEntities(in options: GeneratorOptions, model: ResolvedModel) -> [String] {
        var listed: [(key: String, name: String)] = options.exclude.sorted().map { name in
            (
                "exclude",
                name.hasSuffix(GeneratorOptions.fetchRequestSuffix)
                    ? String(name.dropLast(GeneratorOptions.fetchRequestSuffix.count)) : name
            )
        }
        if case .named(let names) = options.ownClasses, !names.isEmpty {
            let classes = model.entities.map { SwiftNames.className(of: $0.description) }
            listed += names.subtracting(classes).sorted().map { ("ownClasses", $0) }
        }
        return listed.filter { model.entity(named: $0.name) == nil }.map { key, name in
            "\(key): no entity named '\(name)'" + Suggestion.hint(for: name, among: model.entities.map(\.name))
        }
    }

    private static func orphans(in model: ResolvedModel, excluding excluded: Set<String>) -> [Diagnostic] {
        model.entities.compactMap { entity in
            guard let parent = entity.parent, excluded.contains(parent.name), !excluded.contains(entity.name) else {
                return nil
            }
            return .error(
                "\(entity.name): its parent \(parent.name) is excluded, so its class would have no superclass; "
                    + "exclude both or neither", at: entity.description.origin.position)
        }
    }
}
