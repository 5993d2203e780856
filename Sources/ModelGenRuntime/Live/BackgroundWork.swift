import Foundation

/// Tells work on another thread that its task has been cancelled.
final class Cancellation: @unchecked Sendable {
    private let lock: NSLock = NSLock()
    private var isSet: Bool = false

    var isCancelled: Bool { lock.withLock { isSet } }

    func cancel() { lock.withLock { isSet = true } }
}

extension DispatchQueue {
    /// Runs `work` on this queue, unless the task is cancelled before it begins.
    ///
    /// SQLite blocks, which the few threads of Swift's own pool must not.
    func run<Result: Sendable>(_ work: @escaping @Sendable (Cancellation) throws -> Result) async throws -> Result {
        try Task.checkCancellation()
        let cancellation = Cancellation()
        @Sendable func runUnlessCancelled() throws -> Result {
            if cancellation.isCancelled { throw CancellationError() }
            return try work(cancellation)
        }
        return try await withTaskCancellationHandler {
            try await withCheckedThrowingContinuation { continuation in
                self.async { continuation.resume(with: Swift.Result(catching: runUnlessCancelled)) }
            }
        } onCancel: {
            cancellation.cancel()
        }
    }
}

extension Store {
    /// Runs `body` with a new context that sees one state of the store and cannot save.
    func read<Result>(
        until cancellation: Cancellation, tracker: ReadTracker? = nil, _ body: (ManagedObjectContext) throws -> Result
    ) throws -> Result {
        let session = StoreSession(store: self, tracker: tracker)
        do {
            return try session.read(until: cancellation) {
                let context = ManagedObjectContext(session: session)
                let result = try body(context)
                // A relationship that failed to load has read as empty, and the result may rest on that.
                try context.graph.errors.throwRecordedError(clearingIt: true)
                try context.refuseUnsavedChanges()
                return result
            }
        } catch is StoreError where cancellation.isCancelled {
            throw CancellationError()
        }
    }

    /// Reads as `read` does, and also gives the parts of the store that the result depends on.
    func track<Result>(until cancellation: Cancellation, _ body: (ManagedObjectContext) throws -> Result) throws
        -> (result: Result, parts: Set<StorePart>)
    {
        let tracker = ReadTracker(layout: model.layout)
        return try read(until: cancellation, tracker: tracker) { context in
            (try body(context), try context.graph.session.withConnection(tracker.parts(asking:)))
        }
    }
}

extension ManagedObjectContext {
    /// Throws if a context that cannot save has been edited, since that edit would be dropped without a word.
    fileprivate func refuseUnsavedChanges() throws {
        let isEdited = graph.changes.touched.contains { object in
            object.hasChanges && (!object.isUpdated || !changedProperties(of: object).isEmpty)
        }
        guard isEdited else { return }
        let path: String = try graph.session.withConnection { $0.location.path }
        throw StoreError(.readOnly, path: path, detail: "an object was changed inside read or observe; use perform")
    }
}
