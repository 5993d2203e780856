import Foundation
import PackagePlugin

/// `swift package modelgen …`: runs the tool in the package's folder, with the arguments that follow.
@main
struct ModelGenCommand: CommandPlugin {
    private struct Failure: Error, CustomStringConvertible {
        let description: String
    }

    /// The top level of a modelgen.json, or one of its models.
    private struct Outputs: Decodable {
        var output: String?
        var models: [Outputs]?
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

    /// Where no model is named and the package has no modelgen.json, each target's own is used in turn.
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
        let usesTargets =
            ["generate", "check", "lint", "lock"].contains(words[0])
            && words.dropFirst().allSatisfy { $0.hasPrefix("-") && !$0.hasPrefix("--config") }
            && !FileManager.default.fileExists(atPath: folder.appending(path: Self.configurationName).path)
        var runs: [[String]] = []
        for target in targets where usesTargets && (chosen.isEmpty || chosen.contains(target.name)) {
            guard let configuration = target.file, Self.namesOutput(configuration) else { continue }
            let isInside = configuration.path.hasPrefix(folder.path + "/")
            runs.append(
                words + ["--config", String(configuration.path.dropFirst(isInside ? folder.path.count + 1 : 0))])
        }
        if usesTargets, !chosen.isEmpty, runs.isEmpty {
            throw Failure(
                description: "there is no \(Self.configurationName) that names an \"output\" in "
                    + chosen.joined(separator: " or "))
        }
        let statuses = try (runs.isEmpty ? [words] : runs).map { try launch(tool, $0, in: folder) }
        if let status = statuses.first(where: { $0 != 0 }) {
            throw Failure(description: "modelgen \(words[0]) ended with status \(status)")
        }
    }

    /// One that names no output folder is the build plugin's, and files generated for it would be declared twice.
    private static func namesOutput(_ configuration: URL) -> Bool {
        guard let data = try? Data(contentsOf: configuration) else { return false }
        let decoder = JSONDecoder()
        decoder.allowsJSON5 = true
        // One that cannot be parsed is passed on, for the tool to report.
        guard let root = try? decoder.decode(Outputs.self, from: data) else { return true }
        return ([root] + (root.models ?? [])).contains { $0.output != nil }
    }

    private func launch(_ tool: URL, _ arguments: [String], in folder: URL) throws -> Int32 {
        let process = Process()
        process.executableURL = tool
        process.arguments = arguments
        process.currentDirectoryURL = folder
        process.environment = ProcessInfo.processInfo.environment.merging([
            "MODELGEN_INVOCATION": "swift package --allow-writing-to-package-directory modelgen"
        ]) { _, ours in ours }
        try process.run()
        process.waitUntilExit()
        return process.terminationStatus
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
