import ModelGenCore
import ModelGenSchema

/// What `init` finds in and below the working folder.
package struct ProjectSurvey {
    package private(set) var models: [FilePath] = []
    /// Those of Xcode's models that have classes already.
    package private(set) var adoptable: [FilePath] = []

    package init() {}

    package static func ofWorkingFolder() throws(ToolError) -> ProjectSurvey {
        func paths(endingIn suffixes: String...) throws(ToolError) -> [FilePath] {
            try FolderWalk.paths(under: [.workingFolder], endingIn: suffixes, skipsUnreadable: true)
        }
        var survey = ProjectSurvey()
        survey.models = try paths(endingIn: ModelBundle.suffix, ModelBundle.versionSuffix, ".model.json")
        let fromXcode = survey.models.filter { !$0.name.hasSuffix(".json") }
        guard !fromXcode.isEmpty else { return survey }
        let sources = try UserSources(
            reading: paths(endingIn: SwiftFile.suffix, SwiftFile.headerSuffix).filter(FileSystem.isRegularFile))
        // What is wrong with a model is for the next command to say.
        survey.adoptable = fromXcode.filter { path in
            ModelReader.read(path: path.string).model.map { ResolvedModel(checked: $0).classCount(in: sources) > 0 }
                ?? false
        }
        return survey
    }
}
