/// Keeps one context of the main actor and its lists current, for as long as the context or a list holds it.
///
/// It owns the context's place on the `ChangeFeed`. After each save and each change in the context, once the main actor
/// is free, it makes one update: it has `ContextRefresher` merge what was saved, reloads the lists that depend on what
/// has changed, and lets go of what is no longer shown.
@MainActor
final class LiveUpdater {
    private struct Member {
        weak var list: LiveList?
    }

    let observer: ContextObserver
    private weak var context: ManagedObjectContext?
    private let listener: ChangeListener
    private var lists: [Member] = []
    /// Whether objects may be behind by more than the listener holds: at the start, and after a merge has failed.
    private var isBehind: Bool = true
    /// The objects that were left in conflict. They catch up when their edits are taken back.
    private var conflicts: Set<Int64> = []

    init(_ context: ManagedObjectContext) {
        self.context = context
        listener = ChangeListener(context.graph.store, keepsKeys: true)
        observer = context.graph.observer ?? ContextObserver()
        context.graph.startObserving(with: observer)
        observer.wake = listener.signal
        listener.signal.yield()
        // The signals end with the listener, and so the task ends with this object.
        Task { [weak self, signals = listener.signals] in
            for await _ in signals { await self?.update() }
        }
    }

    func add(_ list: LiveList) { lists = lists.filter { $0.list != nil } + [Member(list: list)] }

    /// Makes an update before it returns, without waiting for the main actor to be free.
    func updateNow() throws {
        context?.graph.store.feed.poll()
        try observer.operation {
            try merge()
            for member in lists { try member.list?.reloadIfStale() }
        }
        context?.graph.releaseCaches()
    }

    private func update() async {
        // Objects have no way to show an error, so it waits for the next save, as that of a relationship does.
        if observer.operation({ context?.graph.errors.recordingError(merge) }) != nil {
            for member in lists { await member.list?.reloadIfStaleInBackground() }
        }
        context?.graph.releaseCaches()
    }

    private func merge() throws {
        guard let graph = context?.graph else { return }
        let saved = listener.take()
        var change = saved ?? ChangeSet()
        defer {
            change.parts.formUnion(observer.takeChangedParts())
            for member in lists { member.list?.note(change, in: graph) }
        }
        guard isBehind || saved != nil || !conflicts.isEmpty else { return }
        change.updated.formUnion(conflicts)
        do {
            conflicts = try ContextRefresher(graph: graph).refresh(isBehind ? nil : change)
            isBehind = false
        } catch {
            isBehind = true
            for member in lists { member.list?.fail(with: error) }
            throw error
        }
    }
}
