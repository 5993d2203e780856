import ModelGenCore

/// What a path is compared by in a project: it is equal for all the spellings that lead to one file on a Mac.
struct PathKey: Hashable {
    private let names: [String]

    init(_ path: FilePath) {
        names = FileSystem.canonical(path).names.map { $0.lowercased() }
    }

    /// True of the folder itself too.
    func isInside(_ folder: PathKey) -> Bool { names.starts(with: folder.names) }

    /// Whether it is another file of the same name.
    func isNamesake(of other: PathKey) -> Bool { names.last == other.names.last && self != other }
}

extension FilePath {
    fileprivate var names: [String] {
        string.utf8.split(separator: UInt8(ascii: "/")).map { String(decoding: $0, as: UTF8.self) }
    }

    /// A path as Xcode resolves it from this absolute one: `..` takes a name off, whether or not that folder exists.
    func resolving(_ path: String) -> FilePath {
        let start = path.hasPrefix("/") ? FilePath("/") : self
        return FilePath(path).names.reduce(start) { $1 == ".." ? $0.folder : $0.appending($1) }
    }

    /// The way to this path from a folder.
    func relative(to folder: FilePath) -> String {
        let (names, start) = (FileSystem.canonical(self).names, FileSystem.canonical(folder).names)
        let shared = zip(names, start).prefix { $0.lowercased() == $1.lowercased() }.count
        return (Array(repeating: "..", count: start.count - shared) + names.dropFirst(shared)).joined(separator: "/")
    }
}
