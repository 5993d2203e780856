import ModelGenCore
import ModelGenSchema
import ModelGenTool

/// `modelgen describe`: prints a model in one of several formats.
struct DescribeCommand: CommandRunner {
    let invocation: Invocation

    private enum Format: String, CaseIterable {
        case text, json, mermaid, hashes
    }

    func run() throws(ToolError) -> ExitStatus {
        let format: Format = try arguments.choice(.format) ?? .text
        guard let model = try invocation.pipeline.model(of: arguments.jobs()[0]) else { return .found }
        invocation.reportPipeline()
        switch format {
        case .text: try Console.print(TextReport.text(of: model))
        case .json: try Console.print(ModelJSON.write(model.description))
        case .mermaid: try Console.print(MermaidReport.text(of: model))
        case .hashes: try Console.print(HashReport.text(of: model))
        }
        return .done
    }
}
