import ModelGenSchema

#if canImport(FoundationEssentials)
    import FoundationEssentials
#else
    import Foundation
#endif

/// An `.xcdatamodeld` folder: the versions of a model, and a file that names the current one.
struct ModelBundle {
    static let suffix: String = ".xcdatamodeld"
    static let versionSuffix: String = ".xcdatamodel"
    static let currentVersionFile: String = ".xccurrentversion"
    static let currentVersionKey: String = "_XCCurrentVersionName"
    static let contentsFile: String = "contents"
    /// What a version holds in place of `contents` in the format from before Xcode 4.
    static let binaryFile: String = "elements"

    let path: FilePath
    /// The names of the versions' folders.
    let versions: [String]

    init(path: FilePath) throws(ToolError) {
        self.path = path
        // Version control can leave the empty folder of a deleted version behind.
        versions = try FileSystem.names(in: path).filter { (name: String) in
            name.stem(before: Self.versionSuffix) != nil && Self.isVersion(path.appending(name))
        }
    }

    static func isVersion(_ folder: FilePath) -> Bool {
        [contentsFile, binaryFile].contains { FileSystem.kind(of: folder.appending($0)) == .file }
    }

    var versionNames: [String] { versions.compactMap { $0.stem(before: Self.versionSuffix) } }

    var listedVersions: String { versionNames.map { "'\($0)'" }.joined(separator: ", ") }

    /// The folder of a version, named with or without its extension. As on a Mac, letter case need not match.
    func folder(of version: String) -> FilePath? {
        let name = version.stem(before: Self.versionSuffix) == nil ? version + Self.versionSuffix : version
        let found = versions.first { $0 == name } ?? versions.first { $0.lowercased() == name.lowercased() }
        return found.map(path.appending)
    }

    /// Nil where there are several versions and nothing names one of them.
    var currentFolder: FilePath? {
        if versions.count == 1 { return path.appending(versions[0]) }
        let file = path.appending(Self.currentVersionFile)
        guard let source = try? SourceFile(file), let text = try? source.text() else { return nil }
        let plist = text[(text.firstRange(of: "<plist")?.lowerBound ?? text.startIndex)...]
        let list = try? PropertyListDecoder().decode([String: String].self, from: Data(plist.utf8))
        return list?[Self.currentVersionKey].flatMap(folder(of:))
    }
}
