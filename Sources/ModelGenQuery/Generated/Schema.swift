/// For generated code: a model, and the Swift types that stand for its entities, transformables and composites.
///
/// Each generated schema makes one, which both back ends use to get from a class to its entity and back. It never
/// changes, so threads share it.
public final class _Schema: Sendable {
    /// A failure waits here until the model is used, since a `static let` cannot throw.
    package let model: Result<ResolvedModel, ModelError>
    /// By entity name.
    package let classes: [String: AnyClass]
    /// By `ResolvedProperty.qualifiedName`.
    package let transformables: [String: any (Codable & SendableMetatype).Type]
    /// How each entity is imported and exported.
    package let codingPlans: EntityCache = EntityCache()
    private let entitiesByClass: [ObjectIdentifier: ResolvedEntity]

    /// Reads a model in the JSON format.
    @_spi(Generated) public convenience init(
        modelJSON json: String, classes: [String: AnyClass] = [:],
        transformables: [String: any (Codable & SendableMetatype).Type] = [:]
    ) {
        let (model, diagnostics): (ModelDescription?, [Diagnostic]) = ModelJSON.read(Array(json.utf8), file: nil)
        self.init(model.map(Result.success) ?? .failure(ModelError(diagnostics)), classes, transformables)
    }

    package convenience init(
        _ description: ModelDescription, classes: [String: AnyClass] = [:],
        transformables: [String: any (Codable & SendableMetatype).Type] = [:]
    ) {
        self.init(.success(description), classes, transformables)
    }

    private init(
        _ description: Result<ModelDescription, ModelError>, _ classes: [String: AnyClass],
        _ transformables: [String: any (Codable & SendableMetatype).Type]
    ) {
        self.model = description.flatMap { (description: ModelDescription) in
            Result { () throws(ModelError) -> ResolvedModel in try ResolvedModel(description) }
        }
        self.classes = classes
        self.transformables = transformables
        var entitiesByClass: [ObjectIdentifier: ResolvedEntity] = [:]
        // Backward, so that the first of several entities that share a class keeps it.
        for entity in ((try? model.get().entities) ?? []).reversed() {
            if let type = classes[entity.name] { entitiesByClass[ObjectIdentifier(type)] = entity }
        }
        self.entitiesByClass = entitiesByClass
    }

    /// The entity of the class, or of its nearest superclass that has one.
    package func entity(for type: AnyClass) -> ResolvedEntity? {
        var next: AnyClass? = type
        while let current = next {
            if let entity = entitiesByClass[ObjectIdentifier(current)] { return entity }
            next = _getSuperclass(current)
        }
        return nil
    }
}
