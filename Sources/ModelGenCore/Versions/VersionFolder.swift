import ModelGenChanges
import ModelGenSchema

/// The frozen versions of a model on the runtime: `Shop.versions`, beside `Shop.model.json` or `Shop.xcdatamodeld`.
///
/// Reading it checks that no version is edited or missing, and that each was locked after the one before it.
package struct VersionFolder: Sendable {
    package let path: FilePath
    /// Oldest first. None where the folder does not exist.
    package private(set) var versions: [VersionFile] = []
    /// The versions are of no use if there is any.
    package private(set) var faults: [Diagnostic] = []

    package static let suffix: String = ".versions"

    /// Where a model's versions are. The build plugin has the same rule, in `TargetModels`.
    package static func path(forModelAt model: FilePath) -> FilePath {
        var model = model.withoutTrailingSlashes
        if model.name == ModelBundle.contentsFile { model = model.folder }
        if model.name == "." || model.name == ".." { model = FileSystem.canonical(model) }
        if model.folder.name.stem(before: ModelBundle.suffix) != nil { model = model.folder }
        let name = model.name
        let stem = name.stem(before: ".model.json") ?? String(name[..<(name.lastIndex(of: ".") ?? name.endIndex)])
        return model.folder.appending(stem + suffix)
    }

    package init(_ command: LockCommandLine) throws(ToolError) {
        path = Self.path(forModelAt: command.job.modelPath)
        guard FileSystem.kind(of: path) == .folder else {
            try findAbandonedFolders()
            return
        }
        let names = try FileSystem.names(in: path).filter { $0.hasSuffix(".json") && !$0.hasPrefix(".") }
        let numbers = names.compactMap(Self.number(ofFile:)).sorted()
        for name in names.sorted() where Self.number(ofFile: name) == nil {
            fail(
                "a version's name is its number, such as 2.json; move this file out of the folder", path.appending(name)
            )
        }
        if let missing = zip(1..., numbers).first(where: { $0 != $1 })?.0 {
            fail("this version is missing; restore it, since every store is taken through it", file(number: missing))
        }
        for number in numbers {
            let source = try SourceFile(file(number: number), limit: Limits.modelBytes + 1)
            do { versions.append(try VersionFile(source, after: versions.last)) } catch { faults += error.diagnostics }
        }
        if faults.isEmpty { checkOrder(command) }
    }

    package func file(number: Int) -> FilePath { path.appending("\(number).json") }

    private static func number(ofFile name: String) -> Int? {
        Int(name.dropLast(".json".count)).flatMap { $0 > 0 && name == "\($0).json" ? $0 : nil }
    }

    private mutating func fail(_ message: String, _ file: FilePath) {
        faults.append(.error(message, at: SourcePosition(file: file)))
    }

    /// A model that was renamed without its versions would otherwise ship with none, and no step or drop would happen.
    private mutating func findAbandonedFolders() throws(ToolError) {
        let neighbours = try FileSystem.names(in: path.folder).sorted().map(path.folder.appending)
        let folders = neighbours.filter { $0.name.hasSuffix(Self.suffix) }
        guard !folders.isEmpty else { return }
        let models = neighbours.filter { !folders.contains($0) && !$0.name.hasSuffix(SwiftFile.suffix) }
        let claimed = Set(models.map { Self.path(forModelAt: $0).name })
        for folder in folders where !claimed.contains(folder.name) && FileSystem.exists(folder.appending("1.json")) {
            fail(
                "no model has the name of these versions; if theirs was renamed, rename this folder to \(path.name), "
                    + "and if it is gone, delete them", folder)
        }
    }

    private mutating func checkOrder(_ command: LockCommandLine) {
        for (index, version) in versions.enumerated() {
            let before = index > 0 ? versions[index - 1] : nil
            guard version.previous != before?.digest else { continue }
            let place = before.map { "after another version than \($0.path.name)" } ?? "after a version that is gone"
            let later = index + 1 < versions.count ? " and those after it" : ""
            return fail(
                "this version was locked \(place), as when two branches have each locked one; delete it\(later), "
                    + "and lock the merged model: \(command.text(version.answers))", version.path)
        }
    }
}

/// The `modelgen lock` that a message tells the user to run for a model.
package struct LockCommandLine: Sendable {
    package let job: Job
    private let program: String
    private let moreWords: [String]

    /// `program` is how the user calls modelgen.
    package init(for job: Job, program: String, adding words: [String] = []) {
        self.job = job
        self.program = program
        moreWords = (job.modelVersion.map { ["--model-version", $0] } ?? []) + words
    }

    package func text(_ answers: VersionAnswers = VersionAnswers()) -> String {
        ([program, "lock"] + ([job.modelPath.string] + moreWords + answers.words).map(\.shellWord)).joined(
            separator: " ")
    }
}

extension String {
    /// The text as one word that can be pasted into a shell.
    package var shellWord: String {
        if allSatisfy({ $0.isLetter || $0.isNumber || "+,-./:=@_".contains($0) }) { return self }
        return "'" + map { $0 == "'" ? #"'\''"# : String($0) }.joined() + "'"
    }
}
