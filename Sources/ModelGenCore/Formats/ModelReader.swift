import ModelGenSchema

/// Reads a model in any of its forms, and checks it.
///
/// This is the one way from a path to a `ModelDescription`. It finds the file in a bundle, tells XML from JSON by the
/// content and not the name, and runs `ModelChecker`, so every later stage can take the model's references as sound.
package enum ModelReader {
    /// The model is nil where there is an error. Otherwise the checker has passed it.
    package typealias Outcome = (model: ModelDescription?, diagnostics: [Diagnostic])

    /// Like `load`, for a path that is still text, and with a file that cannot be read among the diagnostics.
    package static func read(path: String, version: String? = nil, name: String? = nil) -> Outcome {
        do {
            return try load(path: FilePath(path), version: version, name: name)
        } catch {
            return (nil, error.diagnostics)
        }
    }

    /// Reads a versioned bundle, a single version, or a file of XML or JSON. `name` replaces the model's own.
    package static func load(path: FilePath, version: String? = nil, name: String? = nil) throws(ToolError) -> Outcome {
        var file = path.withoutTrailingSlashes
        var warnings: [Diagnostic] = []
        let isFolder = FileSystem.kind(of: file) == .folder
        if isFolder, !ModelBundle.isVersion(file) {
            let bundle = try ModelBundle(path: file)
            guard !bundle.versions.isEmpty else {
                return refusal("this folder holds no model: no 'contents' file, and no .xcdatamodel that has one", file)
            }
            if let version {
                file = try folder(of: version, in: bundle)
            } else {
                let current = bundle.currentFolder()
                guard let folder = current.folder else { return (nil, current.diagnostics) }
                file = folder
                warnings = current.diagnostics
            }
        } else if version != nil, FileSystem.exists(file) {
            throw ToolError("only an .xcdatamodeld has versions to choose from", file: file)
        }
        if isFolder {
            let contents = file.appending(ModelBundle.contentsFile)
            guard FileSystem.exists(contents) else { return refusal(binaryFormat, file) }
            file = contents
        }
        var outcome = read(try SourceFile(file, limit: Limits.modelBytes + 1))
        if name != nil || outcome.model?.name.isEmpty == true { outcome.model?.name = name ?? modelName(of: file) }
        return (outcome.model, warnings + outcome.diagnostics)
    }

    /// Reads XML or JSON, whichever the bytes are. A model that does not name itself has an empty name.
    package static func read(_ bytes: [UInt8], file: FilePath) -> Outcome {
        read(SourceFile(bytes, path: file))
    }

    private static func read(_ source: SourceFile) -> Outcome {
        let file = source.path
        guard source.bytes.count <= Limits.modelBytes else {
            return refusal("the file is larger than \(Limits.modelBytes >> 20) MB, the limit for a model", file)
        }
        guard !source.bytes.starts(with: "bplist".utf8) else {
            guard file.name != ModelBundle.binaryFile else { return refusal(binaryFormat, file) }
            return refusal("this is a binary property list, perhaps a compiled model; name the .xcdatamodeld", file)
        }
        let draft = readDraft(source)
        guard let model = draft.model else { return (nil, source.plainFault.map { [$0] } ?? draft.diagnostics) }
        let found = draft.diagnostics + ModelChecker.diagnostics(for: model) + IgnoredEntries.warnings(for: model)
        let diagnostics = found.sortedByPosition
        return (diagnostics.hasErrors ? nil : model, diagnostics)
    }

    /// The first visible ASCII character tells the format, whatever the encoding.
    private static func readDraft(_ source: SourceFile) -> Outcome {
        switch source.bytes.first(where: { (0x21...0x7E).contains($0) }).map(Unicode.Scalar.init) {
        case "<":
            return XMLStream.readDraft(source)
        case "{", "[", "/":
            do {
                return ModelJSON.readDraft(Array(try source.text().utf8), file: source.path.string)
            } catch {
                return (nil, [error])
            }
        default:
            return refusal("this is not a model: it is neither XML nor a JSON object", source.path)
        }
    }

    private static let binaryFormat: String =
        "the model is in the binary format from before Xcode 4; open it in Xcode, set Tools Version to Automatic in "
        + "the File inspector, and save it"

    private static func refusal(_ message: String, _ file: FilePath) -> Outcome {
        (nil, [.error(message, at: SourcePosition(file: file))])
    }

    private static func folder(of version: String, in bundle: ModelBundle) throws(ToolError) -> FilePath {
        if let folder = bundle.folder(of: version) { return folder }
        throw ToolError("no version named '\(version)'; the model has \(bundle.listedVersions)", file: bundle.path)
    }

    /// The name of the bundle that the file is in, or else its own.
    private static func modelName(of file: FilePath) -> String {
        guard file.name == ModelBundle.contentsFile else {
            let name = file.name
            let stem =
                name.stem(before: ".model.json") ?? String(name[..<(name.lastIndex(of: ".") ?? name.endIndex)])
            return stem.isEmpty ? "Model" : stem
        }
        // The path as it was typed comes first: a link's name is the one that the user knows.
        for bundle in [file.folder.folder, FileSystem.canonical(file.folder).folder] {
            if let name = bundle.name.stem(before: ModelBundle.suffix) { return name }
        }
        return FileSystem.canonical(file.folder).name.stem(before: ModelBundle.versionSuffix) ?? "Model"
    }
}
