/// Lists what a project's folders hold, less what is not the project's own.
package enum FolderWalk {
    /// Other people's code, and what builds leave behind. Hidden folders are passed over too.
    private static let foreignNames: Set<String> = [
        "Pods", "Carthage", "DerivedData", "SourcePackages", "node_modules",
    ]
    private static let foreignSuffixes: [String] = [
        ".framework", ".xcframework", ".xcassets", ".xcodeproj", ".xcworkspace", ".playground", ".docc", ".build",
        ".xcarchive", ".xcdatamodeld",
    ]

    /// The files and folders whose names have one of the suffixes, in order of name, each once however links lead to it.
    ///
    /// A root is searched whatever its own name is. A folder that may not be read is an error, unless it
    /// `skipsUnreadable`. `depth` is how many names below a root it looks.
    package static func paths(
        under roots: [FilePath], endingIn suffixes: [String], skipsUnreadable: Bool = false, depth: Int = .max
    )
        throws(ToolError) -> [FilePath]
    {
        var found: [FilePath] = []
        var seen: Set<FilePath> = []
        var pending = roots.reversed().map { (path: $0, level: 0) }
        while let (path, level) = pending.popLast() {
            guard seen.insert(FileSystem.canonical(path)).inserted else { continue }
            if skipsUnreadable, !FileSystem.isReadable(path) { continue }
            if suffixes.contains(where: path.name.hasSuffix) {
                found.append(path)
                // A package may be named like a file: `GRDB.swift`.
                guard path.name.hasSuffix(SwiftFile.suffix) else { continue }
            }
            guard level < depth, FileSystem.kind(of: path) == .folder else { continue }
            for name in try FileSystem.names(in: path).reversed() where !name.hasPrefix(".") {
                let inner = path.appending(name)
                if suffixes.contains(where: name.hasSuffix)
                    || (!isForeign(name) && FileSystem.kind(of: inner) == .folder)
                {
                    pending.append((inner, level + 1))
                }
            }
        }
        return found
    }

    private static func isForeign(_ name: String) -> Bool {
        foreignNames.contains(name) || foreignSuffixes.contains(where: name.hasSuffix)
    }
}
