import ModelGenCore
import ModelGenSchema

/// The `modelgen` command: answers a request for help or the version itself, and hands any other to its command.
@main
enum Tool {
    static func main() {
        // It outlives the command, since a process can exit sooner than it can free a large model.
        var invocation: Invocation?
        Console.run { words throws(ToolError) in
            guard let arguments = try arguments(from: words) else { return .done }
            let configurations = try CommandPluginEnvironment.targetConfigurations(for: arguments)
            guard configurations.isEmpty else { return run(arguments, withEachOf: configurations) }
            invocation = Invocation(arguments: arguments)
            return try invocation?.run() ?? .done
        }
    }

    /// Goes on after a failure, so that one run shows the faults of all. The status is that of the first to fail.
    private static func run(_ arguments: CommandArguments, withEachOf configurations: [FilePath]) -> ExitStatus {
        let statuses = configurations.map { (path: FilePath) -> ExitStatus in
            do throws(ToolError) {
                let words = arguments.words + [Flag.config.spelling, path.string]
                return try Invocation(arguments: CommandArguments(command: arguments.command, words: words)).run()
            } catch {
                Console.report(error.diagnostics)
                return .failed
            }
        }
        return statuses.first { $0 != .done } ?? .done
    }

    /// Nil where the words ask only for help or the version, which is then printed.
    private static func arguments(from words: [String]) throws(ToolError) -> CommandArguments? {
        guard let first = words.first else { throw ToolError("no command is given\n\n" + Help.overview.dropLast()) }
        let options = words.prefix { $0 != "--" }
        if first == "help" || options.contains("--help") || options.contains("-h") {
            try Console.print(words.prefix(2).compactMap(Command.init).first.map(Help.text(of:)) ?? Help.overview)
            return nil
        }
        if first == "--version" {
            try Console.print("modelgen \(Release.version)\n")
            return nil
        }
        guard let command = Command(rawValue: first) else {
            let hint = Suggestion.hint(
                for: first, among: Command.allCases.map(\.rawValue) + ["--help", "--version"])
            let guess = FileSystem.exists(FilePath(first)) ? "; did you mean 'modelgen generate \(first)'?" : ""
            throw ToolError("unknown command '\(first)'\(hint.isEmpty ? guess : hint)\nsee 'modelgen --help'")
        }
        return try CommandArguments(command: command, words: Array(words.dropFirst()))
    }
}
