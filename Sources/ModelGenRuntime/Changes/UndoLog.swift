/// The steps that take back what has been done inside `atomically`. Outside it, nothing is recorded.
final class UndoLog {
    private(set) var isRecording: Bool = false
    /// Changes whenever `atomically` begins or ends, so that a thing need be recorded only once while it stays.
    private(set) var scope: Int = 0
    private var steps: [() -> Void] = []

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
            isRecording = false
            while steps.count > mark { steps.removeLast()() }
            throw error
        }
    }

    func record(_ step: @escaping () -> Void) {
        if isRecording { steps.append(step) }
    }

    /// What has been saved or rolled back can no longer be undone.
    func removeAll() {
        scope += 1
        _ = exchange(&steps, with: [])
    }
}
