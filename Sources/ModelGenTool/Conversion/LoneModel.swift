import ModelGenCore
import ModelGenSchema

/// An `.xcdatamodel` that stands in no bundle, and moves into one to get a second version, as it does in Xcode.
///
/// It keeps its name and its bytes, so the stores that it made still open. What names its path follows it.
struct LoneModel {
    let path: FilePath
    /// The bundle that takes its place.
    let bundle: FilePath
    /// Its name as a version.
    let name: String

    /// The files in which an app may load a model, or a build may list one.
    private static let codeSuffixes: [String] = [".swift", ".m", ".mm", ".h", ".yml", ".yaml", ".podspec"]

    /// Nil where the path is anything else.
    init?(_ path: FilePath) {
        guard let name = path.name.stem(before: ModelBundle.versionSuffix), ModelBundle.isVersion(path),
            VersionList.modelPath(holding: path) == path
        else { return nil }
        self.path = path
        self.name = name
        bundle = path.folder.appending(name + ModelBundle.suffix)
    }

    /// Moves it, and edits each `modelgen.json` and `modelgen.lock` in the working folder or above the model.
    func stageMove(in transaction: inout FileTransaction) throws(ToolError) {
        guard PathKey(FileSystem.canonical(path).folder) == PathKey(path.folder) else {
            throw ToolError("this is a link; add the version to the model that it leads to", file: path)
        }
        transaction.move(path, to: bundle.appending(path.name))
        let folders = Set(Repository.folders(above: path) + [FileSystem.canonical(.workingFolder)])
        for folder in folders.sorted() {
            let configuration = folder.appending(Configuration.defaultPath.name).fromWorkingFolder
            try stageEdit(ofConfiguration: configuration, in: &transaction)
            try stageEdit(ofLockBeside: configuration, in: &transaction)
        }
    }

    /// A warning for each line of the user's that may name the model by an extension that it is about to lose.
    func outdatedMentions() throws(ToolError) -> [Diagnostic] {
        let compiled = "\(name) is now compiled to \(name).momd; if this line loads it, change 'mom' to 'momd'"
        let mentions: [(text: String, advice: String)] = [
            ("\"mom\"", compiled), (".mom\"", compiled), (path.name, "\(path.name) is now \(bundle.name); name that"),
        ]
        let files = try FolderWalk.paths(
            under: [(Repository.root(above: path) ?? path.folder).fromWorkingFolder], endingIn: Self.codeSuffixes,
            skipsUnreadable: true)
        var warnings: [Diagnostic] = []
        for file in files where FileSystem.isRegularFile(file) {
            let lines = try FileSystem.read(file).split(separator: .lineFeed, omittingEmptySubsequences: false)
            for (index, bytes) in lines.enumerated() where bytes.contains(UInt8(ascii: "m")) {
                let line = String(decoding: bytes.drop { $0 <= .space }, as: UTF8.self)
                guard let mention = mentions.first(where: { line.contains($0.text) }), !line.hasPrefix("//"),
                    !line.contains(bundle.name)
                else { continue }
                warnings.append(.warning(mention.advice, at: SourcePosition(file: file, line: index + 1)))
            }
        }
        return warnings
    }

    private func stageEdit(ofConfiguration file: FilePath, in transaction: inout FileTransaction) throws(ToolError) {
        guard FileSystem.isRegularFile(file) else { return }
        let original = try FileSystem.read(file)
        var editor = ConfigurationEditor(original)
        let model = PathKey(path)
        for (index, job) in try Configuration(original, path: file).jobs.enumerated()
        where PathKey(job.modelPath).isInside(model) {
            try editor.setPath(bundle.relative(to: file.folder), ofModel: index)
        }
        if editor.bytes != original { transaction.edit(file, from: original, to: editor.bytes) }
    }

    private func stageEdit(ofLockBeside file: FilePath, in transaction: inout FileTransaction) throws(ToolError) {
        var lock = try LockFile(beside: file)
        guard var record = lock.models.removeValue(forKey: lock.key(for: path)) else { return }
        record.current = name
        lock.models[lock.key(for: bundle)] = record
        transaction.edit(lock.path, from: try FileSystem.read(lock.path), to: Array(lock.text.utf8))
    }
}
