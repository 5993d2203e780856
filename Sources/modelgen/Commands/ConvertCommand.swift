import ModelGenCore
import ModelGenTool

/// `modelgen convert`: writes a model as JSON or as Xcode's XML.
struct ConvertCommand: CommandRunner {
    let invocation: Invocation

    func run() throws(ToolError) -> ExitStatus {
        guard let model = try invocation.pipeline.model(of: arguments.jobs()[0]) else { return .found }
        invocation.reportPipeline()
        let path = FilePath(arguments.operands[1])
        let version = arguments[.addVersion]
        let errors = try Conversion.write(model.description, to: path, version: version)
        Console.report(errors)
        guard errors.isEmpty else { return .found }
        try invocation.conclude(version.map { "Added '\($0)' to \(path) as its current version." } ?? "Wrote \(path).")
        return .done
    }
}
