import ModelGenSchema

#if canImport(FoundationEssentials)
    import FoundationEssentials
#else
    import Foundation
#endif

/// An `.xcdatamodeld` folder: the versions of a model, and a file that names the current one.
///
/// It lists the folder once, when it is made, and parses no model: `ModelReader` does that for the version that is chosen.
package struct ModelBundle {
    package static let suffix: String = ".xcdatamodeld"
    package static let versionSuffix: String = ".xcdatamodel"
    package static let currentVersionFile: String = ".xccurrentversion"
    package static let currentVersionKey: String = "_XCCurrentVersionName"
    package static let contentsFile: String = "contents"
    /// What a version holds in place of `contents` in the format from before Xcode 4.
    static let binaryFile: String = "elements"

    let path: FilePath
    /// The names of the versions' folders.
    package let versions: [String]

    package init(path: FilePath) throws(ToolError) {
        self.path = path
        // Version control can leave the empty folder of a deleted version behind.
        versions = try FileSystem.names(in: path).filter { (name: String) in
            name.stem(before: Self.versionSuffix) != nil && Self.isVersion(path.appending(name))
        }
    }

    package static func isVersion(_ folder: FilePath) -> Bool {
        [contentsFile, binaryFile].contains { FileSystem.kind(of: folder.appending($0)) == .file }
    }

    package var versionNames: [String] { versions.compactMap { $0.stem(before: Self.versionSuffix) } }

    var listedVersions: String { versionNames.map { "'\($0)'" }.joined(separator: ", ") }

    /// The folder of a version, named with or without its extension. As on a Mac, letter case need not match.
    package func folder(of version: String) -> FilePath? {
        let name = version.stem(before: Self.versionSuffix) == nil ? version + Self.versionSuffix : version
        let found = versions.first { $0 == name } ?? versions.first { $0.lowercased() == name.lowercased() }
        return found.map(path.appending)
    }

    /// The folder of the current version, or an error where there are several and none is named.
    ///
    /// A bundle's only version is its current one. If another is named, that draws a warning, since it may be a newer
    /// one that was never committed.
    package func currentFolder() -> (folder: FilePath?, diagnostics: [Diagnostic]) {
        let only = versions.count == 1 ? path.appending(versions[0]) : nil
        let file = path.appending(Self.currentVersionFile)
        var fault = Diagnostic.error(
            "the model has \(versions.count) versions and no current version", at: SourcePosition(file: path))
        do {
            if let name = try Self.versionName(in: file) {
                if let folder = folder(of: name) { return (folder, []) }
                fault = .error("the current version, '\(name)', is not in the bundle", at: SourcePosition(file: file))
                if only != nil {
                    return (only, [.warning("\(fault.message); \(listedVersions) is read", at: fault.position)])
                }
            }
        } catch {
            fault = error
        }
        guard only == nil else { return (only, []) }
        fault.message += "; choose one with --model-version: \(listedVersions)"
        return (nil, [fault])
    }

    /// Nil where there is no such file, or it names no version.
    private static func versionName(in file: FilePath) throws(Diagnostic) -> String? {
        guard FileSystem.exists(file) else { return nil }
        let source: SourceFile
        do { source = try SourceFile(file, limit: 1 << 16) } catch { throw error.diagnostics[0] }
        if let fault = source.plainFault { throw fault }
        // The decoder refuses a blank line before the XML declaration, and needs nothing before the root.
        let root = source.bytes.firstRange(of: "<plist".utf8)?.lowerBound ?? 0
        let plist = Data(source.bytes[root...])
        do {
            return try PropertyListDecoder().decode([String: String].self, from: plist)[currentVersionKey]
        } catch {
            throw source.error("this is not a property list that names the current version")
        }
    }
}
