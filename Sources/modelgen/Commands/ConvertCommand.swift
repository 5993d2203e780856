import ModelGenCore
import ModelGenSchema
import ModelGenTool

/// `modelgen convert`: writes a model as JSON or as Xcode's XML.
struct ConvertCommand: CommandRunner {
    let invocation: Invocation

    func run() throws(ToolError) -> ExitStatus {
        guard let model = try invocation.pipeline.model(of: arguments.jobs()[0]) else { return .found }
        invocation.reportPipeline()
        let path = FilePath(arguments.operands[1])
        let version = arguments[.addVersion]
        let outcome = try ModelConverter.write(model.description, to: path, version: version)
        Console.report(outcome.diagnostics)
        guard !outcome.diagnostics.hasErrors else { return .found }
        invocation.note(editedProjects: outcome.editedProjects)
        noteSchemaName(of: model, writtenTo: path)
        let move = outcome.path == path.withoutTrailingSlashes ? "" : "Moved \(path) into \(outcome.path).\n"
        let addition = version.map { move + "Added '\($0)' to \(outcome.path) as its current version." }
        try invocation.conclude(addition ?? "Wrote \(path).")
        return .done
    }

    /// The JSON keeps the model's name, where a reader may expect the file's.
    private func noteSchemaName(of model: ResolvedModel, writtenTo path: FilePath) {
        let name = model.description.name
        guard !arguments.has(.quiet), path.name.hasSuffix(".json"), !path.name.hasPrefix(name + ".") else { return }
        let schema = SwiftNames.schemaName(forModel: name)
        Console.printError(
            "The model keeps its name '\(name)', so its schema is \(schema). To change that, edit \"name\" in \(path).\n"
        )
    }
}
