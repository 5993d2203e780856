import ModelGenSchema

/// A folder of the user's templates.
package enum TemplateFolder {
    package static let suffix: String = ".mustache"

    package static func read(_ folder: FilePath) throws(ToolError) -> [String: GeneratorOptions.Template] {
        var templates: [String: GeneratorOptions.Template] = [:]
        for file in try FileSystem.names(in: folder) where !file.hasPrefix(".") {
            guard let name = file.stem(before: suffix) else { continue }
            let path = folder.appending(file)
            let text = SourceText(try FileSystem.read(path), path: path).string
            templates[name] = GeneratorOptions.Template(text: text, path: path.string)
        }
        return templates
    }
}
