import ModelGenCore
import ModelGenTool

/// `modelgen templates`: hands the user the built-in templates to edit.
struct TemplatesCommand: CommandRunner {
    let invocation: Invocation

    func run() throws(ToolError) -> ExitStatus {
        let folder = FilePath(arguments.operands[0])
        let files: [(path: FilePath, text: String)] = BuiltInTemplates.all.sorted { $0.key < $1.key }.map {
            (folder.appending($0.key + TemplateFolder.suffix), $0.value)
        }
        guard try invocation.create(files) else { return .found }
        try invocation.conclude(
            "Wrote \(files.count.counted("template")) to \(folder). Keep those that you edit, and pass --templates.")
        return .done
    }
}
