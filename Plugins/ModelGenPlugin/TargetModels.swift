import Foundation
import PackagePlugin

/// The models of one target, in a package or an Xcode project, and the commands that generate them.
struct TargetModels {
    private struct Model {
        var url: URL
        var name: String
        var templates: URL?
        /// Its place among the configuration's models.
        var entry: Int?
    }

    private struct Failure: Error, CustomStringConvertible {
        let description: String
    }

    static let toolName: String = "modelgen-build"
    static let configurationName: String = "modelgen.json"
    private static let modelSuffixes: [String] = [".xcdatamodeld", ".xcdatamodel", ".model.json"]
    private static let classSuffix: String = "+CoreDataClass.swift"

    private let target: String
    private let files: [URL]
    private let configurationFile: URL?

    init(name: String, files: [URL], configurations: [URL]) throws {
        let present = configurations.filter(Self.exists)
        guard present.count <= 1 else {
            throw Failure(description: "\(name) has \(present.count) files named \(Self.configurationName); keep one")
        }
        target = name
        self.files = files.sorted { $0.path < $1.path }
        configurationFile = present.first
    }

    func commands(tool: URL, folder: URL) throws -> [Command] {
        let models = try models()
        if models.isEmpty {
            Diagnostics.warning(
                "\(target) has no model: add an .xcdatamodeld or a .model.json to it, or list one in its \(Self.configurationName)"
            )
        }
        let classes = files.compactMap { Self.stem(of: $0, before: Self.classSuffix) }
        let planned = models.flatMap { [$0.entry == nil ? nil : $0.url, $0.templates] }.compactMap { $0 }
        // Another plugin's output is left out: to wait for it could make a cycle, and it may not exist yet.
        let outputs = folder.deletingLastPathComponent().path + "/"
        let sources = files.filter {
            ["swift", "h"].contains($0.pathExtension) && !$0.path.hasPrefix(outputs) && Self.exists($0)
        }
        let sourceList = try Self.writeList(of: sources, in: folder)
        var owners: [String: URL] = [:]
        return try models.map { (model: Model) in
            if let other = owners.updateValue(model.url, forKey: model.name.lowercased()) {
                throw Failure(
                    description: "\(other.path) and \(model.url.path) are both named \(model.name); "
                        + "rename one, or give it a \"name\" in \(Self.configurationName)")
            }
            let output = folder.appending(path: model.name + "+Generated.swift")
            let written: [String] = [model.name + "+Schema.swift", output.lastPathComponent]
            if let twin = files.first(where: {
                written.contains($0.lastPathComponent) && !$0.path.hasPrefix(folder.path)
            }) {
                throw Failure(
                    description:
                        "\(twin.path) was written by 'modelgen generate', and the build plugin would declare it again; "
                        + "delete the generated files from \(target), or take the plugin off it")
            }
            var arguments = ["model=\(model.url.path)", "output=\(output.path)", "sourceList=\(sourceList.path)"]
            if let configurationFile { arguments.append("config=\(configurationFile.path)") }
            if let entry = model.entry { arguments.append("entry=\(entry)") }
            if !planned.isEmpty { arguments.append("planned=" + planned.map(\.path).joined(separator: "\n")) }
            // A slash parts the names because no file's name holds one.
            if !classes.isEmpty { arguments.append("userClasses=" + classes.joined(separator: "/")) }
            return .buildCommand(
                displayName: "Generating \(output.lastPathComponent)", executable: tool, arguments: arguments,
                inputFiles: try [model.url, model.templates, configurationFile].compactMap { $0 }.flatMap(Self.inputs)
                    + Self.versions(of: model.url) + sources,
                outputFiles: [output])
        }
    }

    /// A large target's paths would not fit on a command line. A zero byte parts them because no path holds one.
    private static func writeList(of sources: [URL], in folder: URL) throws -> URL {
        let list = folder.appending(path: "sources.list")
        try Data(sources.map(\.path).joined(separator: "\0").utf8).write(to: list, options: .atomic)
        return list
    }

    /// Those that the configuration lists or, if it lists none, all that the target holds.
    private func models() throws -> [Model] {
        let found = files.filter { url in Self.modelSuffixes.contains(where: url.lastPathComponent.hasSuffix) }
        let configuration: BuildConfiguration?
        do {
            configuration = try configurationFile.map(BuildConfiguration.init(contentsOf:))
        } catch let error as BuildConfiguration.ReadError {
            // To throw would stop the build before the tool has run, and only the tool can give the fault's line.
            Diagnostics.warning(error.message, file: error.file.path)
            return (found.isEmpty ? [error.file] : found).map { Model(url: $0, name: Self.name(of: $0)) }
        }
        if let listed = configuration?.models, !listed.isEmpty {
            return listed.enumerated().map { (index: Int, model: BuildConfiguration.Model) in
                Model(
                    url: model.url, name: model.name ?? Self.name(of: model.url), templates: model.templates,
                    entry: index)
            }
        }
        return found.map { Model(url: $0, name: Self.name(of: $0), templates: configuration?.templates) }
    }

    private static func name(of model: URL) -> String {
        if model.lastPathComponent == "contents" { return name(of: model.deletingLastPathComponent()) }
        return modelSuffixes.compactMap { stem(of: model, before: $0) }.first
            ?? model.deletingPathExtension().lastPathComponent
    }

    private static func stem(of url: URL, before suffix: String) -> String? {
        url.lastPathComponent.hasSuffix(suffix) ? String(url.lastPathComponent.dropLast(suffix.count)) : nil
    }

    /// A file, or a folder and the files in it that the tool reads: an edit inside does not change the folder itself.
    ///
    /// What does not exist is left for the tool to report, in plainer words than the build system has.
    private static func inputs(at url: URL) throws -> [URL] {
        var isFolder: ObjCBool = false
        guard FileManager.default.fileExists(atPath: url.path, isDirectory: &isFolder) else { return [] }
        let names = isFolder.boolValue ? try FileManager.default.contentsOfDirectory(atPath: url.path) : []
        let read = names.sorted().filter {
            $0 == "contents" || $0 == ".xccurrentversion" || $0.hasSuffix(".xcdatamodel") || $0.hasSuffix(".mustache")
        }
        return try [url] + read.flatMap { try inputs(at: url.appending(path: $0)) }
    }

    /// The folder of a model's frozen versions and the files in it, as `VersionFolder` in ModelGenCore finds them.
    private static func versions(of model: URL) throws -> [URL] {
        var model = model.lastPathComponent == "contents" ? model.deletingLastPathComponent() : model
        if model.deletingLastPathComponent().pathExtension == "xcdatamodeld" { model.deleteLastPathComponent() }
        let folder = model.deletingLastPathComponent().appending(path: name(of: model) + ".versions")
        guard exists(folder) else { return [] }
        let names = try FileManager.default.contentsOfDirectory(atPath: folder.path).filter { $0.hasSuffix(".json") }
        return [folder] + names.sorted().map { folder.appending(path: $0) }
    }

    private static func exists(_ url: URL) -> Bool { FileManager.default.fileExists(atPath: url.path) }
}
