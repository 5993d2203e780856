/// One to-many of one object: its unsaved edits, and what has been read of it. Only `ToManyCache` changes it.
///
/// Edits are recorded without loading anything, and each holds whatever the store turns out to contain.
final class ToMany {
    struct Key: Hashable {
        let owner: Int64
        let link: Int
    }

    let owner: Int64
    let link: Link
    /// The edit of each member, by its key.
    fileprivate(set) var edits: [Int64: MemberEdit] = [:]
    /// The stored order that an unsaved reordering started from.
    fileprivate(set) var orderBase: [Int64]?
    /// Whether it is in `ToManyCache.edited`.
    fileprivate var isListed: Bool = false
    /// The members in the store, and the session's epoch when they were read.
    fileprivate var stored: (keys: [Int64], epoch: Int)?
    /// The collection that the generated property returns, kept so that reading it again costs nothing.
    fileprivate var view: (any MemberView)?

    fileprivate init(owner: Int64, link: Link) {
        self.owner = owner
        self.link = link
    }

    /// The members once the edits are applied to what was read.
    fileprivate var keys: [Int64] { edits.applied(to: stored?.keys ?? []) }

    /// Whether a view shows the order that the edits were made on, and the members that the store has.
    func isUnchanged(in view: any OrderedView) -> Bool {
        guard let stored = stored?.keys, view.hasKeys(orderBase ?? stored) else { return false }
        return Set(keys) == Set(stored)
    }

    /// Drops the collection, which the next read builds again.
    func invalidateView() { _ = view.take() }
}

/// The to-manys of a context's objects: which members the store has, the unsaved edits on top of those, and the
/// collections built from both.
///
/// What it gives is always the store's members as of the current epoch with the edits applied, and every edit can be
/// undone. Callers say what has happened, and the cache decides what that makes out of date. It changes one direction
/// of a relationship; `RelationshipEditor` keeps the other in step.
final class ToManyCache {
    private let session: StoreSession
    private let undo: UndoLog
    private let pending: PendingChanges
    private var entries: [ToMany.Key: ToMany] = [:]
    /// Every to-many that may have edits, in the order of its first.
    private(set) var edited: [ToMany] = []
    private var lastRank: Int64 = 0
    private var isAttached: Bool = true
    /// Called before the members of a to-many change. Only an observed context has it.
    var onChange: ((ToMany) -> Void)?

    init(session: StoreSession, undo: UndoLog, pending: PendingChanges) {
        self.session = session
        self.undo = undo
        self.pending = pending
    }

    // MARK: Reading

    var isEmpty: Bool { entries.isEmpty }

    var hasEdits: Bool { edited.contains { !$0.edits.isEmpty } }

    /// A to-many that has edits; nil for one that has none, and for a to-one.
    func edits(of object: ManagedObject, via link: Link) -> ToMany? {
        guard link.toOneSlot == nil, let toMany = existing(object.key, link), !toMany.edits.isEmpty else { return nil }
        return toMany
    }

    /// The unsaved edit of one member, if it has one.
    func edit(for member: Int64, of owner: Int64, via link: Link) -> MemberEdit? {
        existing(owner, link)?.edits[member]
    }

    /// Whether any of an object's declared to-manys has edits.
    func hasEdits(_ object: ManagedObject) -> Bool {
        object.layout.links.contains { $0.relationship != nil && edits(of: object, via: $0) != nil }
    }

    /// Whether any of an object's stored to-manys has been given a new order.
    func hasReordering(_ object: ManagedObject) -> Bool {
        object.layout.links.contains { $0.isOrdered && !$0.isTransient && edits(of: object, via: $0)?.orderBase != nil }
    }

    /// The keys of the members, unsaved edits included.
    func keys(of object: ManagedObject, via link: Link) throws -> [Int64] {
        let toMany = entry(object.key, link)
        if !isCurrent(toMany) {
            let stored = object.isStored ? try session.members(of: [object.key], via: link)[object.key] : nil
            setStored(stored ?? [], in: toMany)
        }
        placeNewcomers(in: toMany)
        return toMany.keys
    }

    /// Reads a stored to-many of many objects by one statement. Returns the keys that the store has for them all.
    func prefetch(_ link: Link, of objects: [ManagedObject]) throws -> [Int64] {
        let stored = try session.members(of: objects.map(\.key), via: link)
        for object in objects { setStored(stored[object.key] ?? [], in: entry(object.key, link)) }
        return objects.flatMap { stored[$0.key] ?? [] }
    }

    /// Reads again the to-manys that have been read before, of the links that `isAffected`.
    func reload(where isAffected: (Link) -> Bool) throws {
        let stale = entries.values.filter { $0.stored != nil && !isCurrent($0) }
        for group in Dictionary(grouping: stale, by: \.link.id).values where isAffected(group[0].link) {
            let stored = try session.members(of: group.map(\.owner), via: group[0].link)
            for toMany in group { setStored(stored[toMany.owner] ?? [], in: toMany) }
        }
    }

    /// The collection that was built last, if it still holds.
    func cachedView<View>(of object: ManagedObject, via link: Link) -> View? {
        // Unwrapped before the cast: Swift 6.3's optimizer makes a cast of the optional itself read through nil.
        guard let toMany = existing(object.key, link), isCurrent(toMany), let view = toMany.view else { return nil }
        return view as? View
    }

    /// Keeps the collection of a to-many's members, for as long as they stay the same or it can follow their edits.
    func cache(_ view: any MemberView, of object: ManagedObject, via link: Link) {
        if isAttached { _ = exchange(&entry(object.key, link).view, with: view) }
    }

    // MARK: Editing

    /// Returns false where the member had been added already.
    func add(_ member: ManagedObject, to owner: Int64, via link: Link) -> Bool {
        let toMany = entry(owner, link)
        let edit: MemberEdit?
        switch (toMany.edits[member.key], wasMember(member, of: toMany)) {
        case (_, true?): edit = link.isOrdered ? .append(rank: nextRank()) : nil
        case (nil, _): edit = .add(rank: nextRank())
        case (.remove, _): edit = .append(rank: nextRank())
        case (.move(let rank), _): edit = .append(rank: rank)
        case (.add, _), (.append, _): return false
        }
        record(edit, for: member.key, in: toMany)
        toMany.view?.add(member)
        return true
    }

    /// `member` is the object with that key, if it is loaded.
    func remove(_ key: Int64, loaded member: ManagedObject?, from owner: Int64, via link: Link) {
        let toMany = entry(owner, link)
        let isTakenBack = member.flatMap { wasMember($0, of: toMany) } == false
        record(isTakenBack ? nil : .remove, for: key, in: toMany)
        if let member { toMany.view?.remove(member) }
    }

    /// Notes the stored order that a to-many's reordering starts from, by which a save finds a rival one.
    func beginReordering(_ object: ManagedObject, via link: Link) -> ToMany {
        let toMany = entry(object.key, link)
        if toMany.orderBase == nil, object.isStored { setOrderBase(toMany.stored?.keys, of: toMany) }
        return toMany
    }

    /// Gives the members an order. Only those from the first that is out of place get a new rank.
    func setOrder(_ order: [Int64], in toMany: ToMany) {
        let first = zip(toMany.keys, order).prefix { $0 == $1 }.count
        for key in order[first...] { setRank(nil, of: key, in: toMany) }
        toMany.invalidateView()
    }

    /// Gives a member its place in a reordering; without a rank, the last. The caller keeps the view right.
    func setRank(_ rank: Int64?, of member: Int64, in toMany: ToMany) {
        let rank = rank ?? nextRank()
        switch toMany.edits[member] {
        case .add, .append: record(.append(rank: rank), for: member, in: toMany)
        default: record(.move(rank: rank), for: member, in: toMany)
        }
    }

    /// Replaces the edit of one member. Without an edit, the store's word on it stands.
    func setEdit(_ edit: MemberEdit?, for member: Int64, of owner: Int64, via link: Link) {
        let toMany = entry(owner, link)
        record(edit, for: member, in: toMany)
        toMany.invalidateView()
    }

    /// Stops counting a to-many as reordered, once its edits have been taken back.
    func forgetReordering(of object: ManagedObject, via link: Link) {
        if let toMany = existing(object.key, link) { setOrderBase(nil, of: toMany) }
    }

    private func setOrderBase(_ keys: [Int64]?, of toMany: ToMany) {
        let old = exchange(&toMany.orderBase, with: keys)
        undo.record { toMany.orderBase = old }
    }

    /// Fits the members that another context has added into an unsaved reordering. Having no rank, they would come
    /// before every member that has one.
    private func placeNewcomers(in toMany: ToMany) {
        guard let base = toMany.orderBase, let stored = toMany.stored?.keys, stored != base else { return }
        let newcomers = Set(stored).subtracting(base)
        guard !newcomers.isEmpty else { return }
        setOrder(toMany.keys.placing(newcomers.filter { toMany.edits[$0] == nil }, asIn: stored), in: toMany)
        // A rival order must still differ from the base when the save looks.
        setOrderBase(stored.agreesInOrder(with: base) ? stored : base + stored.filter(newcomers.contains), of: toMany)
    }

    // MARK: Events

    /// A member was deleted but stays linked, as a `deny` rule leaves it for the save to judge.
    func didDeleteLinkedMember(of owner: Int64, via link: Link) {
        func invalidate() { existing(owner, link).map(membersWillChange) }
        invalidate()
        undo.record(invalidate)
    }

    /// Any collection may have been built without these objects, which were deleted but still linked.
    func didRestore(_ objects: [ManagedObject]) {
        let restored = Set(objects.map(\.key))
        for toMany in entries.values {
            if let onChange, toMany.keys.contains(where: restored.contains) { onChange(toMany) }
            toMany.invalidateView()
        }
    }

    func didSave() {
        clearEdits { toMany in
            // What was read before is still right once the edits are applied to it, and so is the view.
            if toMany.link.isTransient || (toMany.view != nil && isCurrent(toMany)) {
                toMany.stored = (toMany.keys, session.epoch)
            } else {
                // An observed context compares the next members that it reads with these.
                toMany.stored = onChange == nil ? nil : toMany.stored.map { (toMany.keys, $0.epoch) }
                toMany.invalidateView()
            }
        }
    }

    func rollback() { clearEdits { $0.edits.isEmpty ? $0.invalidateView() : membersWillChange($0) } }

    /// Forgets the to-manys of an object that is gone for good.
    func removeAll(of object: ManagedObject) {
        for link in object.layout.links where link.toOneSlot == nil {
            if onChange != nil || link.isTransient, let toMany = existing(object.key, link), !toMany.keys.isEmpty {
                onChange?(toMany)
                // No save tells the other side of a transient link.
                for key in toMany.keys where link.isTransient { didDeleteLinkedMember(of: key, via: link.inverse) }
            }
            entries.removeValue(forKey: ToMany.Key(owner: object.key, link: link.id))
        }
    }

    /// Lets go of every object, and of all that can be read again, except for the owners that the closures name.
    func releaseUnedited(
        keepingViews: (Int64) -> Bool = { _ in false }, keepingKeys: (Int64) -> Bool = { _ in false }
    ) {
        _ = entries.values.compactMap { keepingViews($0.owner) ? nil : $0.view.take() }
        _ = exchange(
            &entries, with: entries.filter { $1.isListed || $1.link.isTransient || keepingKeys($0.owner) })
    }

    /// Lets go of every object, and keeps none from now on.
    func detach() {
        isAttached = false
        releaseUnedited()
    }

    // MARK: Entries

    private func existing(_ owner: Int64, _ link: Link) -> ToMany? { entries[ToMany.Key(owner: owner, link: link.id)] }

    private func entry(_ owner: Int64, _ link: Link) -> ToMany {
        if let toMany = existing(owner, link) { return toMany }
        let toMany = ToMany(owner: owner, link: link)
        entries[ToMany.Key(owner: owner, link: link.id)] = toMany
        return toMany
    }

    private func isCurrent(_ toMany: ToMany) -> Bool {
        toMany.link.isTransient || toMany.stored?.epoch == session.epoch
    }

    private func setStored(_ keys: [Int64], in toMany: ToMany) {
        if let onChange, toMany.stored != nil {
            let (old, new) = (toMany.keys, toMany.edits.applied(to: keys))
            if toMany.link.isOrdered ? old != new : Set(old) != Set(new) { onChange(toMany) }
        }
        toMany.stored = (keys, session.epoch)
        toMany.invalidateView()
    }

    private func membersWillChange(_ toMany: ToMany) {
        onChange?(toMany)
        toMany.invalidateView()
    }

    /// Whether an object was a member when it was saved. Only a to-one inverse tells; otherwise this is nil.
    private func wasMember(_ member: ManagedObject, of toMany: ToMany) -> Bool? {
        toMany.link.inverse.toOneSlot.map { member.savedValue(at: $0) == .integer(toMany.owner) }
    }

    /// Leaves room for members that are moved between two others.
    private func nextRank() -> Int64 {
        lastRank += 1 << 24
        return lastRank
    }

    /// The one place where an edit is written. The caller keeps the view right.
    private func record(_ edit: MemberEdit?, for member: Int64, in toMany: ToMany) {
        if let onChange, toMany.edits[member] != edit { onChange(toMany) }
        let old = exchange(&toMany.edits[member], with: edit)
        guard isAttached else { return }
        if undo.isRecording {
            undo.record {
                self.record(old, for: member, in: toMany)
                toMany.invalidateView()
            }
        }
        if !toMany.isListed {
            toMany.isListed = true
            edited.append(toMany)
        }
        pending.note(member, in: toMany)
    }

    private func clearEdits(after settle: (ToMany) -> Void) {
        // The objects go only afterwards, since a `deinit` may come back here.
        let views = edited.compactMap(\.view)
        defer { withExtendedLifetime(views) {} }
        for toMany in exchange(&edited, with: []) {
            settle(toMany)
            toMany.edits = [:]
            toMany.isListed = false
            toMany.orderBase = nil
            if toMany.view == nil, onChange == nil, !toMany.link.isTransient {
                entries.removeValue(forKey: ToMany.Key(owner: toMany.owner, link: toMany.link.id))
            }
        }
    }
}
