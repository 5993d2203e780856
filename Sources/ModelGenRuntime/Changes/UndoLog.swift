/// The steps that undo what has been done in memory inside `atomically`. Outside it, nothing is recorded.
///
/// Each owner of a context's state records how to undo its own changes. That is how a save, an import or a merge that
/// fails leaves the context as it was. It is no undo manager: the steps are dropped when the outermost call returns.
final class UndoLog {
    private enum Step {
        case plain(() -> Void)
        case onObject(ManagedObject, (ManagedObject) -> Void)
    }

    private(set) var isRecording: Bool = false
    /// Changes whenever `atomically` begins or ends, so that a thing need be recorded only once while it stays.
    private(set) var scope: Int = 0
    private var steps: [Step] = []

    /// Undoes what `body` recorded if it throws. Calls can nest.
    func atomically<Result>(_ body: () throws -> Result) rethrows -> Result {
        let wasRecording = isRecording
        let mark = steps.count
        isRecording = true
        scope += 1
        defer {
            isRecording = wasRecording
            scope += 1
            if !wasRecording { _ = exchange(&steps, with: []) }
        }
        do {
            return try body()
        } catch {
            rewind(to: mark)
            throw error
        }
    }

    /// The present point, for `rewind(to:)`.
    func mark() -> Int {
        scope += 1
        return steps.count
    }

    /// Undoes what has been recorded since a mark.
    func rewind(to mark: Int) {
        let wasRecording = exchange(&isRecording, with: false)
        while steps.count > mark {
            switch steps.removeLast() {
            case .plain(let step): step()
            case .onObject(let object, let step): step(object)
            }
        }
        isRecording = wasRecording
        scope += 1
    }

    func record(_ step: @escaping () -> Void) {
        if isRecording { steps.append(.plain(step)) }
    }

    /// A step that captures nothing allocates nothing, which counts where there is one for each object of an import.
    func record(for object: ManagedObject, _ step: @escaping (ManagedObject) -> Void) {
        if isRecording { steps.append(.onObject(object, step)) }
    }

    /// What has been saved or rolled back can no longer be undone.
    func removeAll() {
        scope += 1
        _ = exchange(&steps, with: [])
    }
}
