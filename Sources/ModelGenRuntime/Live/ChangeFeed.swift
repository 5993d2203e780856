import Foundation

/// Carries what a container's writes change to its listeners: `changes()`, `observe` and merging contexts.
///
/// Each listener has a mailbox that holds one `ChangeSet`, to which later ones are added. So a save never waits for a
/// listener, and a listener that is slow costs no more memory than the keys of the store.
///
/// While there are listeners, a connection of the feed's own polls `PRAGMA data_version` for the commits of other
/// containers. That moves for this container's commits too, so `Connection` reports when each of those begins and ends.
final class ChangeFeed: @unchecked Sendable {
    private struct Mailbox {
        let keepsKeys: Bool
        let signal: AsyncStream<Void>.Continuation
        var change: ChangeSet?
    }

    private struct Watch {
        let pool: ConnectionPool
        let timer: any DispatchSourceTimer
        var connection: Connection?
        /// Nil where the store could not be read.
        var version: Int64?
    }

    /// Guards all the properties below it.
    private let lock: NSLock = NSLock()
    private var mailboxes: [UUID: Mailbox] = [:]
    private var watch: Watch?
    /// Whether this container holds the store's write lock, so that no other can commit.
    private var isWriting: Bool = false
    private var isClosed: Bool = false

    var hasListeners: Bool { lock.withLock { !mailboxes.isEmpty } }

    var isPolling: Bool { lock.withLock { watch != nil } }

    // MARK: Listeners

    /// Every commit that a read begun after this call does not see will reach the mailbox.
    func add(_ id: UUID, keepsKeys: Bool, signal: AsyncStream<Void>.Continuation, watching pool: ConnectionPool) {
        poll()
        let isAdded = lock.withLock {
            guard !isClosed else { return false }
            mailboxes[id] = Mailbox(keepsKeys: keepsKeys, signal: signal)
            if watch == nil, pool.location.memory == nil { startWatching(pool) }
            return true
        }
        if !isAdded { signal.finish() }
    }

    func remove(_ id: UUID) {
        lock.withLock {
            _ = mailboxes.removeValue(forKey: id)
            if mailboxes.isEmpty { stopWatching() }
        }
    }

    func take(_ id: UUID) -> ChangeSet? { lock.withLock { mailboxes[id]?.change.take() } }

    /// Ends every listener's signals. What is in a mailbox can still be taken.
    func close() {
        let signals = lock.withLock {
            isClosed = true
            stopWatching()
            return mailboxes.values.map(\.signal)
        }
        for signal in signals { signal.finish() }
    }

    // MARK: This container's writes

    /// A connection has got the store's write lock. Any commit that is new by now is another container's.
    func willWrite() {
        deliver {
            defer { isWriting = true }
            return hasVersionMoved() ? ChangeSet(isExternal: true) : nil
        }
    }

    /// The transaction has ended, with this change if it has committed one.
    func didWrite(_ change: ChangeSet?, on connection: Connection) {
        deliver {
            // Another container can commit before the watcher has passed this commit, and hide behind it. The writer's
            // connection does not count its own commits, and is asked second, so it would know.
            guard exchange(&isWriting, with: false), hasVersionMoved() else { return change }
            // Without a version the store has gone, which no later poll would report again.
            guard watch?.version == nil || connection.mayBeBehind else { return change }
            var both = change ?? ChangeSet()
            both.isExternal = true
            return both
        }
    }

    // MARK: Other containers' writes

    /// Looks for other containers' commits now, without waiting for the timer.
    func poll() { deliver { !isWriting && hasVersionMoved() ? ChangeSet(isExternal: true) : nil } }

    private func startWatching(_ pool: ConnectionPool) {
        let timer = DispatchSource.makeTimerSource(queue: .global())
        timer.schedule(deadline: .now() + 0.25, repeating: 0.25, leeway: .milliseconds(50))
        timer.setEventHandler { [weak self] in self?.poll() }
        timer.activate()
        watch = Watch(pool: pool, timer: timer)
        _ = hasVersionMoved()
    }

    private func stopWatching() {
        guard let stopped = watch.take() else { return }
        stopped.timer.cancel()
        if let connection = stopped.connection { stopped.pool.giveBack(connection) }
    }

    private func hasVersionMoved() -> Bool {
        guard let current = watch else { return false }
        do {
            let connection = try current.connection ?? current.pool.take()
            watch?.connection = connection
            try connection.monitor.identity?.checkFiles()
            watch?.version = try connection.integer("PRAGMA data_version")
        } catch {
            // This counts as one change, so that each listener reloads and meets the error itself.
            if (error as? StoreError)?.code != .closed { watch?.version = nil }
        }
        return watch?.version != current.version
    }

    /// Puts what `change` gives, under the lock, in every mailbox.
    private func deliver(_ change: () -> ChangeSet?) {
        let signals: [AsyncStream<Void>.Continuation] = lock.withLock {
            guard let change = change() else { return [] }
            return Array(mailboxes.keys).compactMap { id in
                guard var mailbox = mailboxes.removeValue(forKey: id) else { return nil }
                var pending = mailbox.change.take() ?? ChangeSet()
                pending.append(change, withKeys: mailbox.keepsKeys)
                mailbox.change = pending
                mailboxes[id] = mailbox
                return mailbox.signal
            }
        }
        // Not under the lock: a task that is being cancelled holds its own lock, and waits for this one.
        for signal in signals { signal.yield() }
    }
}
