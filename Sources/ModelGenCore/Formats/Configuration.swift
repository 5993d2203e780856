import ModelGenSchema

/// One model, and how and where to generate it.
///
/// A job comes from an entry of `modelgen.json`, from the command line's flags, or from both. `Pipeline` carries it out.
package struct Job: Sendable, Equatable {
    package var modelPath: FilePath
    package var output: FilePath
    /// Whether a configuration gave `output`, rather than leave it at its default.
    fileprivate var namesOutput: Bool = false
    /// A second folder, for the class files.
    package var classOutput: FilePath?
    package var modelVersion: String?
    package var name: String?
    package var templatesFolder: FilePath?
    /// The folders and files in which to look for the user's own declarations. Nil where modelgen is not to look.
    package var sources: [FilePath]?
    /// The differences between those declarations and the model that are known, as `Entity.property` or `Entity`.
    package var accepted: Set<String> = []
    package var options: GeneratorOptions = GeneratorOptions()

    package init(modelPath: FilePath, output: FilePath = .workingFolder) {
        self.modelPath = modelPath
        self.output = output
    }
}

/// A `modelgen.json`. Its paths have been made relative to the working folder.
///
/// Reading is strict: an unknown, repeated or mistyped key is a located error, and all of them are thrown together.
package struct Configuration: Sendable {
    package static let defaultPath: FilePath = FilePath("modelgen.json")

    /// The options at the top level, for a model that is not listed.
    package private(set) var defaults: Job
    package private(set) var jobs: [Job] = []

    package init(path: FilePath) throws(ToolError) {
        try self.init(SourceFile(path, limit: Limits.modelBytes + 1))
    }

    package init(_ bytes: [UInt8], path: FilePath) throws(ToolError) {
        try self.init(SourceFile(bytes, path: path))
    }

    private init(_ source: SourceFile) throws(ToolError) {
        let path = source.path
        guard source.bytes.count <= Limits.modelBytes else {
            throw ToolError("the file is too large to be a configuration", file: path)
        }
        let text: String
        do { text = try source.text() } catch { throw ToolError([error]) }
        let log = JSONFields.Log(file: path.string)
        guard let root = log.parse(Array(text.utf8)) else {
            throw ToolError(source.plainFault.map { [$0] } ?? log.diagnostics)
        }
        let folder = path.folder
        defaults = Job(modelPath: FilePath(""), output: folder)
        let listed = JSONFields.read(root, subject: "configuration", log: log) { (fields: JSONFields) in
            _ = fields.string("$schema")
            fields.checkVersion(isRequired: true)
            defaults.readOptions(fields, in: folder)
            return fields.objects("models", subject: "a model") { Job($0, defaults: defaults, in: folder) }
        }
        guard log.diagnostics.isEmpty else { throw ToolError(log.diagnostics.sortedByPosition) }
        jobs = listed ?? []
    }

    /// Whether it has the key `output`, at the top level or with any model.
    package var namesOutput: Bool { defaults.namesOutput || jobs.contains(where: \.namesOutput) }

    /// The entries for a model or, if it has none, one made of the top level's options.
    package func jobs(for modelPath: FilePath) -> [Job] {
        let wanted = FileSystem.canonical(modelPath)
        let listed = jobs.filter { FileSystem.canonical($0.modelPath) == wanted }
        var unlisted = defaults
        unlisted.modelPath = modelPath
        return listed.isEmpty ? [unlisted] : listed
    }
}

extension Job {
    fileprivate init?(_ fields: JSONFields, defaults: Job, in folder: FilePath) {
        self = defaults
        let path = fields.filledString("path", isRequired: true)
        fields.subject = path ?? fields.subject
        modelVersion = fields.filledString("modelVersion")
        name = fields.filledString("name")
        readOptions(fields, in: folder)
        if let conflict = options.conflict { fields.error(conflict) }
        guard let path else { return nil }
        modelPath = folder.appending(path)
    }

    /// Reads the keys that stand either at the top level or with one model.
    fileprivate mutating func readOptions(_ fields: JSONFields, in folder: FilePath) {
        if let path = fields.filledString("output") {
            output = folder.appending(path)
            namesOutput = true
        }
        classOutput = fields.filledString("classOutput").map(folder.appending) ?? classOutput
        templatesFolder = fields.filledString("templates").map(folder.appending) ?? templatesFolder
        sources =
            fields.value("sources", expecting: "a list of paths") { (value: JSONValue) in
                value.strings.flatMap { $0.contains { $0.isEmpty || $0.utf8.contains(0) } ? nil : $0 }
            }?.map(folder.appending) ?? sources
        accepted = fields.strings("accepted").map(Set.init) ?? accepted
        options.backend = fields.choice("backend") ?? options.backend
        options.style = fields.choice("style") ?? options.style
        options.access = fields.choice("access") ?? options.access
        options.isPlain = fields.bool("plain") ?? options.isPlain
        options.snapshots = fields.bool("snapshots") ?? options.snapshots
        options.singleFile = fields.bool("singleFile") ?? options.singleFile
        options.imports = fields.strings("imports") ?? options.imports
        options.baseClass = fields.filledString("baseClass") ?? options.baseClass
        options.exclude = fields.strings("exclude").map(Set.init) ?? options.exclude
        options.ownClasses =
            fields.value("ownClasses", expecting: #"a list of entities, or "all""#) { (value: JSONValue) in
                value.string == "all" ? .all : value.strings.map { .named(Set($0)) }
            } ?? options.ownClasses
    }
}

extension JSONFields {
    fileprivate func filledString(_ key: String, isRequired: Bool = false) -> String? {
        value(key, isRequired: isRequired, expecting: "a string that is not empty and holds no NUL") {
            (value: JSONValue) in
            value.string.flatMap { $0.isEmpty || $0.utf8.contains(0) ? nil : $0 }
        }
    }
}
