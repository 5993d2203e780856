import Foundation

/// One place on a store's `ChangeFeed`, which lasts for as long as this object does.
final class ChangeListener: Sendable {
    /// Has an element whenever there may be something to take, and ends when the container closes.
    let signals: AsyncStream<Void>
    /// For an owner that has reasons of its own to wake up.
    let signal: AsyncStream<Void>.Continuation
    private let feed: ChangeFeed
    private let id: UUID = UUID()

    init(_ store: Store, keepsKeys: Bool) {
        feed = store.feed
        (signals, signal) = AsyncStream.makeStream(bufferingPolicy: .bufferingNewest(1))
        feed.add(id, keepsKeys: keepsKeys, signal: signal, watching: store.connections)
    }

    deinit {
        feed.remove(id)
        signal.finish()
    }

    /// All that has changed since the last call; nil if nothing has.
    func take() -> ChangeSet? { feed.take(id) }

    /// Waits for a change that `isWanted`, and drops the others. Nil once the container is closed or the task cancelled.
    func next(where isWanted: @Sendable (ChangeSet) -> Bool) async -> ChangeSet? {
        for await _ in signals {
            if let change = take(), isWanted(change) { return change }
        }
        return nil
    }
}
