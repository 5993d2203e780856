import ModelGenCore
import ModelGenSchema
import ModelGenTool

/// `modelgen init`: writes a `modelgen.json` for the models that it finds, or for a starter model.
struct InitCommand: CommandRunner {
    let invocation: Invocation

    func run() throws(ToolError) -> ExitStatus {
        let name = arguments[.name] ?? "Notes"
        guard FilePath(name).name == name, name != "/" else {
            throw arguments.misuse("a model's name cannot hold a slash")
        }
        let backend: GeneratorOptions.Backend? = try arguments.choice(.backend)
        let survey = arguments.has(.name) ? ProjectSurvey() : try ProjectSurvey.ofWorkingFolder()
        let advice = Self.adviceToAdopt(survey.adoptable)
        // Among a project's models are often old copies, which `adopt` knows to leave out.
        let present = survey.models.filter { advice == nil || $0.folder == .workingFolder }
        if present.isEmpty, let advice {
            try Console.print(advice + " Nothing was written.\n")
            return .done
        }

        var files: [(path: FilePath, text: String)] = []
        if present.isEmpty {
            files.append((FilePath(name + ".model.json"), ModelJSON.write(Self.starterModel(named: name))))
        }
        let configuration = Self.configuration(for: present + files.map(\.path), backend: backend)
        files.append((Configuration.defaultPath, configuration))
        guard try invocation.create(files) else { return .found }

        let written = files.map(\.path.string).listed
        let purpose = present.isEmpty ? "" : " for " + present.map(\.string).listed
        let summary =
            "Wrote \(written)\(purpose). Next, run '\(Invocation.program) generate'. "
            + "In a target that has the build plugin, delete \(Configuration.defaultPath) instead, and build."
        try invocation.conclude(advice.map { summary + "\n" + $0 } ?? summary)
        return .done
    }

    /// Nil where no model has classes yet.
    private static func adviceToAdopt(_ models: [FilePath]) -> String? {
        guard !models.isEmpty else { return nil }
        return "There are classes for \(models.map(\.string).listed) already. "
            + "To keep them, and stay on Core Data, run '\(Invocation.program) adopt'."
    }

    private static func configuration(for models: [FilePath], backend: GeneratorOptions.Backend?) -> String {
        let text = JSONWriter.text { json in
            json.object(.lines) { json in
                json.member("version", 1)
                json.member("backend", backend?.rawValue)
                json.member("models", models) { json, path in
                    json.object { json in
                        json.member("path", path.string)
                        json.member("output", path.folder.appending("Generated").string)
                    }
                }
            }
        }
        return text + "\n"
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
