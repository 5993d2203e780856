import ModelGenCoreDataModel
import ModelGenPredicates
import ModelGenSchema

/// What in a checked model would make Core Data raise an exception, which Swift cannot catch.
///
/// It is judged by the types with which `ModelGenCoreData` builds a model and renders a request, so the two agree.
enum CoreDataRefusals {
    static func diagnostics(for model: ResolvedModel, isPlain: Bool) -> [Diagnostic] {
        var requests = model.description.fetchRequests.compactMap {
            refusal(of: $0, named: $0.name, at: $0.origin, source: nil, in: model)
        }
        for entity in model.entities {
            requests += entity.description.fetchedProperties.compactMap {
                refusal(
                    of: $0.request, named: "\(entity.name).\($0.name)", at: $0.traits.origin, source: entity, in: model)
            }
        }
        // Plain output has no helpers, and an app need never run the requests that its model holds.
        if isPlain { requests = requests.map { .warning($0.message, at: $0.position) } }
        return CoreDataModel(model).refusals + model.entities.flatMap(barredKeys) + requests
    }

    /// Core Data knows a property by the model's name for it, so another name in Swift does not help.
    private static func barredKeys(of entity: ResolvedEntity) -> [Diagnostic] {
        let own = entity.properties.filter { $0.owner === entity }.map { (name: $0.name, traits: $0.traits) }
        let fetched = entity.description.fetchedProperties.map { (name: $0.name, traits: $0.traits) }
        return (own + fetched).filter { ObjectiveCNames.barredKeys.contains($0.name) }.map { name, traits in
            let message =
                "\(entity.name).\(name): Core Data allows no property called '\(name)', whatever its swiftName; "
                + "rename it in the model, and set jsonKey if JSON has the old name"
            // Apple bars them all, but an app that ships with one of the others must still be able to generate.
            let position = traits.origin.position
            return name == "description" ? .error(message, at: position) : .warning(message, at: position)
        }
    }

    private static func refusal(
        of request: FetchRequestDescription, named name: String, at origin: Origin, source: ResolvedEntity?,
        in model: ResolvedModel
    ) -> Diagnostic? {
        // A predicate that no back end could run is reported as its helper is planned.
        guard let format = request.predicate, let entity = model.entity(named: request.entity),
            let parsed = try? ParsedPredicate(format: format, entity: entity, fetchSource: source)
        else { return nil }
        do {
            try StoreLimits.check(parsed.condition)
            return nil
        } catch {
            return .error("\(name): \(error)", at: origin.position)
        }
    }
}
