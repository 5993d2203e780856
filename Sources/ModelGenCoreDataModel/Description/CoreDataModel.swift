import ModelGenSchema

/// A model as Core Data is to be given it, in plain values that need no Apple framework.
///
/// Every decision about a model on Core Data is made in `init(_:)`, where any platform can test it. `ModelGenCoreData`
/// only copies the fields into the framework's classes, the version hashes are computed from the same fields, and the
/// generator reports `refusals`. Nothing here makes Core Data raise an exception: what would is left out, and refused.
package struct CoreDataModel: Sendable {
    /// In the model's order.
    package var entities: [Entity] = []
    package var versionIdentifiers: Set<String> = []
    package var configurations: [ConfigurationDescription] = []
    package var fetchRequests: [FetchRequest] = []
    /// An error for each thing that Core Data cannot take.
    package var refusals: [Diagnostic] = []

    package struct Entity: Sendable {
        package var name: String
        package var parent: String?
        package var isAbstract: Bool = false
        /// As the model spells it.
        package var className: String?
        package var renamingIdentifier: String?
        package var versionHashModifier: String?
        package var userInfo: [String: String] = [:]
        /// Its own, without those that it inherits.
        package var properties: [Property] = []
        package var uniquenessConstraints: [[String]] = []
        package var indexes: [Index] = []
    }

    /// What every kind of property has, and the rest by kind.
    package struct Property: Sendable {
        package var name: String
        package var kind: Kind
        package var isOptional: Bool
        package var isTransient: Bool = false
        package var isIndexedBySpotlight: Bool = false
        package var renamingIdentifier: String?
        package var versionHashModifier: String?
        package var userInfo: [String: String] = [:]
    }

    package enum Kind: Sendable {
        case attribute(Attribute)
        case derived(Attribute, DerivationFormat)
        case composite(Attribute, members: [Property])
        case relationship(Relationship)
        case fetched(FetchRequest)
    }

    /// A field that is nil or empty must not be assigned: for some kinds, the assignment itself raises.
    package struct Attribute: Sendable {
        /// The raw value of its `NSAttributeType`. Nil for a composite, whose class sets it.
        package var typeCode: UInt?
        package var defaultValue: StoredValue?
        package var valueTransformerName: String?
        package var valueClassName: String?
        package var allowsExternalStorage: Bool = false
        package var preservesValueAfterDeletion: Bool = false
        package var allowsCloudEncryption: Bool = false
        package var validationRules: [ValidationRule] = []
        /// A derivation that Core Data is not given. It is hashed all the same, so that a lock notices a change to it.
        package var refusedDerivation: DerivationFormat?
    }

    package struct Relationship: Sendable {
        package var destination: String
        /// A relationship of the destination, own or inherited, whether or not that one names this one back.
        package var inverse: String?
        package var minCount: Int
        /// 1 makes a to-one, and 0 sets no limit.
        package var maxCount: Int
        package var isOrdered: Bool
        /// The raw value of its `NSDeleteRule`.
        package var deleteRuleCode: UInt
    }

    package struct Index: Sendable {
        package var name: String
        package var elements: [(property: String, isAscending: Bool)]
        package var isRTree: Bool
        package var partialPredicate: String?
    }

    package struct FetchRequest: Sendable {
        package var name: String
        package var entity: String
        /// Text that Foundation can parse. Nil matches every object.
        package var predicate: String?
        /// 0 sets no limit.
        package var limit: Int
        package var batchSize: Int
        /// The raw value of its `NSFetchRequestResultType`.
        package var resultTypeCode: UInt
    }

    package init(_ model: ResolvedModel) {
        var translator = ModelTranslator(model: model)
        entities = model.entities.map { translator.entity($0) }
        // Xcode's compiler gives a model without an identifier the empty one.
        versionIdentifiers = [model.description.xcodeSettings["userDefinedModelVersionIdentifier"] ?? ""]
        configurations = model.description.configurations
        fetchRequests = model.description.fetchRequests.compactMap { translator.request($0, source: nil) }
        refusals = translator.refusals.sortedByPosition
    }

    /// The class of an entity's objects: its generated one, else the one that the model names, else its parent's.
    /// Nil stands for `NSManagedObject`.
    package func managedClass(
        of entity: Entity, generated: [String: AnyClass], classNamed: (String) -> AnyClass?
    ) -> AnyClass? {
        if let own = generated[entity.name] ?? entity.className.flatMap(classNamed) { return own }
        guard let parent = entities.first(where: { $0.name == entity.parent }) else { return nil }
        return managedClass(of: parent, generated: generated, classNamed: classNamed)
    }
}

extension AttributeType {
    /// The raw value of its `NSAttributeType`, as compiled models and stores record it.
    package var coreDataCode: UInt {
        switch self {
        case .undefined: 0
        case .int16: 100
        case .int32: 200
        case .int64: 300
        case .decimal: 400
        case .double: 500
        case .float: 600
        case .string: 700
        case .bool: 800
        case .date: 900
        case .binary: 1000
        case .uuid: 1100
        case .url: 1200
        case .transformable: 1800
        case .composite: 2100
        }
    }
}

extension DeleteRule {
    /// The raw value of its `NSDeleteRule`.
    package var coreDataCode: UInt {
        switch self {
        case .noAction: 0
        case .nullify: 1
        case .cascade: 2
        case .deny: 3
        }
    }
}
