import ModelGenCore
import ModelGenSchema
import ModelGenTool

/// Carries out one command. Each has a type of its own, in `Commands`.
protocol CommandRunner {
    var invocation: Invocation { get }

    init(invocation: Invocation)

    /// What the command finds, it reports, and answers with a status. Wrong usage and I/O failures are thrown.
    func run() throws(ToolError) -> ExitStatus
}

extension CommandRunner {
    var arguments: CommandArguments { invocation.arguments }
}

/// One run of a command: its arguments, its pipeline, and the steps that several commands share.
///
/// The pipeline gathers diagnostics as it works. This prints each of them once, before whatever the command says next.
final class Invocation {
    let arguments: CommandArguments
    var pipeline: Pipeline = Pipeline()
    private var reportedCount: Int = 0

    init(arguments: CommandArguments) {
        self.arguments = arguments
        pipeline.program = Self.program
        pipeline.requiresLockedModels = arguments.command == .check
    }

    func run() throws(ToolError) -> ExitStatus {
        defer { reportPipeline() }
        return try arguments.command.runner.init(invocation: self).run()
    }

    /// Prints what the pipeline has found since the last call.
    func reportPipeline() {
        Console.report(Array(pipeline.diagnostics[reportedCount...]))
        reportedCount = pipeline.diagnostics.count
    }

    /// Prints the line that ends a run.
    func conclude(_ line: String) throws(ToolError) {
        reportPipeline()
        if !arguments.has(.quiet) { try Console.print(line + "\n") }
    }

    /// It goes to standard error, since scripts may read the closing line.
    func note(editedProjects projects: [FilePath]) {
        guard !projects.isEmpty, !arguments.has(.quiet) else { return }
        Console.printError("Updated \(projects.map(\.string).listed).\n")
    }

    /// What `generate` applies and `check` reports. Nil where there are errors.
    func generation(of jobs: [Job]) throws(ToolError) -> Generation? {
        warnOfUnreadConfiguration()
        return try Generation(of: jobs, adopts: arguments.has(.adopt), pipeline: &pipeline)
    }

    /// Without its options, the same model would be generated quite differently.
    private func warnOfUnreadConfiguration() {
        guard let model = arguments.operands.first.map(FilePath.init), !arguments.has(.config),
            FileSystem.exists(Configuration.defaultPath),
            let configuration = try? Configuration(path: Configuration.defaultPath),
            configuration.jobs.contains(where: { FileSystem.canonical($0.modelPath) == FileSystem.canonical(model) })
        else { return }
        let message =
            "this file lists \(model), but is not read when a model is named; leave the model out, or pass --config"
        Console.report([.warning(message, at: SourcePosition(file: Configuration.defaultPath))])
    }

    /// Writes all the files or, if any exists, none.
    func create(_ files: [(path: FilePath, text: String)]) throws(ToolError) -> Bool {
        let taken = files.map(\.path).filter(FileSystem.exists)
        Console.report(
            taken.map { .error("this file exists already, so nothing was written", at: SourcePosition(file: $0)) })
        guard taken.isEmpty else { return false }
        var transaction = FileTransaction()
        for file in files { transaction.write(file.text, to: file.path) }
        try transaction.commit()
        return true
    }

    /// How the user calls modelgen. The command plugin has its own way.
    static var program: String { CommandPluginEnvironment.invocation ?? "modelgen" }

    /// What the user can paste into a shell to run a command.
    static func commandLine(_ command: Command, _ words: [String]) -> String {
        ([program, command.rawValue] + words.map(\.shellWord)).joined(separator: " ")
    }
}

extension [Job] {
    /// The folders that the jobs write to, as a summary names them.
    var listedFolders: String {
        var seen: Set<FilePath> = []
        let paths = flatMap { [$0.output, $0.classOutput ?? $0.output] }.map(\.withoutTrailingSlashes)
        return paths.filter { seen.insert($0).inserted }.map { $0 == .workingFolder ? "this folder" : $0.string }.listed
    }
}
