import ModelGenCore
import ModelGenSchema

extension SourceChecker {
    /// What is legal, but may surprise or can be simpler.
    package func advice() throws(ToolError) -> [Diagnostic] {
        guard !sources.files.isEmpty else { return [] }
        var options = job.options
        options.templates = try job.templatesFolder.map(TemplateFolder.read)?.templates ?? [:]
        let findings =
            unsafeOptionals + KeyPathChecker(model: model, options: options, sources: sources).findings
            + RedundantDeclarations.find(in: sources, model: model, options: options).map {
                SourceFinding(
                    "\($0.entity.name).\($0.declaration.title)", "modelgen would generate the same, so this can go",
                    at: $0.declaration.position)
            }
        let unused = job.accepted.subtracting((mismatches + findings).map(\.key)).sorted().filter {
            // A list at the top level serves other models too.
            model.entity(named: String($0.prefix { $0 != "." })) != nil
        }
        return findings.filter { !job.accepted.contains($0.key) }.map { .warning($0.message, at: $0.position) }
            + unused.map { .warning("'\($0)' is listed under accepted, but agrees with the model; remove it there") }
    }
}
