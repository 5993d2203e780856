/// What one object holds of its link to another, before and after a change, so that the change can be taken back
/// exactly: a member then has its old place in an order, and its owner no edit.
struct LinkEnd {
    private enum State: Equatable {
        case toOne(StoredValue, saved: StoredValue)
        case toMany(MemberEdit?)
    }

    private let object: ManagedObject
    private let link: Link
    private let other: Int64
    private let before: State
    private var after: State

    /// Notes the end as it is before the change.
    init(_ object: ManagedObject, via link: Link, to other: Int64) {
        self.object = object
        self.link = link
        self.other = other
        before = Self.state(of: object, via: link, to: other)
        after = before
    }

    /// Notes the end as it is after the change; nil where that left it alone.
    func changed() -> LinkEnd? {
        var end = self
        end.after = Self.state(of: object, via: link, to: other)
        return end.after == before ? nil : end
    }

    /// Whether nothing has changed it since.
    var isUnchanged: Bool { Self.state(of: object, via: link, to: other) == after }

    /// Whether the other object's to-one, if it has one and is loaded, leads back here.
    var inverseLeadsBack: Bool {
        guard let slot = link.inverse.toOneSlot, let partner = object.graph.registry[other] else { return true }
        return partner.values[slot] == .integer(object.key)
    }

    func restore() {
        switch before {
        case .toOne(let value, _):
            if let slot = link.toOneSlot { object.graph.changes.set(value, at: slot, of: object) }
        case .toMany(let edit):
            object.graph.toManys.setEdit(edit, for: other, of: object.key, via: link)
        }
    }

    private static func state(of object: ManagedObject, via link: Link, to other: Int64) -> State {
        guard let slot = link.toOneSlot else {
            return .toMany(object.graph.toManys.edit(for: other, of: object.key, via: link))
        }
        return .toOne(object.values[slot], saved: object.savedValue(at: slot))
    }
}
