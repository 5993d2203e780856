import ModelGenChanges

/// All that is worked out once for a model, however many containers use it: its tables, its rules and its classes.
///
/// Making it finds the errors of the model, so nothing that uses it has to. Nothing changes after `init`, which is why
/// threads can share it.
package final class PreparedModel: @unchecked Sendable {
    let schema: _Schema
    let layout: StoreLayout
    package let history: ModelHistory
    /// The model as the JSON that a store records, by which an opening tells whether to migrate.
    let recordedForm: String
    /// The names of the transformables' `Codable` types, by qualified name, as a store records them.
    let swiftTypes: [String: String]
    let derivations: [DerivedColumn]
    /// Each entity's rules, at its `ResolvedEntity.index`.
    let rules: [EntityRules]
    /// Each entity's class, at its `ResolvedEntity.index`. One with no class of its own has its nearest ancestor's.
    let classes: [ManagedObject.Type]
    /// Whether any of the classes adopts `PreparesForDeletion`.
    let hasDeletionHooks: Bool
    private let entitiesByClass: [ObjectIdentifier: EntityLayout]

    init(_ schema: _Schema, versions: [ModelVersion] = []) throws {
        let model = try schema.model.get()
        let layout = StoreLayout(model, schema: schema)
        self.schema = schema
        self.layout = layout
        history = try ModelHistory(versions)
        recordedForm = ModelJSON.write(StoredModel(model.description).description)
        let transformables = model.entities.flatMap(\.ownAttributes).filter {
            $0.type == .transformable && $0.hasColumn
        }
        let names = Set(transformables.map(\.qualifiedName))
        swiftTypes = schema.transformables.filter { names.contains($0.key) }.mapValues { String(describing: $0) }
        derivations = try model.entities.flatMap(\.ownAttributes).filter(\.isDerived).compactMap {
            try DerivedColumn($0, layout: layout)
        }
        rules = try model.entities.map { try EntityRules($0, in: model) }
        classes = model.entities.map { entity in
            entity.lineage.compactMap { schema.classes[$0.name] as? ManagedObject.Type }.last ?? ManagedObject.self
        }
        hasDeletionHooks = classes.contains { $0 is any PreparesForDeletion.Type }
        entitiesByClass = Dictionary(
            layout.entities.compactMap { entity in schema.classes[entity.name].map { (ObjectIdentifier($0), entity) } }
        ) { first, _ in first }
    }

    func entity(for type: ManagedObject.Type) throws(ModelError) -> EntityLayout {
        if let entity = entitiesByClass[ObjectIdentifier(type)] ?? schema.entity(for: type).map({ layout[$0] }) {
            return entity
        }
        throw ModelError("\(type) is not the class of an entity in the model \(layout.model.description.name)")
    }
}
