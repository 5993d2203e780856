import Foundation
import PackagePlugin

/// `swift package modelgen …`: runs the tool in the package's folder, with the arguments that follow.
@main
struct ModelGenCommand: CommandPlugin {
    private struct Failure: Error, CustomStringConvertible {
        let description: String
    }

    /// A target of the package or the project, and where its own modelgen.json is or would be.
    fileprivate struct TargetConfiguration {
        var name: String
        var file: URL?
    }

    private static let configurationName: String = "modelgen.json"

    func performCommand(context: PluginContext, arguments: [String]) throws {
        let targets = context.package.targets.map {
            TargetConfiguration(name: $0.name, file: $0.directoryURL.appending(path: Self.configurationName))
        }
        try run(context.tool(named: "modelgen").url, arguments, in: context.package.directoryURL, targets: targets)
    }

    /// The tool is told where the targets' own configurations are, and decides which of them to use.
    fileprivate func run(
        _ tool: URL, _ arguments: [String], in folder: URL, targets: [TargetConfiguration]
    ) throws {
        var extractor = ArgumentExtractor(arguments)
        let chosen = extractor.extractOption(named: "target")
        let names = Set(targets.map(\.name))
        if let unknown = chosen.first(where: { !names.contains($0) }) {
            let known = names.sorted().joined(separator: ", ")
            throw Failure(description: "no target named '\(unknown)'; expected one of \(known)")
        }
        // Xcode's menu passes only targets.
        let words = extractor.remainingArguments.isEmpty ? ["generate"] : extractor.remainingArguments
        let configurations = targets.filter { chosen.isEmpty || chosen.contains($0.name) }.compactMap(\.file)
        let paths = configurations.map(\.path).map { (path: String) in
            path.hasPrefix(folder.path + "/") ? String(path.dropFirst(folder.path.count + 1)) : path
        }

        let process = Process()
        process.executableURL = tool
        process.arguments = words
        process.currentDirectoryURL = folder
        // `CommandPluginEnvironment`, in the tool, reads these.
        process.environment = ProcessInfo.processInfo.environment.merging([
            "MODELGEN_INVOCATION": "swift package --allow-writing-to-package-directory modelgen",
            "MODELGEN_TARGET_CONFIGURATIONS": paths.joined(separator: "\n"),
            "MODELGEN_CHOSEN_TARGETS": chosen.joined(separator: "\n"),
        ]) { _, ours in ours }
        try process.run()
        process.waitUntilExit()
        guard process.terminationStatus == 0 else {
            throw Failure(description: "modelgen \(words[0]) ended with status \(process.terminationStatus)")
        }
    }
}

#if canImport(XcodeProjectPlugin)
    import XcodeProjectPlugin

    extension ModelGenCommand: XcodeCommandPlugin {
        func performCommand(context: XcodePluginContext, arguments: [String]) throws {
            let targets = context.xcodeProject.targets.flatMap { (target: XcodeTarget) -> [TargetConfiguration] in
                let files = target.inputFiles.map(\.url).filter { $0.lastPathComponent == Self.configurationName }
                return files.isEmpty
                    ? [TargetConfiguration(name: target.displayName)]
                    : files.map { TargetConfiguration(name: target.displayName, file: $0) }
            }
            try run(
                context.tool(named: "modelgen").url, arguments, in: context.xcodeProject.directoryURL, targets: targets)
        }
    }
#endif
