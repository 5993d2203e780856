import ModelGenCore
import ModelGenSchema
import ModelGenTool

/// `modelgen lint`: reports all that generating would, and adds advice on the model and the user's declarations.
struct LintCommand: CommandRunner {
    let invocation: Invocation

    func run() throws(ToolError) -> ExitStatus {
        var advice: [Diagnostic] = []
        let jobs = try arguments.jobs()
        let repository = try Repository(around: jobs.filter { $0.sources != nil }.map(\.modelPath))
        invocation.pipeline.report(repository.faults)
        for job in jobs {
            guard let model = try invocation.pipeline.model(of: job) else { continue }
            // Names and predicates are judged as the code is generated.
            let all = try invocation.pipeline.sources(of: job)
            let sources = try ModelModule(job: job, model: model, sources: all, repository: repository).sources
            _ = try invocation.pipeline.files(of: model, for: job, sources: sources)
            // What the back end has already reported is not repeated as advice.
            let reported = Set(invocation.pipeline.diagnostics.map { Diagnostic.warning($0.message, at: $0.position) })
            advice += Linter.diagnostics(for: model).filter { !reported.contains($0) }
            let checker = SourceChecker(job: job, model: model, sources: sources)
            advice += try checker.errors + checker.advice()
        }
        invocation.reportPipeline()
        Console.report(advice)
        let all = invocation.pipeline.diagnostics + advice
        let errors = all.count { $0.severity == .error }
        try invocation.conclude("Found \(errors.counted("error")) and \((all.count - errors).counted("warning")).")
        return errors > 0 || (arguments.has(.strict) && !all.isEmpty) ? .found : .done
    }
}
