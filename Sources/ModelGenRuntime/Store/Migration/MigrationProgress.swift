/// How far a migration has come.
public struct MigrationProgress: Sendable, Equatable {
    /// From 0 to 1, and never less than before. Each copied entity and each step counts the same, whatever its size.
    public let fractionCompleted: Double
    /// The name of the step that is running, if one is.
    public let step: String?
}

/// Turns a migration's stages, and the rows within each, into calls of the policy's observers.
final class ProgressReporter {
    private let observers: [MigrationPolicy.Observer]
    private let stageCount: Int
    private var stage: Int = -1
    private var step: String?
    private var expectedRows: Int = 0
    private var finishedRows: Int = 0
    private var fraction: Double = 0

    init(observers: [MigrationPolicy.Observer], stageCount: Int) {
        self.observers = observers
        self.stageCount = stageCount
    }

    func beginStage(step: String? = nil) throws {
        stage += 1
        self.step = step
        try report(0)
    }

    func expect(rows: Int) {
        expectedRows = rows
        finishedRows = 0
    }

    func finishRow() throws {
        finishedRows += 1
        if finishedRows % 1000 == 0 { try report(Double(finishedRows) / Double(max(expectedRows, finishedRows))) }
    }

    func finish() throws { try report(1) }

    private func report(_ shareOfStage: Double) throws {
        // A step may pass over its rows more than once.
        fraction = max(fraction, (Double(stage) + shareOfStage) / Double(stageCount))
        for observer in observers { try observer(MigrationProgress(fractionCompleted: fraction, step: step)) }
    }
}
