import ModelGenSchema

/// Takes the jobs of one run through every stage but the last, and gathers all that they have to report.
///
/// For each job it reads and checks the model, generates its files in memory, and compares them with the output
/// folders. It writes nothing: the command decides whether to apply the resulting `OutputPlan` or only to report it.
/// A fault in a model or a template is added to `diagnostics`, so that one run shows them all; an I/O failure is thrown.
package struct Pipeline {
    package private(set) var diagnostics: [Diagnostic] = []

    /// What `plan` has worked on, for `check` to look further into.
    package private(set) var subjects: [(job: Job, model: ResolvedModel, sources: UserSources)] = []

    /// Kept to the end of the run, since a process can exit sooner than it can free a large model.
    private var models: [ResolvedModel] = []

    /// By the paths that were searched, since models often share them.
    private var sourcesByPaths: [[FilePath]: UserSources] = [:]

    package init() {}

    /// What the user declares in the job's `sources`. A file that cannot be understood is reported once.
    package mutating func sources(of job: Job) throws(ToolError) -> UserSources {
        guard var paths = job.sources else { return .none }
        // An edited class file is the user's, even where the output is not among the sources.
        for folder in [job.output, job.classOutput ?? job.output] where FileSystem.kind(of: folder) == .folder {
            paths += try FileSystem.names(in: folder).filter { $0.hasSuffix(GeneratedFile.classSuffix) }.map(
                folder.appending)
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
        let (files, found) = Generator.generate(model, options: options, sources: sources)
        diagnostics += found
        return found.hasErrors ? nil : files
    }

    /// Compares what the jobs generate with their folders. Nil where any of them has errors.
    package mutating func plan(_ jobs: [Job], adopts: Bool = false) throws(ToolError) -> OutputPlan? {
        var outputs: [OutputPlan.Output] = []
        for var job in jobs {
            guard let model = try model(of: job) else { continue }
            let name = model.description.name
            let sources = try sources(of: job)
            var layout = try OutputLayout(job: job)
            if job.options.singleFile {
                job.options.existingClasses.formUnion(layout.places.flatMap { $0.folder.userClasses(model: name) })
            }
            // What `--adopt` is about to put aside will declare nothing.
            let displaced = Set(
                adopts && !job.options.singleFile
                    ? model.entities.map { sources.className(of: $0.description) + GeneratedFile.propertiesSuffix }
                    : [])
            let remaining = displaced.isEmpty ? sources : sources.removing { displaced.contains($0.path.name) }
            guard let files = try files(of: model, for: job, sources: remaining) else { continue }
            try layout.follow(sources, for: files, model: name)
            outputs.append(OutputPlan.Output(model: model.description, files: files, layout: layout))
            subjects.append((job, model, remaining))
        }
        guard !diagnostics.hasErrors else { return nil }
        let plan = OutputPlan(outputs, adopts: adopts)
        diagnostics += plan.collisions + plan.leftovers
        return plan.collisions.isEmpty ? plan : nil
    }
}
