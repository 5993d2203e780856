import ModelGenSchema

/// Takes the jobs of one run from their models to the text of their files, and gathers all that they have to report.
///
/// It reads and checks a model, reads the user's sources and templates, and generates in memory. It writes nothing.
/// A fault in a model or a template is added to `diagnostics`, so that one run shows them all; an I/O failure is thrown.
package struct Pipeline {
    package private(set) var diagnostics: [Diagnostic] = []

    /// How the user calls modelgen, for the commands that messages give.
    package var program: String = "modelgen"
    /// Whether even a safe change since a model's last version is an error, as it is for `check`.
    package var requiresLockedModels: Bool = false

    /// Kept to the end of the run, since a process can exit sooner than it can free a large model.
    private var models: [ResolvedModel] = []
    private var plans: [ModelPlan] = []

    /// The locked versions with which each model was generated, by its path.
    package private(set) var histories: [FilePath: History] = [:]

    /// By the paths that were searched, since models often share them.
    private var sourcesByPaths: [[FilePath]: UserSources] = [:]

    package init() {}

    /// What the user declares in the job's `sources`. A file that cannot be understood is reported once.
    package mutating func sources(of job: Job) throws(ToolError) -> UserSources {
        guard var paths = job.sources else { return .none }
        // An edited class file is the user's, even where the output is not among the sources.
        for folder in [job.output, job.classOutput ?? job.output] where FileSystem.kind(of: folder) == .folder {
            paths += try FileSystem.names(in: folder).filter { name in
                [GeneratedFile.classSuffix, GeneratedFile.handEditsSuffix].contains(where: name.hasSuffix)
            }.map(folder.appending)
        }
        if let known = sourcesByPaths[paths] { return known }
        let sources = try UserSources(reading: paths)
        sourcesByPaths[paths] = sources
        let reported = Set(diagnostics)
        diagnostics += sources.faults.filter { !reported.contains($0) }
        return sources
    }

    /// Nil where the model has errors.
    package mutating func model(of job: Job) throws(ToolError) -> ResolvedModel? {
        let outcome = try ModelReader.load(
            path: job.modelPath, version: job.modelVersion, name: job.name)
        diagnostics += outcome.diagnostics
        guard let description = outcome.model else { return nil }
        models.append(ResolvedModel(checked: description))
        return models.last
    }

    /// Nil where there are errors.
    package mutating func files(of model: ResolvedModel, for job: Job, sources: UserSources = .none) throws(ToolError)
        -> [GeneratedFile]?
    {
        var options = job.options
        if let conflict = options.conflict { throw ToolError(conflict) }
        if let folder = job.templatesFolder {
            let (templates, errors) = try TemplateFolder.read(folder)
            diagnostics += errors
            guard errors.isEmpty else { return nil }
            options.templates = templates
            if options.templates.isEmpty {
                diagnostics.append(
                    .warning("this folder holds no \(TemplateFolder.suffix) file", at: SourcePosition(file: folder)))
            }
        }
        guard let history = try history(of: model, for: job) else { return nil }
        histories[job.modelPath] = history
        let planned = Planner.plan(model, options: options, sources: sources, history: history)
        plans.append(planned.plan)
        let (files, found) = Generator.generate(from: planned)
        diagnostics += found
        return found.hasErrors ? nil : files
    }

    /// Nil where the versions have faults, or the model has changed more than they allow.
    package mutating func history(of model: ResolvedModel, for job: Job) throws(ToolError) -> History? {
        var history = History()
        guard job.options.backend == .runtime else { return history }
        let command = LockCommandLine(for: job, program: program)
        let folder = try VersionFolder(command)
        var errors = folder.faults
        history.versions = folder.versions
        if errors.isEmpty, let last = folder.versions.last {
            let changes = UnlockedChanges(since: last, to: model)
            errors = changes.errors(given: VersionAnswers(), command: command)
            history.hasUnlockedChanges = !changes.isEmpty
            if errors.isEmpty, !changes.isEmpty, requiresLockedModels {
                let first = changes.mapping.changes.first.map { " (\($0.subject): \($0.message))" } ?? ""
                let message = "the model differs from \(last.path)\(first); before it ships, run: \(command.text())"
                errors = [.error(message, at: SourcePosition(file: job.modelPath))]
            }
        }
        diagnostics += errors
        return errors.isEmpty ? history : nil
    }

    /// Adds what a later stage has found.
    package mutating func report(_ found: [Diagnostic]) {
        diagnostics += found
    }
}
