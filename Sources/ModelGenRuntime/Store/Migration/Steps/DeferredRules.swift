/// What the saves of a step let pass, for the migration to judge after its last hop.
final class DeferredRules {
    private let model: ResolvedModel
    /// For each required property that was saved without a value, the least key of such an object.
    private(set) var firstKeys: [String: Int64] = [:]

    init(model: ResolvedModel) {
        self.model = model
    }

    /// The failures that fail the save all the same. A to-many's count does not, since it may grow batch by batch.
    func remaining(of failures: [ValidationError.Failure]) -> [ValidationError.Failure] {
        failures.filter { failure in
            guard failure.rule == .required || failure.rule == .count, let name = failure.property,
                let property = model.entity(named: failure.entity)?.property(named: name)
            else { return true }
            if property.hasColumn {
                let subject = property.qualifiedName
                firstKeys[subject] = min(firstKeys[subject] ?? .max, failure.objectID.key)
            }
            return false
        }
    }
}
