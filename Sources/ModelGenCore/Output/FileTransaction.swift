/// Changes to several files, made so that none is ever half-written.
///
/// Every new text first goes to a hidden file beside its destination. Only when all of them are whole are they
/// renamed, so a full disk or a read-only folder changes nothing. Files are removed last.
package struct FileTransaction {
    private struct Write {
        var path: String
        var text: String
        var isReplacing: Bool
    }

    private var writes: [Write] = []
    private var moves: [(from: String, to: String, isReplacing: Bool)] = []
    private var removals: [String] = []

    private static let draftPrefix: String = ".modelgen-"
    private static let draftSuffix: String = ".tmp"

    package init() {}

    /// Without `replacing`, the commit fails if the file has appeared by then.
    package mutating func write(_ text: String, to path: String, replacing: Bool = false) {
        writes.append(Write(path: path, text: text, isReplacing: replacing))
    }

    /// Moves happen before writes.
    mutating func move(_ path: String, to destination: String, replacing: Bool = false) {
        moves.append((path, destination, replacing))
    }

    mutating func remove(_ path: String) {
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
        var newFolders: [String] = []
        var drafts: [String] = []
        do throws(ToolError) {
            for folder in Set(writes.map(\.path.folder)).sorted() {
                try FileSystem.makeFolder(folder, made: &newFolders)
            }
            let stem: String = "\(Self.draftPrefix)\(FileSystem.process)-\(UInt32.random(in: 0 ... .max))-"
            for (index, write) in writes.enumerated() {
                let draft: String = write.path.folder.joined(with: stem + index.description + Self.draftSuffix)
                try FileSystem.create(draft, holding: write.text, for: write.path)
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
