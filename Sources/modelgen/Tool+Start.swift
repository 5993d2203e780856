import ModelGenCore
import ModelGenSchema

/// The commands that hand the user files to edit.
extension Tool {
    mutating func initialize() throws(ToolError) -> Status {
        let name = arguments[.name] ?? "Notes"
        guard FilePath(name).name == name, name != "/" else {
            throw arguments.misuse("a model's name cannot hold a slash")
        }
        let backend: GeneratorOptions.Backend? = try arguments.choice(.backend)
        let survey = arguments.has(.name) ? ProjectSurvey() : try ProjectSurvey.ofWorkingFolder()
        let pointer =
            survey.adoptable.isEmpty
            ? ""
            : "There are classes for \(survey.adoptable.map(\.string).listed) already. To keep them, and stay on Core Data, run '\(Self.invocation) adopt'."
        // Among a project's models are often old copies, which `adopt` knows to leave out.
        let present = survey.models.filter { survey.adoptable.isEmpty || $0.folder == .workingFolder }.map(\.string)
        guard !present.isEmpty || survey.adoptable.isEmpty else {
            try Self.print(pointer + " Nothing was written.\n")
            return .done
        }
        let starter: [(path: FilePath, text: String)] =
            present.isEmpty ? [(FilePath(name + ".model.json"), ModelJSON.write(Self.starterModel(named: name)))] : []
        let configuration = JSONWriter.text { (json: inout JSONWriter) in
            json.object(.lines) { (json: inout JSONWriter) in
                json.member("version", 1)
                json.member("backend", backend?.rawValue)
                json.member("models", present + starter.map(\.path.string)) { (json: inout JSONWriter, path: String) in
                    json.object { (json: inout JSONWriter) in
                        json.member("path", path)
                        json.member("output", FilePath(path).folder.appending("Generated").string)
                    }
                }
            }
        }
        let files: [(path: FilePath, text: String)] = starter + [(Configuration.defaultPath, configuration + "\n")]
        guard try create(files) else { return .found }
        try conclude(
            "Wrote \(files.map(\.path.string).listed)\(present.isEmpty ? "" : " for " + present.listed). Next, run '\(Self.invocation) generate'. "
                + "In a target that has the build plugin, delete \(Configuration.defaultPath) instead, and build."
                + (pointer.isEmpty ? "" : "\n" + pointer))
        return .done
    }

    mutating func copyTemplates() throws(ToolError) -> Status {
        let folder = FilePath(arguments.operands[0])
        let files: [(path: FilePath, text: String)] = BuiltInTemplates.all.sorted { $0.key < $1.key }.map {
            (folder.appending($0.key + TemplateFolder.suffix), $0.value)
        }
        guard try create(files) else { return .found }
        try conclude(
            "Wrote \(files.count.counted("template")) to \(folder). Keep those that you edit, and pass --templates.")
        return .done
    }

    /// Writes all the files or, if any exists, none.
    private func create(_ files: [(path: FilePath, text: String)]) throws(ToolError) -> Bool {
        let taken = files.map(\.path).filter(FileSystem.exists)
        Self.report(
            taken.map { .error("this file exists already, so nothing was written", at: SourcePosition(file: $0)) })
        guard taken.isEmpty else { return false }
        var transaction = FileTransaction()
        for file in files { transaction.write(file.text, to: file.path) }
        try transaction.commit()
        return true
    }

    private static func starterModel(named name: String) -> ModelDescription {
        let folder = EntityDescription(
            name: "Folder", attributes: [AttributeDescription(name: "name", type: .string)],
            relationships: [
                RelationshipDescription(
                    name: "notes", destination: "Note", inverse: "folder", isToMany: true, deleteRule: .cascade)
            ], unique: [["name"]])
        let note = EntityDescription(
            name: "Note",
            attributes: [
                AttributeDescription(name: "title", type: .string),
                AttributeDescription(name: "isPinned", type: .bool, defaultValue: .bool(false)),
                AttributeDescription(name: "due", type: .date, isOptional: true),
            ],
            relationships: [
                RelationshipDescription(name: "folder", destination: "Folder", inverse: "notes", isOptional: true)
            ])
        return ModelDescription(name: name, entities: [folder, note])
    }
}
