import ModelGenChanges
import ModelGenCore
import ModelGenSchema
import ModelGenTool

/// `modelgen diff`: lists the changes between two models by their risk to stored data.
struct DiffCommand: CommandRunner {
    let invocation: Invocation

    func run() throws(ToolError) -> ExitStatus {
        let old = try invocation.pipeline.model(of: Job(modelPath: FilePath(arguments.operands[0])))
        let new = try invocation.pipeline.model(of: Job(modelPath: FilePath(arguments.operands[1])))
        guard let old, let new else { return .found }
        invocation.reportPipeline()
        let changes = ModelChange.between(
            old, new, swiftTypes: (TransformableTypes.of(old), TransformableTypes.of(new)))
        let risks: [(risk: ModelChange.Risk, name: String)] = [
            (.safe, "safe"), (.losesData, "loses data"), (.cannotBeInferred, "cannot be inferred"),
        ]
        var counts: [String] = []
        for (risk, name) in risks {
            let group = changes.filter { $0.risk == risk }
            if !group.isEmpty { counts.append("\(name): \(group.count)") }
            if risk == .safe, arguments.has(.quiet) { continue }
            try Console.print(group.map { "\(name): \($0.subject): \($0.message)\n" }.joined())
        }
        // As with diff(1), equal models print nothing.
        if !changes.isEmpty {
            try invocation.conclude("\(changes.count.counted("change")) (\(counts.joined(separator: ", "))).")
        }
        let allowed = (arguments[.allow] ?? "").split { $0 == "," || $0 == " " }.map(String.init)
        return changes.allSatisfy { $0.risk == .safe || allowed.contains($0.subject) } ? .done : .found
    }
}
