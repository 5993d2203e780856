import ModelGenCore
import ModelGenSchema
import ModelGenTool

/// `modelgen lock`: records the versions that have shipped, for `check` to guard.
struct LockCommand: CommandRunner {
    let invocation: Invocation

    func run() throws(ToolError) -> ExitStatus {
        let jobs = try arguments.jobs()
        var file = try LockFile(beside: arguments.configurationPath)
        let (count, diagnostics) = try ShippedVersions.record(jobs, in: &file, accepting: arguments.acceptedVersions)
        guard !diagnostics.hasErrors else {
            Console.report(diagnostics.filter { $0.severity == .error })
            return .found
        }
        let projectWarnings = try ProjectUpdate.versionWarnings(forModelsAt: jobs.map(\.modelPath))
        try file.write()
        Console.report(diagnostics + projectWarnings)
        try invocation.conclude("Recorded \(count.counted("version")) in \(file.path).")
        return .done
    }
}
