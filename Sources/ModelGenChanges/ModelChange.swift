/// One difference between two models that matters to a store.
package struct ModelChange: Sendable, Hashable {
    package enum Risk: Sendable, Hashable {
        case safe, losesData, cannotBeInferred
    }

    /// `Commit` or `Commit.url`: the name by which a caller accepts or converts it.
    package let subject: String
    /// What happened to the subject, to follow its name and a colon.
    package let message: String
    package let risk: Risk
    /// Whether only certain objects stand in its way, such as those without a value. A store that has none migrates.
    package let dependsOnData: Bool
    /// Whether a closure that gives the attribute's new values would settle it.
    package let isConvertible: Bool
    /// The type that the attribute had; nil for one that is new, and for any other subject.
    package let oldType: AttributeType?

    /// Every change from one model to the other.
    package static func between(
        _ old: ResolvedModel, _ new: ResolvedModel, swiftTypes: ModelMapping.SwiftTypes = ([:], [:])
    ) -> [ModelChange] {
        ModelMapping(from: old, to: new, swiftTypes: swiftTypes).changes
    }
}
