import ModelGenCore
import ModelGenSchema

/// The `modelgen` command: answers a request for help or the version itself, and hands any other to its command.
@main
enum Tool {
    static func main() {
        // It outlives the command, since a process can exit sooner than it can free a large model.
        var invocation: Invocation?
        Console.run { words throws(ToolError) in
            invocation = try arguments(from: words).map(Invocation.init)
            return try invocation?.run() ?? .done
        }
    }

    /// Nil where the words ask only for help or the version, which is then printed.
    private static func arguments(from words: [String]) throws(ToolError) -> Arguments? {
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
        return try Arguments(command: command, words: Array(words.dropFirst()))
    }
}
