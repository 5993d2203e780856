/// The targets of one entity and its descendants, by identity.
///
/// The identities lie end to end in one array, and the dictionary holds only numbers. With an array for each identity
/// as its keys, every probe and resize would follow pointers, which in a large import costs more than the SQL does.
final class TargetTable {
    let plan: CodingPlan
    /// The identities that the context has not yet been asked for, end to end.
    var unsought: [Constant] = []
    private var targets: [Target] = []
    private var identities: [Constant] = []
    /// By the identity's hash, or by the next number that was free.
    private var positions: [Int: Int] = [:]

    init(plan: CodingPlan) {
        self.plan = plan
    }

    func identity(at position: Int) -> ArraySlice<Constant> {
        identities[position * plan.identity.count..<(position + 1) * plan.identity.count]
    }

    /// The target with this identity, which is added with `plan` if there is none.
    func target(for key: [Constant], plan: CodingPlan) -> (target: Target, isNew: Bool) {
        var hash = key.hashValue
        while let position = positions[hash] {
            if identity(at: position).elementsEqual(key) { return (targets[position], false) }
            hash &+= 1
        }
        let position = targets.count
        let target = Target(plan: plan, identity: .known(position: position))
        positions[hash] = position
        targets.append(target)
        identities += key
        return (target, true)
    }
}
