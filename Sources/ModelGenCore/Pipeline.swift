import ModelGenSchema

/// Takes the jobs of one run through every stage but the last, and gathers all that they have to report.
///
/// For each job it reads and checks the model, generates its files in memory, and compares them with the output
/// folders. It writes nothing: the command decides whether to apply the resulting `OutputPlan` or only to report it.
/// A fault in a model or a template is added to `diagnostics`, so that one run shows them all; an I/O failure is thrown.
package struct Pipeline {
    package private(set) var diagnostics: [Diagnostic] = []

    /// Kept to the end of the run, since a process can exit sooner than it can free a large model.
    private var models: [ResolvedModel] = []

    package init() {}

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
    package mutating func files(of model: ResolvedModel, for job: Job) throws(ToolError) -> [GeneratedFile]? {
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
        let (files, found) = Generator.generate(model, options: options)
        diagnostics += found
        return found.hasErrors ? nil : files
    }

    /// Compares what the jobs generate with their folders. Nil where any of them has errors.
    package mutating func plan(_ jobs: [Job], adopts: Bool = false) throws(ToolError) -> OutputPlan? {
        var outputs: [OutputPlan.Output] = []
        for var job in jobs {
            guard let model = try model(of: job) else { continue }
            let name = model.description.name
            let main = try OutputFolder(path: job.output)
            let classes: OutputFolder = try job.classOutput.map(OutputFolder.init(path:)) ?? main
            if job.options.singleFile {
                job.options.existingClasses.formUnion(main.userClasses(model: name) + classes.userClasses(model: name))
            }
            guard let files = try files(of: model, for: job) else { continue }
            outputs.append(
                OutputPlan.Output(
                    model: model.description, files: files, main: (job.output, main),
                    classes: (job.classOutput ?? job.output, classes)))
        }
        guard !diagnostics.hasErrors else { return nil }
        let plan = OutputPlan(outputs, adopts: adopts)
        diagnostics += plan.collisions + plan.leftovers
        return plan.collisions.isEmpty ? plan : nil
    }
}
