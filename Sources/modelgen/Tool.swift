import ModelGenCore
import ModelGenSchema

#if canImport(FoundationEssentials)
    import FoundationEssentials
#else
    import Foundation
#endif
#if canImport(Glibc)
    import Glibc
#elseif canImport(Musl)
    import Musl
#endif

/// One run of the command line.
@main
struct Tool {
    enum Status: Int32 {
        case done = 0
        /// The model has errors, a file is in the way, or a check found something.
        case found = 1
        /// Wrong usage, or an I/O failure.
        case failed = 2
    }

    let arguments: Arguments
    var pipeline: Pipeline = Pipeline()
    private var reportedCount: Int = 0

    private init(arguments: Arguments) {
        self.arguments = arguments
    }

    static func main() {
        // Past a file size limit, a write should fail like any other and be cleaned up, not end the process.
        signal(SIGXFSZ, SIG_IGN)
        var tool: Tool?
        var status: Status = .done
        do {
            tool = try arguments(from: Array(CommandLine.arguments.dropFirst())).map { Tool(arguments: $0) }
            status = try tool?.run() ?? .done
            tool?.reportPipeline()
        } catch {
            tool?.reportPipeline()
            report(error.diagnostics)
            status = .failed
        }
        withExtendedLifetime(tool) { exit(status.rawValue) }
    }

    /// Nil where the words ask only for help or the version, which is then printed.
    private static func arguments(from words: [String]) throws(ToolError) -> Arguments? {
        guard let first = words.first else { throw ToolError("no command is given\n\n" + Help.overview.dropLast()) }
        let options = words.prefix { $0 != "--" }
        if first == "help" || options.contains("--help") || options.contains("-h") {
            try print(words.prefix(2).compactMap(Command.init).first.map(Help.text(of:)) ?? Help.overview)
            return nil
        }
        if first == "--version" {
            try print("modelgen \(Help.version)\n")
            return nil
        }
        guard let command = Command(rawValue: first) else {
            let hint = Suggestion.hint(
                for: first, among: Command.listed.map(\.rawValue) + ["--help", "--version"])
            let guess = FileSystem.exists(FilePath(first)) ? "; did you mean 'modelgen generate \(first)'?" : ""
            throw ToolError("unknown command '\(first)'\(hint.isEmpty ? guess : hint)\nsee 'modelgen --help'")
        }
        return try Arguments(command: command, words: Array(words.dropFirst()))
    }

    private mutating func run() throws(ToolError) -> Status {
        switch arguments.command {
        case .generate: try generate()
        case .check: try checkShippedVersions() ? check() : .found
        case .buildStep: try buildStep()
        case .lint: try lint()
        case .describe: try describe()
        case .convert: try convert()
        case .diff: try diff()
        case .lock: try lock()
        case .`init`: try initialize()
        case .adopt: try adopt()
        case .templates: try copyTemplates()
        }
    }

    /// How the user calls modelgen. The command plugin has its own way.
    static var invocation: String { getenv("MODELGEN_INVOCATION").map { String(cString: $0) } ?? "modelgen" }

    static func print(_ text: String) throws(ToolError) {
        if let code = FileSystem.write(Array(text.utf8), to: STDOUT_FILENO) {
            throw ToolError(cannot: "write", FilePath("standard output"), code: code)
        }
    }

    static func printError(_ text: String) {
        _ = FileSystem.write(Array(text.utf8), to: STDERR_FILENO)
    }

    static func report(_ diagnostics: [Diagnostic]) {
        printError(diagnostics.map { ($0.position == nil ? "modelgen: " : "") + "\($0)\n" }.joined())
    }

    /// Prints what the pipeline has found since the last call.
    mutating func reportPipeline() {
        Self.report(Array(pipeline.diagnostics[reportedCount...]))
        reportedCount = pipeline.diagnostics.count
    }

    /// Prints the line that ends a run.
    mutating func conclude(_ line: String) throws(ToolError) {
        reportPipeline()
        if !arguments.has(.quiet) { try Self.print(line + "\n") }
    }
}
