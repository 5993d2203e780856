@objc open class NSManagedObjectModel: NSObject {
    public override init() { fatalError() }
    public convenience init?(contentsOf url: URL) { fatalError() }
    open var entities: [NSEntityDescription]
    open var versionIdentifiers: Set<AnyHashable>
    open var entitiesByName: [String: NSEntityDescription] { fatalError() }
    open var entityVersionHashesByName: [String: Data] { fatalError() }
    open func setEntities(_ entities: [NSEntityDescription], forConfigurationName configuration: String) {}
    open func fetchRequestTemplate(forName name: String) -> NSFetchRequest<any NSFetchRequestResult>? { fatalError() }
    open func setFetchRequestTemplate(
        _ fetchRequestTemplate: NSFetchRequest<any NSFetchRequestResult>?, forName name: String
    ) {}
}

@objc open class NSEntityDescription: NSObject {
    open class func insertNewObject(forEntityName entityName: String, into context: NSManagedObjectContext)
        -> NSManagedObject
    { fatalError() }
    open var managedObjectModel: NSManagedObjectModel { fatalError() }
    open var name: String?
    open var managedObjectClassName: String!
    open var isAbstract: Bool = false
    open var subentities: [NSEntityDescription] = []
    open var superentity: NSEntityDescription? { fatalError() }
    open var properties: [NSPropertyDescription] = []
    open var attributesByName: [String: NSAttributeDescription] { fatalError() }
    open var relationshipsByName: [String: NSRelationshipDescription] { fatalError() }
    open var propertiesByName: [String: NSPropertyDescription] { fatalError() }
    open var userInfo: [AnyHashable: Any]?
    open var versionHashModifier: String?
    open var renamingIdentifier: String?
    open var indexes: [NSFetchIndexDescription] = []
    open var uniquenessConstraints: [[Any]] = []
}

@objc open class NSPropertyDescription: NSObject {
    open var name: String = ""
    open var isOptional: Bool = true
    open var isTransient: Bool = false
    open var isIndexedBySpotlight: Bool = false
    open var userInfo: [AnyHashable: Any]?
    open var versionHashModifier: String?
    open var renamingIdentifier: String?
    open func setValidationPredicates(
        _ validationPredicates: [NSPredicate]?, withValidationWarnings validationWarnings: [String]?
    ) {}
}

// swift-format-ignore: AlwaysUseLowerCamelCase
public enum NSAttributeType: UInt {
    case undefinedAttributeType, integer16AttributeType, integer32AttributeType, integer64AttributeType
    case decimalAttributeType, doubleAttributeType, floatAttributeType, stringAttributeType, booleanAttributeType
    case dateAttributeType, binaryDataAttributeType, UUIDAttributeType, URIAttributeType, transformableAttributeType
}

@objc open class NSAttributeDescription: NSPropertyDescription {
    open var attributeType: NSAttributeType = .undefinedAttributeType
    open var attributeValueClassName: String?
    open var defaultValue: Any?
    open var valueTransformerName: String?
    open var allowsExternalBinaryDataStorage: Bool = false
    open var preservesValueInHistoryOnDeletion: Bool = false
    open var allowsCloudEncryption: Bool = false
}

@objc open class NSDerivedAttributeDescription: NSAttributeDescription {
    open var derivationExpression: NSExpression?
}

@objc open class NSCompositeAttributeDescription: NSAttributeDescription {
    open var elements: [NSAttributeDescription] = []
}

public enum NSDeleteRule: UInt {
    case noActionDeleteRule, nullifyDeleteRule, cascadeDeleteRule, denyDeleteRule
}

@objc open class NSRelationshipDescription: NSPropertyDescription {
    open var destinationEntity: NSEntityDescription?
    open var inverseRelationship: NSRelationshipDescription?
    open var minCount: Int = 0
    open var maxCount: Int = 0
    open var deleteRule: NSDeleteRule = .nullifyDeleteRule
    open var isToMany: Bool { fatalError() }
    open var isOrdered: Bool = false
}

@objc open class NSFetchedPropertyDescription: NSPropertyDescription {
    open var fetchRequest: NSFetchRequest<any NSFetchRequestResult>?
}

public enum NSFetchIndexElementType: UInt {
    case binary, rTree
}

@objc open class NSFetchIndexElementDescription: NSObject {
    public init(property: NSPropertyDescription, collationType: NSFetchIndexElementType) { fatalError() }
    open var isAscending: Bool
}

@objc open class NSFetchIndexDescription: NSObject {
    public init(name: String, elements: [NSFetchIndexElementDescription]?) { fatalError() }
    open var partialIndexPredicate: NSPredicate?
}
