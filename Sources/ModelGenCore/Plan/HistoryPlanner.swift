import ModelGenChanges
import ModelGenSchema

/// A model's frozen versions, as the generator takes them.
package struct History: Sendable {
    package var versions: [VersionFile] = []
    /// Whether the model differs from the last of them, by safe changes, and so must not ship.
    package var hasUnlockedChanges: Bool = false

    package init() {}
}

/// One version in the generated schema: its entry in the history, and its enum.
struct VersionPlan {
    let number: Int
    let file: VersionFile
    /// The composites, and the entities that differ from the version before. Most versions change few.
    let changes: ModelDescription
    let removedEntities: [String]
    /// The name of its step's function, if it has one.
    let function: String?
    /// Empty unless a step starts or ends at it.
    let rows: [RowPlan]
}

/// The type by which a step sees an entity of one version.
struct RowPlan {
    let entityName: String
    /// As it is declared.
    let name: String
    /// The name of the enum that describes it.
    let shape: String
    /// That enum's name in the version before, where this version has a step and the entity is not new.
    let source: String?
    /// The elements of the tuple of its properties, in the order of their slots.
    let elements: [String]
}

/// Plans the versions of a generated schema.
package enum HistoryPlanner {
    /// What a step's function is called; nil where the name gives none that the schema can have.
    package static func functionName(forStep name: String) -> String? {
        let function = SwiftNames.lowerCamelCase(name)
        let isTaken = SwiftNames.unusableMembers.contains(function) || function == "model" || function == "json"
        return isTaken ? nil : SwiftNames.escaped(function)
    }

    /// Why the runtime could open no store with this model.
    package static func refusals(of model: ResolvedModel) -> [Diagnostic] {
        RuntimeRefusals.diagnostics(for: model).filter { $0.severity == .error }
    }

    static func plans(for versions: [VersionFile], schema: String) -> [VersionPlan] {
        versions.enumerated().map { index, version in
            let before = index > 0 ? versions[index - 1].model.description : nil
            let earlier = Dictionary((before?.entities ?? []).map { ($0.name, $0) }) { first, _ in first }
            var changes = version.model.description
            let names = Set(changes.entities.map(\.name))
            changes.entities.removeAll { earlier[$0.name] == $0 }
            let hasStep = version.answers.step != nil
            let hasRows = hasStep || versions.dropFirst(index + 1).first?.answers.step != nil
            return VersionPlan(
                number: index + 1, file: version, changes: changes,
                removedEntities: before?.entities.map(\.name).filter { !names.contains($0) } ?? [],
                function: version.answers.step.flatMap(functionName),
                rows: hasRows ? rows(of: version.model.description, after: hasStep ? before : nil, schema: schema) : [])
        }
    }

    private static func rows(of description: ModelDescription, after before: ModelDescription?, schema: String)
        -> [RowPlan]
    {
        let model = ResolvedModel(checked: description)
        let names = typeNames(in: model, schema: schema)
        let mapping = before.map { ModelMapping(from: ResolvedModel(checked: $0), to: model) }
        let oldNames = mapping.map { typeNames(in: $0.old, schema: schema) } ?? []
        return model.entities.map { entity in
            let labels = identifiers(for: entity.properties.map(\.name)) {
                SwiftNames.unusableMembers.contains($0) || ["objectID", "hash", "hashValue", "as"].contains($0)
            }
            let elements = zip(entity.properties, labels).map { property, label in
                guard !property.isTransient else { return "Swift.UInt8" }
                // These are the only keywords that a label cannot be as they are.
                let spelled = ["var", "let", "inout"].contains(label) ? "`\(label)`" : label
                return "\(spelled): \(marker(of: property, names: names))"
            }
            return RowPlan(
                entityName: entity.name, name: SwiftNames.escaped(names[entity.index]),
                shape: shape(names[entity.index]),
                source: mapping?.source(of: entity).map { shape(oldNames[$0.index]) }, elements: elements)
        }
    }

    private static func shape(_ typeName: String) -> String { "_\(typeName)Row" }

    /// By entity index.
    private static func typeNames(in model: ResolvedModel, schema: String) -> [String] {
        identifiers(for: model.entities.map(\.name)) { name in
            SwiftNames.unusableTypes.contains(name) || ["Type", "Protocol", "model", schema].contains(name)
        }
    }

    /// The nearest identifiers, with underscores after any that is reserved or taken. A parent's properties come first,
    /// so they are named alike in its sub-entities.
    private static func identifiers(for names: [String], isReserved: (String) -> Bool) -> [String] {
        var taken: Set<String> = []
        return names.map { name in
            var identifier = SwiftNames.isIdentifier(name) ? name : SwiftNames.identifier(from: name)
            while isReserved(identifier) || !taken.insert(identifier).inserted { identifier += "_" }
            return identifier
        }
    }

    /// Types are qualified, since any of the version's entities may hide one.
    private static func marker(of property: ResolvedProperty, names: [String]) -> String {
        if let link = property as? ResolvedRelationship {
            return "\(link.isToMany ? "_RowToMany" : "_RowToOne")<\(shape(names[link.destination.index]))>"
        }
        let type = (property as? ResolvedAttribute)?.type ?? .binary
        let name = type == .composite ? "ModelGenRuntime.StoredComposite" : LibraryTypes.qualifiedName(of: type)
        return "_RowAttribute<\(name)\(property.isOptional ? "?" : "")>"
    }
}
