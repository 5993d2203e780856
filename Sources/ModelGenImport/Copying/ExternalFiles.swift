/// The folder in which Core Data keeps the large values of attributes that allow external storage.
struct ExternalFiles {
    /// SQLite holds no larger value.
    private static let sizeLimit: Int = 1_000_000_000

    private let folders: [URL]

    /// Where the store is reached by a symbolic link, the folder may be beside either name.
    init(besideAnyOf stores: [URL]) {
        folders = stores.map {
            $0.deletingLastPathComponent().appendingPathComponent(Self.folderName(of: $0) + "/_EXTERNAL_DATA")
        }
    }

    static func folderName(of store: URL) -> String { ".\(store.deletingPathExtension().lastPathComponent)_SUPPORT" }

    /// Nil where there is no such file. One that is there but cannot be read is an error, since it is not yet lost.
    func content(of name: String) throws -> Data? {
        for file in folders.map({ $0.appendingPathComponent(name) }) {
            var info = stat()
            guard lstat(file.path, &info) == 0 else {
                if errno == ENOENT { continue }
                throw CoreDataImportError(.other, path: file.path, detail: String(cString: strerror(errno)))
            }
            // A link could bring any file of this machine into the copy.
            guard info.st_mode & S_IFMT == S_IFREG else {
                throw CoreDataImportError(.damaged, path: file.path, detail: "an external value is not a regular file")
            }
            guard info.st_size <= Self.sizeLimit else {
                throw CoreDataImportError(.limitExceeded, path: file.path, detail: "a value can have at most 1 GB")
            }
            do {
                return try Data(contentsOf: file, options: .mappedIfSafe)
            } catch {
                throw CoreDataImportError(.other, path: file.path, detail: error.localizedDescription)
            }
        }
        return nil
    }
}
