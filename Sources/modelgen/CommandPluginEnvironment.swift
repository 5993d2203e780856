import ModelGenCore
import ModelGenSchema

/// What the command plugin tells the command that it starts, in environment variables that are promised to nobody else.
///
/// The plugin knows the package's targets, and the command knows how to read `modelgen.json`. So the plugin says where
/// each target's own configuration would be, and the choice among them is made here.
enum CommandPluginEnvironment {
    /// What the user types to call modelgen through the plugin. Nil where it is called directly.
    static var invocation: String? { Console.environmentValue("MODELGEN_INVOCATION") }

    /// The targets' configurations for which to run the command in turn.
    ///
    /// There are none where the arguments or the package's own `modelgen.json` say what to work on.
    static func targetConfigurations(for arguments: CommandArguments) throws(ToolError) -> [FilePath] {
        guard arguments.command.flags.contains(.config), arguments.operands.isEmpty, !arguments.has(.config),
            !FileSystem.exists(Configuration.defaultPath)
        else { return [] }
        let paths = lines(of: "MODELGEN_TARGET_CONFIGURATIONS").map(FilePath.init)
        let usable = paths.filter { FileSystem.exists($0) && !isForBuildPlugin($0) }
        let chosenTargets = lines(of: "MODELGEN_CHOSEN_TARGETS")
        if usable.isEmpty, !chosenTargets.isEmpty {
            throw ToolError(
                "there is no \(Configuration.defaultPath) that names an \"output\" in "
                    + chosenTargets.joined(separator: " or "))
        }
        return usable
    }

    /// One that names no output folder is the build plugin's, and files generated for it would be declared twice.
    private static func isForBuildPlugin(_ path: FilePath) -> Bool {
        do {
            return try !Configuration(path: path).namesOutput
        } catch {
            // It gets its turn, in which the command reports this error.
            return false
        }
    }

    private static func lines(of variable: String) -> [String] {
        (Console.environmentValue(variable) ?? "").split(separator: "\n" as Character).map(String.init)
    }
}
