/// The names that the template `history` uses.
extension TemplateContext {
    static let version: ContextTable<VersionPlan> = ContextTable(
        "a version",
        [
            "number": .text { $0.number.description },
            "previousNumber": .text { ($0.number - 1).description },
            "arguments": .texts { arguments(of: $0) },
            "changes": .text { SchemaLiteral.text(of: $0.changes) },
            "step": .text { $0.file.answers.step.map(SwiftLiteral.string) },
            "function": .text { $0.function },
            "replaced": .text { list($0.file.answers.replaced) },
            "rows": .list(row) { $0.rows },
        ])

    static let row: ContextTable<RowPlan> = ContextTable(
        "a row type",
        [
            "name": .text { $0.name },
            "entityName": .text { SwiftLiteral.string($0.entityName) },
            "shape": .text { $0.shape },
            "source": .text { $0.source },
            "elements": .texts { $0.elements },
        ])

    private static func arguments(of version: VersionPlan) -> [String] {
        let file = version.file
        let types = file.model.swiftTypes.map { "\(SwiftLiteral.string($0)): \(SwiftLiteral.string($1))" }.sorted()
        let arguments: [String?] = [
            "_digest: " + SwiftLiteral.string(file.digest),
            file.isRetroactive ? "isRetroactive: true" : nil,
            file.answers.dropped.isEmpty ? nil : "dropping: " + list(file.answers.dropped),
            version.removedEntities.isEmpty ? nil : "removing: " + list(version.removedEntities),
            types.isEmpty ? nil : "swiftTypes: [\(types.joined(separator: ", "))]",
        ]
        return arguments.compactMap { $0 }
    }

    private static func list(_ names: [String]) -> String {
        "[\(names.map(SwiftLiteral.string).joined(separator: ", "))]"
    }
}
