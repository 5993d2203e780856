import ModelGenCore
import ModelGenSchema

/// The Xcode projects and packages around some models, read once for a run.
///
/// They are looked for in the folders above each model, and below the root of its checkout. Nothing of theirs is run.
package struct Repository {
    private(set) var projects: [XcodeProject] = []
    /// Those of the packages too.
    private(set) var targets: [BuildTarget] = []
    /// An error for each project that cannot be read, and may well hold one of the models.
    package private(set) var faults: [Diagnostic] = []
    private var generatorsByProject: [FilePath: ProjectGenerator] = [:]

    /// It bounds the search where the working folder is not a project's, but a home folder.
    private static let searchDepth: Int = 5

    package init(around models: [FilePath]) throws(ToolError) {
        let models = models.map { FileSystem.canonical(VersionList.modelPath(holding: $0)) }
        for path in try Self.projectsAndManifests(around: models) {
            if path.name == PackageManifest.fileName, FileSystem.isRegularFile(path) {
                targets += try PackageManifest.targets(in: path)
            } else if FileSystem.isRegularFile(path.appending(XcodeProject.fileName)) {
                try read(path.appending(XcodeProject.fileName), for: models)
            }
        }
    }

    /// The tool that writes this `project.pbxproj`, if one does.
    func generator(of project: FilePath) -> ProjectGenerator? { generatorsByProject[project] }

    /// The folders above a path, nearest first, up to the root of its checkout if it is in one.
    static func folders(above path: FilePath) -> [FilePath] {
        var folders = [FileSystem.canonical(path).folder]
        while let last = folders.last, !isCheckout(last), last.folder != last { folders.append(last.folder) }
        return folders
    }

    /// The root of a path's checkout, or else the working folder if that holds it.
    static func root(above path: FilePath) -> FilePath? {
        let folders = folders(above: path)
        let working = FileSystem.canonical(.workingFolder)
        return folders.last(where: isCheckout) ?? folders.first { $0 == working }
    }

    private static func isCheckout(_ folder: FilePath) -> Bool { FileSystem.exists(folder.appending(".git")) }

    private static func projectsAndManifests(around models: [FilePath]) throws(ToolError) -> [FilePath] {
        let suffixes = [XcodeProject.suffix, PackageManifest.fileName]
        let chains = models.map(folders(above:))
        let roots = Set(models.compactMap(root(above:)))
        var found = try FolderWalk.paths(
            under: roots.sorted(), endingIn: suffixes, skipsUnreadable: true, depth: searchDepth)
        for folder in Set(chains.joined()) where FileSystem.isReadable(folder) {
            found += try FileSystem.names(in: folder).filter { suffixes.contains(where: $0.hasSuffix) }.map(
                folder.appending)
        }
        return Set(found.map(\.fromWorkingFolder)).sorted()
    }

    private mutating func read(_ file: FilePath, for models: [FilePath]) throws(ToolError) {
        let bytes = try FileSystem.read(file)
        let folder = file.folder.folder
        let generator = try ProjectGenerator(in: folder)
        do {
            let project = try XcodeProject(bytes, file: file)
            projects.append(project)
            targets += project.targets
            generatorsByProject[file] = generator
        } catch {
            let mayHoldModel = models.contains {
                PathKey($0).isInside(PathKey(folder)) || bytes.firstRange(of: Array($0.name.utf8)) != nil
            }
            guard mayHoldModel else { return }
            faults.append(
                generator.map { .error("the project cannot be read; \($0.advice)", at: error.position) } ?? error)
        }
    }
}
