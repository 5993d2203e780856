import ModelGenCore

extension FilePath {
    /// The shortest spelling of a path inside the working folder, so that `modelgen.json` holds in any checkout.
    var fromWorkingFolder: FilePath {
        let root = FileSystem.canonical(.workingFolder).string + "/"
        let full = FileSystem.canonical(self).string
        if full + "/" == root { return .workingFolder }
        return full.hasPrefix(root) ? FilePath(String(full.dropFirst(root.count))) : withoutTrailingSlashes
    }
}
