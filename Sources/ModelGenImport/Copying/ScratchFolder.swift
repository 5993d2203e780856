/// A hidden folder beside the destination, in which the copy is made.
///
/// A process that is killed cannot remove it, and an app may be killed at any launch. So it is locked while in use, and
/// the next import to the same destination removes those that nobody holds.
final class ScratchFolder {
    let url: URL
    private let descriptor: Int32

    init(for destination: URL) throws {
        let parent = destination.deletingLastPathComponent()
        // Shortened, so that the longest name of a file still leaves room for the rest.
        let prefix = "." + String(decoding: destination.lastPathComponent.utf8.prefix(100), as: UTF8.self) + ".import-"
        url = parent.appendingPathComponent(prefix + UUID().uuidString)
        do {
            try FileManager.default.createDirectory(at: url, withIntermediateDirectories: true)
        } catch {
            throw CoreDataImportError(.other, path: destination.path, detail: error.localizedDescription)
        }
        descriptor = open(url.path, O_RDONLY | O_CLOEXEC)
        flock(descriptor, LOCK_EX | LOCK_NB)

        // Failing to tidy up must not fail the import.
        for name in (try? FileManager.default.contentsOfDirectory(atPath: parent.path)) ?? []
        where name.hasPrefix(prefix) && UUID(uuidString: String(name.dropFirst(prefix.count))) != nil {
            let other = open(parent.appendingPathComponent(name).path, O_RDONLY | O_CLOEXEC | O_DIRECTORY)
            guard other >= 0 else { continue }
            if name != url.lastPathComponent, flock(other, LOCK_EX | LOCK_NB) == 0 {
                try? FileManager.default.removeItem(at: parent.appendingPathComponent(name))
            }
            close(other)
        }
    }

    /// Whatever is left, the next import removes.
    func remove() {
        try? FileManager.default.removeItem(at: url)
        close(descriptor)
    }
}
