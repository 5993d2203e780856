import ModelGenCore

/// Changes to several files, made so that none is ever half-written.
///
/// Every new text first goes to a hidden file beside its destination. Only when all of them are whole are they
/// renamed, so a full disk or a read-only folder changes nothing. Files are removed last.
package struct FileTransaction {
    private struct Write {
        var path: FilePath
        var bytes: any Collection<UInt8>
        var isReplacing: Bool
        /// What the file held, where it is to be put back if the commit fails.
        var original: [UInt8]?
    }

    private var writes: [Write] = []
    private var moves: [(from: FilePath, to: FilePath, isReplacing: Bool)] = []
    private var removals: [FilePath] = []

    private static let draftPrefix: String = ".modelgen-"
    private static let draftSuffix: String = ".tmp"

    package init() {}

    /// Without `replacing`, the commit fails if the file has appeared by then.
    package mutating func write(_ text: String, to path: FilePath, replacing: Bool = false) {
        write(text.utf8, to: path, replacing: replacing)
    }

    mutating func write(_ bytes: some Collection<UInt8>, to path: FilePath, replacing: Bool = false) {
        writes.append(Write(path: path, bytes: bytes, isReplacing: replacing))
    }

    /// Changes a file of the user's, through any link and with its permissions kept.
    ///
    /// No later run could repair such a file, so a transaction that has one is undone even if a rename fails.
    package mutating func edit(_ path: FilePath, from original: [UInt8], to bytes: [UInt8]) {
        writes.append(Write(path: FileSystem.canonical(path), bytes: bytes, isReplacing: true, original: original))
    }

    /// Moves happen before writes. A transaction that has one is undone even if a rename fails.
    package mutating func move(_ path: FilePath, to destination: FilePath, replacing: Bool = false) {
        moves.append((path, destination, replacing))
    }

    package mutating func remove(_ path: FilePath) {
        removals.append(path)
    }

    /// Whether this is the name of a hidden file that an interrupted run left behind.
    package static func isAbandonedDraft(_ name: String) -> Bool {
        guard name.hasPrefix(draftPrefix), name.hasSuffix(draftSuffix),
            let process = Int32(name.dropFirst(draftPrefix.count).prefix { $0 != "-" })
        else { return false }
        return !FileSystem.isOtherProcess(process)
    }

    package func commit() throws(ToolError) {
        var newFolders: [FilePath] = []
        var drafts: [FilePath] = []
        var backups: [Int: FilePath] = [:]
        var movedCount = 0
        var renamedCount = 0
        let isUndoable = !moves.isEmpty || writes.contains { $0.original != nil }
        defer { for backup in backups.values { try? FileSystem.remove(backup) } }
        do throws(ToolError) {
            for folder in Set(writes.map(\.path.folder)).sorted() {
                try FileSystem.makeFolder(folder, made: &newFolders)
            }
            let stem = "\(Self.draftPrefix)\(FileSystem.process)-\(UInt32.random(in: 0 ... .max))-"
            for (index, write) in writes.enumerated() {
                let draft = write.path.folder.appending(stem + index.description + Self.draftSuffix)
                try FileSystem.create(draft, holding: write.bytes, for: write.path)
                drafts.append(draft)
                let present = moves.first { $0.to == write.path }?.from ?? write.path
                let isReplaced = write.original != nil || (write.isReplacing && FileSystem.isRegularFile(present))
                guard isUndoable, isReplaced else { continue }
                let original = if let known = write.original { known } else { try FileSystem.read(present) }
                let backup = write.path.folder.appending(stem + "\(index)-old" + Self.draftSuffix)
                try FileSystem.create(backup, holding: original, for: write.path)
                backups[index] = backup
                for copy in [draft, backup] { try FileSystem.copyPermissions(from: present, to: copy) }
            }
            for move in moves {
                try FileSystem.move(move.from, to: move.to, replacing: move.isReplacing)
                movedCount += 1
            }
            for (draft, write) in zip(drafts, writes) {
                try FileSystem.move(draft, to: write.path, replacing: write.isReplacing)
                renamedCount += 1
            }
        } catch {
            if isUndoable { undo(moves: movedCount, writes: renamedCount, from: &backups) }
            for draft in drafts { try? FileSystem.remove(draft) }
            for folder in newFolders.reversed() { FileSystem.removeIfEmpty(folder) }
            throw error
        }
        for path in removals { try FileSystem.remove(path) }
    }

    /// Takes back the first so many steps, from the last. It stops at a failure, since an earlier write may be what saves
    /// the text of a later one's file.
    private func undo(moves movedCount: Int, writes renamedCount: Int, from backups: inout [Int: FilePath]) {
        do {
            for index in (0..<renamedCount).reversed() {
                // A backup that cannot be put back stays, as the only copy.
                if let backup = backups.removeValue(forKey: index) {
                    try FileSystem.move(backup, to: writes[index].path, replacing: true)
                } else {
                    try FileSystem.remove(writes[index].path)
                }
            }
            for move in moves.prefix(movedCount).reversed() {
                try FileSystem.move(move.to, to: move.from, replacing: move.isReplacing)
            }
        } catch {
            // The caller reports the failure that began it.
        }
    }
}
