import ModelGenSchema

/// One model, and how and where to generate it.
package struct Job: Sendable, Equatable {
    package var modelPath: String
    package var output: String
    /// A second folder, for the class files.
    package var classOutput: String?
    package var modelVersion: String?
    package var name: String?
    package var templatesFolder: String?
    package var options: GeneratorOptions = GeneratorOptions()

    package init(modelPath: String, output: String = ".") {
        self.modelPath = modelPath
        self.output = output
    }
}

/// A `modelgen.json`. Its paths have been made relative to the working folder.
package struct Configuration: Sendable {
    package static let fileName: String = "modelgen.json"

    /// The options at the top level, for a model that is not listed.
    package private(set) var defaults: Job
    package private(set) var jobs: [Job] = []

    package init(path: String) throws(ToolError) {
        try self.init(FileSystem.read(path, limit: Limits.modelBytes), path: path)
    }

    package init(_ bytes: [UInt8], path: String) throws(ToolError) {
        let source: SourceText = SourceText(bytes, path: path)
        let log: JSONFields.Log = JSONFields.Log(file: path)
        guard let root = log.parse(source.bytes) else {
            throw ToolError(source.plainFault.map { [$0] } ?? log.diagnostics)
        }
        let folder: String = path.folder
        defaults = Job(modelPath: "", output: folder)
        let listed: [Job]? = JSONFields.read(root, subject: "configuration", log: log) { (fields: JSONFields) in
            _ = fields.string("$schema")
            fields.checkVersion(isRequired: true)
            defaults.readOptions(fields, in: folder)
            return fields.objects("models", subject: "a model") { Job($0, defaults: defaults, in: folder) }
        }
        guard log.diagnostics.isEmpty else { throw ToolError(log.diagnostics.sortedByPosition) }
        jobs = listed ?? []
    }

    /// The entries for a model or, if it has none, one made of the top level's options.
    package func jobs(for modelPath: String) -> [Job] {
        let wanted: String = FileSystem.canonical(modelPath)
        let listed: [Job] = jobs.filter { FileSystem.canonical($0.modelPath) == wanted }
        var unlisted: Job = defaults
        unlisted.modelPath = modelPath
        return listed.isEmpty ? [unlisted] : listed
    }
}

extension Job {
    fileprivate init?(_ fields: JSONFields, defaults: Job, in folder: String) {
        self = defaults
        let path: String? = fields.filledString("path", isRequired: true)
        fields.subject = path ?? fields.subject
        modelVersion = fields.filledString("modelVersion")
        name = fields.filledString("name")
        readOptions(fields, in: folder)
        if let conflict = options.conflict { fields.error(conflict) }
        guard let path else { return nil }
        modelPath = folder.joined(with: path)
    }

    /// Reads the keys that stand either at the top level or with one model.
    fileprivate mutating func readOptions(_ fields: JSONFields, in folder: String) {
        output = fields.filledString("output").map(folder.joined(with:)) ?? output
        classOutput = fields.filledString("classOutput").map(folder.joined(with:)) ?? classOutput
        templatesFolder = fields.filledString("templates").map(folder.joined(with:)) ?? templatesFolder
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
        value(key, isRequired: isRequired, expecting: "a string that is not empty") { (value: JSONValue) in
            value.string.flatMap { $0.isEmpty || $0.utf8.contains(0) ? nil : $0 }
        }
    }
}
