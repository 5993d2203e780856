import ModelGenCore
import ModelGenSchema

/// Compares a model's current version with the one that an Xcode project names.
///
/// A project that lists a model's versions has a `currentVersion` of its own, and Xcode writes that back over the bundle's
/// `.xccurrentversion`. So a version that was made current outside Xcode does not stay so until the project agrees.
package enum XcodeProject {
    /// An `XCVersionGroup` of a `project.pbxproj`.
    private struct VersionGroup {
        var bundleName: String?
        var versions: [String] = []
        var current: String?
        var position: SourcePosition
    }

    /// A warning for each project that names another current version than one of these models does.
    package static func warnings(forModelsAt paths: [FilePath]) throws(ToolError) -> [Diagnostic] {
        var warnings: [Diagnostic] = []
        for bundle in Set(paths.map { FileSystem.canonical(VersionList.modelPath(holding: $0)) }).sorted()
        where bundle.name.hasSuffix(ModelBundle.suffix) && FileSystem.kind(of: bundle) == .folder {
            // The bundle is read only where there is something to compare it with.
            let projects = try groupsByProject(for: bundle)
            guard !projects.isEmpty, let current = try VersionList(bundle).current else { continue }
            // A project may have two models of one name, and which is which is not worked out.
            for groups in projects where !groups.contains(where: { $0.current == current }) {
                guard let group = groups.first, let named = group.current else { continue }
                let remedy =
                    group.versions.contains(current)
                    ? "set currentVersion on this line to the ID of '\(current)'"
                    : "add '\(current)' to this XCVersionGroup and make it the currentVersion"
                let message =
                    "the current version of \(bundle.name) is '\(current)', but this project names '\(named)', and Xcode "
                    + "will set the model back to that; choose '\(current)' as the Model Version in Xcode's File "
                    + "inspector, or \(remedy) (see \"Telling the Xcode project\" in modelgen's docs/switching.md)"
                warnings.append(.warning(message, at: group.position))
            }
        }
        return warnings
    }

    /// The groups for a bundle, in the nearest folder above it whose projects have any. It stays inside the repository.
    private static func groupsByProject(for bundle: FilePath) throws(ToolError) -> [[VersionGroup]] {
        var folder = bundle.folder
        while FileSystem.isReadable(folder) {
            var found: [[VersionGroup]] = []
            for name in try FileSystem.names(in: folder) where name.hasSuffix(".xcodeproj") {
                let file = folder.appending(name).appending("project.pbxproj")
                guard FileSystem.isRegularFile(file), FileSystem.isReadable(file) else { continue }
                found.append(try groups(in: file.fromWorkingFolder).filter { $0.bundleName == bundle.name })
            }
            if found.contains(where: { !$0.isEmpty }) { return found }
            if FileSystem.exists(folder.appending(".git")) || folder.folder.string.count >= folder.string.count {
                break
            }
            folder = folder.folder
        }
        return []
    }

    /// Xcode writes one key to a line, and follows each ID with a comment that names its file.
    private static func groups(in file: FilePath) throws(ToolError) -> [VersionGroup] {
        var groups: [VersionGroup] = []
        var group: VersionGroup?
        let lines = try FileSystem.read(file).split(separator: .lineFeed, omittingEmptySubsequences: false)
        for (index, line) in lines.enumerated() {
            let bytes = line.drop { $0 <= .space }
            let position = SourcePosition(file: file, line: index + 1)
            if bytes.starts(with: "isa = XCVersionGroup;".utf8) { group = VersionGroup(position: position) }
            guard let open = group else { continue }
            let text = String(decoding: bytes, as: UTF8.self)
            if text.hasPrefix("};") {
                groups.append(open)
                group = nil
            } else if let path = part(of: text, from: "path = ", to: ModelBundle.suffix) {
                group?.bundleName = FilePath(String(path.drop { $0 == "\"" }) + ModelBundle.suffix).name
            } else if let version = part(of: text, from: "/* ", to: ModelBundle.versionSuffix + " */") {
                if text.hasPrefix("currentVersion") {
                    group?.current = version
                    group?.position = position
                } else {
                    group?.versions.append(version)
                }
            }
        }
        return groups
    }

    private static func part(of text: String, from opening: String, to closing: String) -> String? {
        guard let start = text.firstRange(of: opening)?.upperBound,
            let end = text[start...].firstRange(of: closing)?.lowerBound
        else { return nil }
        return String(text[start..<end])
    }
}
