/// One difference between two models that matters to a store.
package struct ModelChange: Sendable, Hashable {
    package enum Risk: Sendable, Hashable {
        case safe, losesData, cannotBeInferred
    }

    /// `Commit` or `Commit.url`: the name by which a version answers it.
    package let subject: String
    /// What happened to the subject, to follow its name and a colon.
    package let message: String
    package let risk: Risk
    /// Whether only certain objects stand in its way, such as those without a value. A store that has none migrates.
    package let dependsOnData: Bool

    /// Whether a store is refused for it whatever it holds, unless a version answers it.
    package var isLoss: Bool { risk != .safe && !dependsOnData }

    /// Every change from one model to the other.
    package static func between(
        _ old: ResolvedModel, _ new: ResolvedModel, swiftTypes: ModelMapping.SwiftTypes = ([:], [:])
    ) -> [ModelChange] {
        let mapping = ModelMapping(from: old, to: new, swiftTypes: swiftTypes)
        return mapping.changes + mapping.uniqueKeysAtRisk.map { ModelChange(risking: $1, of: $0) }
    }
}
