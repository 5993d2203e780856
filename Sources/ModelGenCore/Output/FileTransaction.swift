/// Changes to several files, made so that none is ever half-written.
///
/// Every new text first goes to a hidden file beside its destination. Only when all of them are whole are they
/// renamed, so a full disk or a read-only folder changes nothing. Files are removed last.
package struct FileTransaction {
    private struct Write {
        var path: FilePath
        var text: String
        var isReplacing: Bool
    }

    private var writes: [Write] = []
    private var moves: [(from: FilePath, to: FilePath, isReplacing: Bool)] = []
    private var removals: [FilePath] = []

    private static let draftPrefix: String = ".modelgen-"
    private static let draftSuffix: String = ".tmp"

    package init() {}

    /// Without `replacing`, the commit fails if the file has appeared by then.
    package mutating func write(_ text: String, to path: FilePath, replacing: Bool = false) {
        writes.append(Write(path: path, text: text, isReplacing: replacing))
    }

    /// Moves happen before writes.
    mutating func move(_ path: FilePath, to destination: FilePath, replacing: Bool = false) {
        moves.append((path, destination, replacing))
    }

    mutating func remove(_ path: FilePath) {
        removals.append(path)
    }

    /// Whether this is the name of a hidden file that an interrupted run left behind.
    static func isAbandonedDraft(_ name: String) -> Bool {
        guard name.hasPrefix(draftPrefix), name.hasSuffix(draftSuffix),
            let process = Int32(name.dropFirst(draftPrefix.count).prefix { $0 != "-" })
        else { return false }
        return !FileSystem.isOtherProcess(process)
    }

    package func commit() throws(ToolError) {
        var newFolders: [FilePath] = []
        var drafts: [FilePath] = []
        do throws(ToolError) {
            for folder in Set(writes.map(\.path.folder)).sorted() {
                try FileSystem.makeFolder(folder, made: &newFolders)
            }
            let stem = "\(Self.draftPrefix)\(FileSystem.process)-\(UInt32.random(in: 0 ... .max))-"
            for (index, write) in writes.enumerated() {
                let draft = write.path.folder.appending(stem + index.description + Self.draftSuffix)
                try FileSystem.create(draft, holding: Array(write.text.utf8), for: write.path)
                drafts.append(draft)
            }
            for move in moves { try FileSystem.move(move.from, to: move.to, replacing: move.isReplacing) }
            for (draft, write) in zip(drafts, writes) {
                try FileSystem.move(draft, to: write.path, replacing: write.isReplacing)
            }
        } catch {
            for draft in drafts { try? FileSystem.remove(draft) }
            for folder in newFolders.reversed() { FileSystem.removeIfEmpty(folder) }
            throw error
        }
        for path in removals { try FileSystem.remove(path) }
    }
}
