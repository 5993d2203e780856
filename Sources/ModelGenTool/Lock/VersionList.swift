import ModelGenCore
import ModelGenCoreDataHashes
import ModelGenCoreDataModel
import ModelGenSchema

/// The versions that a model has on disk: those of a bundle, or else the model itself as its only one.
struct VersionList {
    let path: FilePath
    /// Nil where a bundle does not say.
    private(set) var current: String?
    /// The folders of the versions in the format from before Xcode 4, which have no names here.
    private(set) var unreadable: [FilePath] = []
    private var versions: [String: FilePath] = [:]

    /// The bundle, where `path` is one of its versions or a version's file; else `path` itself.
    static func modelPath(holding path: FilePath) -> FilePath {
        let canonical = FileSystem.canonical(path)
        let version = canonical.name == ModelBundle.contentsFile ? canonical.folder : canonical
        let isInBundle = ModelBundle.isVersion(version) && version.folder.name.stem(before: ModelBundle.suffix) != nil
        return isInBundle ? version.folder : path
    }

    /// Whether the names differ only in a closing number, as Xcode's do, and the first has the higher one.
    static func isNumbered(_ name: String, after other: String) -> Bool {
        func parts(of name: String) -> (stem: String, number: Int) {
            let digits = name.reversed().prefix(while: \.isNumber).count
            return (String(name.dropLast(digits)).filter { $0 != " " }, Int(name.suffix(digits)) ?? 0)
        }
        let (first, second) = (parts(of: name), parts(of: other))
        return first.stem == second.stem && first.number > second.number
    }

    init(missing path: FilePath) {
        self.path = path
    }

    init(_ path: FilePath) throws(ToolError) {
        self.path = path
        let isBundle = FileSystem.kind(of: path) == .folder && !ModelBundle.isVersion(path)
        guard isBundle, case let bundle = try ModelBundle(path: path), !bundle.versions.isEmpty else {
            // Reading it will say why, if it is no model.
            versions[path.name.stem(before: ModelBundle.versionSuffix) ?? path.name] = path
            return
        }
        current = bundle.currentFolder().folder?.name.stem(before: ModelBundle.versionSuffix)
        for (name, folder) in zip(bundle.versionNames, bundle.versions.map(path.appending)) {
            if FileSystem.exists(folder.appending(ModelBundle.contentsFile)) {
                versions[name] = folder
            } else {
                unreadable.append(folder)
            }
        }
    }

    var names: [String] { versions.keys.sorted() }

    func position(of name: String) -> SourcePosition { SourcePosition(file: versions[name] ?? path) }

    /// The version as JSON, which leaves out its diagram. Nil where it has errors.
    func contents(of name: String) throws(ToolError) -> String? {
        guard let version = versions[name] else { return nil }
        return try ModelReader.load(path: version).model.map { ModelJSON.write($0) }
    }

    /// Nil where the version has errors. Its warnings are left out, since a shipped version is not to be mended.
    func hashes(of name: String, reporting errors: inout [Diagnostic]) throws(ToolError) -> VersionHashes? {
        guard let version = versions[name] else { return nil }
        let outcome = try ModelReader.load(path: version)
        errors += outcome.diagnostics.filter { $0.severity == .error }
        return outcome.model.map { VersionHashes(CoreDataModel(ResolvedModel(checked: $0))) }
    }
}
