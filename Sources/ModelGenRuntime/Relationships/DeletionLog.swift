/// What is known of the unsaved deletes: whether their rules were applied to what the store holds now.
final class DeletionLog {
    private enum State: Equatable {
        case noDeletions
        case applied(epoch: Int)
        /// The rules were interrupted, or may have missed a link.
        case incomplete
    }

    private let undo: UndoLog
    private var state: State = .noDeletions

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

    func removeAll() { state = .noDeletions }
}
