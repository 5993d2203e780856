/// What the unsaved deletes have done, and whether their rules were applied to what the store holds now.
///
/// A delete applies its rules at once, but another context can move members before the save. The save then takes back
/// what is logged here, and deletes again under the write lock. `ObjectDeleter` does both.
final class DeletionLog {
    enum Entry {
        /// The object was to be deleted for its own sake, and not only by a cascade.
        case requested(ManagedObject)
        case deleted(ManagedObject)
        /// A rule has parted two objects, which changed one end of their link or both.
        case unlinked([LinkEnd])
    }

    private enum State: Equatable {
        case noDeletions
        case applied(epoch: Int)
        /// The rules were interrupted or taken back, or may have missed a link.
        case incomplete
    }

    private let undo: UndoLog
    private var state: State = .noDeletions
    private var entries: [Entry] = []
    /// The keys of the objects that have had their `prepareForDeletion()`.
    private var prepared: Set<Int64> = []
    private var callsHooks: Bool = true

    init(undo: UndoLog) {
        self.undo = undo
    }

    var isEmpty: Bool { state == .noDeletions }

    /// Whether a save in this epoch has to apply the rules again.
    func isOutdated(in epoch: Int) -> Bool { state != .noDeletions && state != .applied(epoch: epoch) }

    /// Runs `body`, which applies delete rules to what has been read in `epoch`.
    func applyingRules(in epoch: Int, _ body: () throws -> Void) rethrows {
        let wasOutdated = isOutdated(in: epoch)
        state = .incomplete
        try body()
        if !wasOutdated { state = .applied(epoch: epoch) }
    }

    /// Makes the next save apply the rules again.
    func invalidate() {
        if !isEmpty { state = .incomplete }
    }

    func append(_ entry: Entry) {
        entries.append(entry)
        if undo.isRecording { undo.record { _ = self.entries.popLast() } }
    }

    /// Empties the log for a caller that takes its entries back.
    func takeEntries() -> [Entry] {
        invalidate()
        let taken = exchange(&entries, with: [])
        undo.record { _ = exchange(&self.entries, with: taken) }
        return taken
    }

    /// Whether to call an object's `prepareForDeletion()` now. That is so only once.
    func beginPreparing(_ object: ManagedObject) -> Bool {
        guard callsHooks, prepared.insert(object.key).inserted else { return false }
        undo.record { [key = object.key] in self.prepared.remove(key) }
        return true
    }

    /// Whether an object has had its `prepareForDeletion()`.
    func hasPrepared(_ object: ManagedObject) -> Bool { prepared.contains(object.key) }

    /// For deletes that will be undone, of which the user's code must not hear.
    func withoutHooks(_ body: () throws -> Void) rethrows {
        let previous = exchange(&callsHooks, with: false)
        defer { callsHooks = previous }
        try body()
    }

    func removeAll() {
        state = .noDeletions
        prepared = []
        _ = exchange(&entries, with: [])
    }
}
