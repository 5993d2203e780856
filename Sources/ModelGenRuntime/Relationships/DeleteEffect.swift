/// What deleting an object does to the objects that one of its links leads to.
///
/// This is the one statement of what the model's delete rules mean. `ObjectDeleter` carries it out on the objects of a
/// context, and `StoreDeletion` on the rows of a store. Neither reads a `DeleteRule` itself.
enum DeleteEffect {
    /// They are deleted too, and their own links take effect in turn.
    case cascade
    /// They stay, and lose their link to it.
    case unlink
    /// They stay unchanged, so their to-one keeps the key of a row that is gone. It reads as nil.
    case leaveDangling
    /// The delete is refused, unless they are all deleted with it.
    case deny
}

extension Link {
    /// What deleting one of its owners does to that owner's members.
    var deleteEffect: DeleteEffect {
        switch deleteRule {
        case .cascade: .cascade
        case .deny: .deny
        // Only a stored to-one is left to dangle. A to-many that kept the key would count a member that is gone.
        case .noAction where inverse.toOneSlot != nil && !isTransient: .leaveDangling
        case .noAction, .nullify: .unlink
        }
    }
}
