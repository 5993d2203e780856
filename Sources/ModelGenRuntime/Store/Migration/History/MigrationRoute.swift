import ModelGenChanges

/// One move of a migration, from the model that the store has by then to the next.
package struct MigrationHop {
    /// A step, with the two models that its rows follow. The store's own may differ from them.
    package struct Step {
        package let code: ModelVersion.Step
        package let replaced: [String]
        let old: ResolvedModel
        let new: ResolvedModel
    }

    /// The number of the version that it leads to; nil for the app's own model.
    package let version: Int?
    let plan: MigrationPlan
    let model: PreparedModel
    /// The subjects of the changes that lose their values on purpose.
    package var dropped: Set<String> = []
    /// Those, and the subjects that the step replaces.
    package var accepted: Set<String> = []
    package var step: Step?

    package var mapping: ModelMapping { plan.mapping }
}

/// The hops that take a store through each version that it has not had, and then to the app's model.
///
/// It is worked out from the models alone, so a store that would lose something is refused before anything is written.
/// A store of a development build or a hotfix can have more than the next version does. That travels along with it, for
/// a later version to adopt or to drop, and is a loss only if the app's model lacks it too.
struct MigrationRoute {
    /// None if the store fits the app's model already.
    private(set) var hops: [MigrationHop] = []

    private let metadata: StoreMetadata
    private let versions: [ModelVersion]
    private let models: [StoredModel]
    /// How the store is laid out after `hops`.
    private var layout: StoreLayout
    /// The entities and properties of `layout` that the store had from the start.
    private var original: Set<String>
    /// What the store records of the transformables of `layout`, less those that a version has answered for.
    private var swiftTypes: [String: String]

    init(from metadata: StoreMetadata, to current: PreparedModel, path: String) throws {
        let own = try metadata.resolvedModel(path: path)
        self.metadata = metadata
        versions = current.history.versions
        models = try current.history.models()
        layout = StoreLayout(own)
        original = Set(own.entities.flatMap { [$0.name] + $0.properties.map(\.qualifiedName) })
        swiftTypes = metadata.swiftTypes

        let stored = StoredModel(own.description, swiftTypes: swiftTypes)
        let place = try Placement(of: metadata, model: stored, in: current.history, models: models)
        for index in place.overdueSteps {
            var hop = hop(to: try PreparedModel(_Schema(own.description)), version: index + 1)
            hop.step = try step(ofVersionAt: index)
            append(hop)
        }
        for index in place.next..<versions.count { append(try hop(toVersionAt: index)) }
        let last = hop(
            to: current, swiftTypes: (swiftTypes, current.swiftTypes),
            isGoingBack: hops.isEmpty && metadata.hasHad(model: current.recordedForm))
        try refuse(last.mapping.changes.filter(\.isLoss))
        append(last)
    }

    private func hop(
        to model: PreparedModel, version: Int? = nil, swiftTypes: ModelMapping.SwiftTypes = ([:], [:]),
        isGoingBack: Bool = false
    ) -> MigrationHop {
        let mapping = ModelMapping(
            from: layout.model, to: model.layout.model, swiftTypes: swiftTypes, isGoingBack: isGoingBack)
        let plan = MigrationPlan(from: layout, to: model.layout, mapping: mapping)
        return MigrationHop(version: version, plan: plan, model: model)
    }

    private func hop(toVersionAt index: Int) throws -> MigrationHop {
        var target = models[index].description
        if index > 0 { target.keepMembers(of: layout.model.description, changedSince: models[index - 1].description) }
        let direct = try hop(to: PreparedModel(_Schema(target)), answeredAt: index)
        let losses = unansweredLosses(of: direct)
        let previous = try index > 0 ? ResolvedModel(models[index - 1].description) : nil
        let kept = Set(losses.map(\.subject) + (previous.map(direct.mapping.subjects(loosenedSince:)) ?? []))
        guard !kept.isEmpty else { return direct }
        guard let widened = try? PreparedModel(_Schema(direct.mapping.newModel(keeping: kept))) else {
            try refuse(losses)
            return direct
        }
        let hop = try hop(to: widened, answeredAt: index)
        try refuse(unansweredLosses(of: hop))
        return hop
    }

    /// The hop to a model, with the answers of the version at `index`.
    private func hop(to model: PreparedModel, answeredAt index: Int) throws -> MigrationHop {
        let version = versions[index]
        let step = try step(ofVersionAt: index)
        var hop = hop(to: model, version: index + 1)
        let retyped = newSwiftTypes(at: index, answeredBy: version.dropped + (step?.replaced ?? []), in: hop.mapping)
        if !retyped.isEmpty {
            hop = self.hop(to: model, version: index + 1, swiftTypes: (models[max(index - 1, 0)].swiftTypes, retyped))
        }
        // A step that the store has had saves nothing now, so only what an earlier hop has added may go without it.
        let replaced = version.replaced.filter { name in
            guard step == nil, let part = hop.mapping.oldPart(named: name) else { return true }
            return !original.contains(part.property?.qualifiedName ?? part.entity.name)
        }
        hop.step = step
        hop.dropped = hop.mapping.subjects(answeredBy: version.dropped)
        hop.accepted = hop.dropped.union(hop.mapping.subjects(answeredBy: replaced))
        return hop
    }

    /// The types of the version's transformables that it answers for, less those that a hotfix has given the store already.
    /// A type that changes without an answer is left for the last hop, which knows the store's own.
    private func newSwiftTypes(at index: Int, answeredBy names: [String], in mapping: ModelMapping) -> [String: String]
    {
        let answered = mapping.subjects(answeredBy: names)
        let types = models[index].swiftTypes.filter { answered.contains($0.key) }
        let successors = types.isEmpty ? [:] : mapping.successors
        return types.filter { name, type in
            !swiftTypes.contains { $0.value == type && successors[$0.key]?.contains(name) == true }
        }
    }

    /// Nil where the version has none, or the store has had it.
    private func step(ofVersionAt index: Int) throws -> MigrationHop.Step? {
        guard let code = versions[index].step, !metadata.hasHad(step: code.name) else { return nil }
        return MigrationHop.Step(
            code: code, replaced: versions[index].replaced,
            old: try ResolvedModel(models[max(index - 1, 0)].description),
            new: try ResolvedModel(models[index].description))
    }

    private func unansweredLosses(of hop: MigrationHop) -> [ModelChange] {
        hop.mapping.changes.filter { $0.isLoss && !hop.accepted.contains($0.subject) }
    }

    private mutating func append(_ hop: MigrationHop) {
        guard hop.step != nil || !hop.plan.isEmpty else { return }
        hops.append(hop)
        layout = hop.plan.new
        let successors = hop.mapping.successors
        original = Set(original.flatMap { successors[$0] ?? [] })
        let types = swiftTypes.flatMap { name, type in
            successors[name, default: []].subtracting(hop.accepted).map { ($0, type) }
        }
        swiftTypes = Dictionary(types) { first, _ in first }
    }

    private func refuse(_ losses: [ModelChange]) throws {
        guard !losses.isEmpty else { return }
        let start =
            versions.isEmpty
            ? "The app has no versions. Print the store's model with 'modelgen-import STORE --print-model', and freeze it"
            : "No version of the app answers that. Print the store's model with 'modelgen-import STORE --print-model', "
                + "add to it what the last version has, and freeze it"
        throw MigrationError(
            losses.map { ($0.subject, $0.message) },
            remedy: start + " with 'modelgen lock MODEL --from FILE'. Then 'modelgen lock' says how to answer.")
    }
}
