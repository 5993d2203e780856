import ModelGenSchema

/// Everything that a model's code declares, with its names, types and expressions decided.
///
/// `Planner` makes it, and `Render` turns it into text. It knows nothing of templates or of layout.
package struct ModelPlan {
    let model: ResolvedModel
    let options: GeneratorOptions
    /// The module that each file imports.
    let module: String
    /// Whether that import must name its access level.
    let needsImportLevel: Bool
    let contextType: SwiftType
    /// Nil for plain output, which has no schema.
    let schemaName: TypeName?
    let libraryTypes: LibraryTypes
    /// In the model's order, less those that are excluded.
    package let entities: [EntityPlan]
    let composites: [CompositePlan]
    let transformables: [TransformablePlan]
    /// Oldest first. None on Core Data, and for a model that has not been locked.
    let versions: [VersionPlan]
    /// Whether the model differs from its last version, and so must not be in a release build.
    let hasUnlockedChanges: Bool

    var name: String { model.description.name }

    /// What the names of the model's own files start with.
    var fileStem: String { String(name.map { "/\\:".contains($0) || $0 < " " ? "_" : $0 }) }
}

/// The class of an entity, and the extension that holds its members.
///
/// It lists every property and function that the model calls for, since a template may need them all for a list of its
/// own. Those that the user has written are marked `isDeclaredByUser`, and the built-in templates pass them over.
package struct EntityPlan {
    package let entity: ResolvedEntity
    package let name: TypeName
    /// The class of its parent entity.
    package let parent: TypeName?
    /// The parent's class, the user's base class or the back end's, as it is spelled.
    let superclass: String
    let objcName: String?
    /// What the user declares of it.
    package let userClass: UserClass
    /// Whether the user's class is less visible than the generated code.
    let isLessVisible: Bool
    /// The level of its code, where that is not the model's.
    let access: GeneratorOptions.Access?
    /// False where the user declares the class.
    let needsClass: Bool
    /// False where the class keeps a `fetchRequest()` that it inherits, or that the user declares.
    let needsFetchRequest: Bool
    /// The validation methods by which a Core Data save throws an accessor's failure.
    let validators: [ValidatorPlan]
    /// Whether the class inherits directly from the back end's base class.
    let extendsLibrary: Bool
    /// What the extension adopts.
    let conformances: [SwiftType]
    let attributes: [PropertyPlan]
    let relationships: [PropertyPlan]
    let fetchedProperties: [PropertyPlan]
    /// Whether the class needs its own helpers for primitive values, having no library to take them from.
    let needsPrimitives: Bool
    /// The same of each of the two helpers, unless the user declares it.
    let needsPrimitiveGetter: Bool
    let needsPrimitiveSetter: Bool
    /// Nil where it inherits the one that it needs.
    package let initializer: InitializerPlan?
    let toManys: [ToManyPlan]
    /// Inherited ones too, since a filter's type names the class.
    let fields: [FieldPlan]
    let finders: [FinderPlan]
    let fetchRequests: [FetchRequestPlan]
    /// The properties of its `Snapshot`, inherited ones too. Nil without `--snapshots`.
    let snapshot: [PropertyPlan]?

    package var properties: [PropertyPlan] { attributes + relationships + fetchedProperties }

    /// The superclass without a module or backticks, as a class file would be searched for it.
    var bareSuperclass: String { parent?.bare ?? superclass.split(separator: ".").last.map(String.init) ?? superclass }
}

/// A transformable or composite attribute whose type the schema must know, to code it and to check its accessors.
struct TransformablePlan {
    /// `Entity.attribute`.
    let qualifiedName: String
    let type: SwiftType
}

/// The struct of a composite.
struct CompositePlan {
    let name: TypeName
    let properties: [PropertyPlan]
    let parameters: [ParameterPlan]

    /// Whether it needs `CodingKeys` to keep the model's spelling in JSON.
    var hasRenamedProperties: Bool { properties.contains { $0.name.bare != $0.storedName } }
}
