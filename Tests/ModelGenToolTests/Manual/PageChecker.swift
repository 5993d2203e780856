import Foundation
import ModelGenCore
import ModelGenSchema
import ModelGenTestSupport

/// Checks each example of a page in the way that its fence names.
///
/// | Fence | Check |
/// |---|---|
/// | `swift` | type-checked against the runtime, the example app's model and the page's own models |
/// | `swift coredata` | the same for the Core Data back end |
/// | `swift generated` | each line but `// …` is one that the generator writes for those models |
/// | `swift manifest` | type-checked as a Package.swift, or only parsed if it is part of one |
/// | `swift swiftui` | only parsed, since SwiftUI may be missing |
/// | `swift file=…`, `json file=…` | built and run by `TutorialTests` |
/// | `json` | parsed; read as a model if it has `entities`, as a modelgen.json if it has `models` |
///
/// Two models of one name are its versions 1 and 2. The second is locked by the first `lock --step` that the page runs.
struct PageChecker {
    private static let kinds = ["swift", "swift coredata", "swift generated", "swift manifest", "swift swiftui"]

    private let page: Page
    private let folder: TemporaryFolder
    private var models: [ModelDescription] = []
    private var histories: [String: History] = [:]
    /// What is wrong, each entry with its place on the page.
    private(set) var complaints: [String] = []

    init(_ page: Page) throws {
        self.page = page
        folder = try TemporaryFolder()
        let example = ModelReader.read(path: Project.file("Examples/CommitLog/GitHub.model.json").path)
        guard let model = example.model else { throw ModelError(example.diagnostics) }
        models = [model]
        for block in page.blocks
        where block.kind.hasPrefix("swift") && block.file == nil && !Self.kinds.contains(block.kind) {
            complain("'\(block.kind)' is none of \(Self.kinds)", in: block)
        }
        for block in page.blocks("json") { try readJSON(block) }
        try typeCheck("swift", backend: .runtime)
        try typeCheck("swift coredata", backend: .coreData)
        try checkExcerpts()
        for block in page.blocks("swift manifest") + page.blocks("swift swiftui") { try checkManifest(block) }
    }

    private mutating func complain(_ message: String, in block: Page.Block, offset: Int = 0) {
        complaints.append("\(page.name):\(block.line + offset): \(message)")
    }

    private mutating func readJSON(_ block: Page.Block) throws {
        // With blank lines in front, the readers' line numbers are the page's.
        let bytes = Array((String(repeating: "\n", count: block.line - 1) + block.text).utf8)
        if block.text.contains("\"entities\"") {
            let (model, diagnostics) = ModelReader.read(bytes, file: FilePath(page.name))
            complaints += diagnostics.map(\.description)
            guard let model else { return }
            if let index = models.firstIndex(where: { $0.name == model.name }) {
                try lock(model, after: index)
            } else {
                models.append(model)
            }
        } else if block.text.contains("\"models\"") {
            do { _ = try Configuration(bytes, path: FilePath(page.name)) } catch {
                complaints += error.diagnostics.map(\.description)
            }
        } else {
            let log = JSONFields.Log(file: page.name)
            _ = log.parse(bytes)
            complaints += log.diagnostics.map(\.description)
        }
    }

    private mutating func lock(_ model: ModelDescription, after index: Int) throws {
        guard let flags = page.blocks.compactMap(\.lockFlags).first(where: { $0.contains("--step") }) else { return }
        let path = folder[model.name + ".model.json"].path
        for (version, flags) in [(models[index], []), (model, flags)] {
            try folder.write(ModelJSON.write(version), to: model.name + ".model.json")
            note(try Subprocess.run(Project.executable("modelgen"), ["lock", path] + flags, in: folder.url))
        }
        models[index] = model
        let command = LockCommandLine(for: Job(modelPath: FilePath(path)), program: "modelgen")
        histories[model.name, default: History()].versions = try VersionFolder(command).versions
    }

    private func generate(_ configure: (inout GeneratorOptions) -> Void) throws -> [GeneratedFile] {
        var options = GeneratorOptions()
        options.snapshots = true
        configure(&options)
        return try models.flatMap {
            Generator.generate(try ResolvedModel($0), options: options, history: histories[$0.name] ?? History()).files
        }
    }

    private mutating func typeCheck(_ kind: String, backend: GeneratorOptions.Backend) throws {
        guard !page.blocks(kind).isEmpty else { return }
        let isRuntime = backend == .runtime
        let parameters = """
            container: \(isRuntime ? "" : "NS")PersistentContainer, context: \(isRuntime ? "" : "NS")ManagedObjectContext, \
            commit: Commit, ann: Author, request: EntityRequest<Commit>, cutoff: Date, file: URL, data: Data, \
            decoder: JSONDecoder
            """
        let source =
            "import ModelGen\(isRuntime ? "Runtime" : "CoreData")\n" + page.source(of: kind, parameters: parameters)
        let generated = try generate { ($0.backend, $0.singleFile) = (backend, true) }
        let files =
            try generated.map { try folder.write($0.contents, to: $0.name) } + [folder.write(source, to: "Page.swift")]
        // An example may name a result to show what it is, and never use it.
        let options = ["-no-warnings-as-errors", "-I", Project.file("Sources/CModelGenZlib").path]
        note(
            try isRuntime
                ? SwiftCompiler.typeCheck(files, options: options) : CoreDataCompiler.typeCheck(files, options: options)
        )
    }

    private mutating func checkExcerpts() throws {
        guard !page.blocks("swift generated").isEmpty else { return }
        var files = try generate { _ in }
        for (style, isPlain) in [(GeneratorOptions.Style.swift, false), (.xcode, false), (.xcode, true)] {
            files += try generate {
                ($0.backend, $0.style, $0.isPlain, $0.snapshots) = (.coreData, style, isPlain, !isPlain)
            }
        }
        let written = Set(
            files.flatMap { $0.contents.split(separator: "\n") }.map { $0.trimmingCharacters(in: .whitespaces) })
        for block in page.blocks("swift generated") {
            for (offset, line) in block.lines.map({ $0.trimmingCharacters(in: .whitespaces) }).enumerated()
            where !line.isEmpty && !line.hasPrefix("// …") && !written.contains(line) {
                complain("the generator does not write '\(line)'", in: block, offset: offset)
            }
        }
    }

    private mutating func checkManifest(_ block: Page.Block) throws {
        let text = "#sourceLocation(file: \"\(page.name)\", line: \(block.line))\n" + block.text
        guard block.text.contains("import PackageDescription") else {
            return note(try SwiftCompiler.run(["-parse"], [folder.write(text, to: "main.swift")]))
        }
        try folder.write(block.text, to: "Manifest/Package.swift")
        note(try Subprocess.run("swift", ["package", "dump-package"], in: folder["Manifest"]))
    }

    private mutating func note(_ result: Subprocess) {
        guard result.status != 0 else { return }
        let errors = result.errors.split(separator: "\n").filter { $0.contains("error: ") }.map(String.init)
        complaints += errors.isEmpty ? ["\(page.name): status \(result.status)\n\(result.errors)"] : errors
    }
}
