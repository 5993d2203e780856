/// The object that one or more drafts stand for, which may not exist yet.
///
/// Drafts with the same identity share one target, which is how a payload that repeats an identity makes one object.
/// `IdentityMap` gives it its object: at the look-up if there is one, or else when a draft is first applied.
final class Target {
    enum Part {
        case value(StoredValue)
        case object(Target)
    }

    enum Identity {
        case none
        /// Its values are at this position of its `TargetTable`.
        case known(position: Int)
        /// It holds a to-one, so it is known only once that object is.
        case waiting([Part])
        /// It was waiting, and has turned out to be this one's.
        case same(Target)
    }

    /// The most specific entity that any of its drafts names.
    var plan: CodingPlan
    var identity: Identity
    var object: (any GraphObject)?

    init(plan: CodingPlan, identity: Identity = .none, object: (any GraphObject)? = nil) {
        self.plan = plan
        self.identity = identity
        self.object = object
    }

    /// The object, if it has been found or made.
    var existing: (any GraphObject)? {
        if case .same(let other) = identity { other.object } else { object }
    }
}
