import ModelGenSchema

/// A folder of the user's templates.
package enum TemplateFolder {
    package static let suffix: String = ".mustache"

    /// The templates by name, each as decoded text, and an error for each file that is no text.
    package static func read(
        _ folder: FilePath
    ) throws(ToolError) -> (templates: [String: GeneratorOptions.Template], errors: [Diagnostic]) {
        var templates: [String: GeneratorOptions.Template] = [:]
        var errors: [Diagnostic] = []
        for file in try FileSystem.names(in: folder) where !file.hasPrefix(".") {
            guard let name = file.stem(before: suffix) else { continue }
            let source = try SourceFile(folder.appending(file))
            do {
                templates[name] = GeneratorOptions.Template(text: try source.text(), path: source.path.string)
            } catch {
                errors.append(error)
            }
        }
        return (templates, errors)
    }
}
