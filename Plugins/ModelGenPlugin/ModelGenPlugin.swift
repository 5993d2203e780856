import Foundation
import PackagePlugin

/// Generates one Swift file for each model of a target, as part of its build.
@main
struct ModelGenPlugin: BuildToolPlugin {
    func createBuildCommands(context: PluginContext, target: Target) throws -> [Command] {
        guard let files = target.sourceModule?.sourceFiles.map(\.url) else { return [] }
        // By its place, so that it is found even where the manifest excludes it.
        let configuration = target.directoryURL.appending(path: TargetModels.configurationName)
        return try TargetModels(name: target.name, files: files, configurations: [configuration])
            .commands(tool: context.tool(named: TargetModels.toolName).url, folder: context.pluginWorkDirectoryURL)
    }
}

#if canImport(XcodeProjectPlugin)
    import XcodeProjectPlugin

    extension ModelGenPlugin: XcodeBuildToolPlugin {
        func createBuildCommands(context: XcodePluginContext, target: XcodeTarget) throws -> [Command] {
            let files: [URL] = target.inputFiles.map(\.url)
            let configurations = files.filter { $0.lastPathComponent == TargetModels.configurationName }
            return try TargetModels(name: target.displayName, files: files, configurations: configurations)
                .commands(tool: context.tool(named: TargetModels.toolName).url, folder: context.pluginWorkDirectoryURL)
        }
    }
#endif
