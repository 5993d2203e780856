import ModelGenCore

/// A tool that writes an Xcode project from a description, and so would undo any edit to the project.
struct ProjectGenerator: Hashable {
    /// Each tool's file, and words of which that file has one.
    private static let known: [(file: String, marks: [String], command: String)] = [
        ("project.yml", ["targets:", "include:"], "xcodegen"),
        ("project.yaml", ["targets:", "include:"], "xcodegen --spec project.yaml"),
        ("Project.swift", ["ProjectDescription"], "tuist generate"),
    ]

    /// The file that describes the project.
    let specification: FilePath
    private let command: String

    /// Nil where the folder holds no such file.
    init?(in folder: FilePath) throws(ToolError) {
        for tool in Self.known where FileSystem.isRegularFile(folder.appending(tool.file)) {
            let bytes = try FileSystem.read(folder.appending(tool.file))
            guard tool.marks.contains(where: { bytes.firstRange(of: Array($0.utf8)) != nil }) else { continue }
            specification = folder.appending(tool.file).fromWorkingFolder
            command = tool.command
            return
        }
        return nil
    }

    var advice: String { "run '\(command)', which writes the Xcode project from \(specification)" }
}
