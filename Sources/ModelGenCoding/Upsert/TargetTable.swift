/// The targets of one entity and its descendants, by identity.
///
/// The dictionary holds only numbers. With the identities as its keys, every probe and resize would follow pointers
/// into them, which in a large import costs more than the SQL does.
final class TargetTable {
    let plan: EntityPlan
    /// The identities that the context has not yet been asked for.
    var unsought: [[Constant]] = []
    private var targets: [Target] = []
    /// By the identity's hash, or by the next number that was free.
    private var indices: [Int: Int] = [:]

    init(plan: EntityPlan) {
        self.plan = plan
    }

    /// The target with this identity, which is added with `plan` if there is none.
    func target(for key: [Constant], plan: EntityPlan) -> (target: Target, isNew: Bool) {
        var hash = key.hashValue
        while let index = indices[hash] {
            if case .known(key) = targets[index].identity { return (targets[index], false) }
            hash &+= 1
        }
        let target = Target(plan: plan, identity: .known(key))
        indices[hash] = targets.count
        targets.append(target)
        return (target, true)
    }
}
