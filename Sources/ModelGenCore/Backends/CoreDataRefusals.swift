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
        return CoreDataModel(model).refusals + requests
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
