// swift-format-ignore: AlwaysUseLowerCamelCase
public let NSManagedObjectReferentialIntegrityError: Int = 133_000
// swift-format-ignore: AlwaysUseLowerCamelCase
public let NSManagedObjectMergeError: Int = 133_020
// swift-format-ignore: AlwaysUseLowerCamelCase
public let NSSQLiteStoreType: String = "SQLite"
// swift-format-ignore: AlwaysUseLowerCamelCase
public let NSInsertedObjectsKey: String = "inserted"
// swift-format-ignore: AlwaysUseLowerCamelCase
public let NSUpdatedObjectsKey: String = "updated"
// swift-format-ignore: AlwaysUseLowerCamelCase
public let NSDeletedObjectsKey: String = "deleted"

@objc public protocol NSFetchRequestResult: AnyObject {}

@objc open class NSManagedObjectID: NSObject, NSFetchRequestResult, @unchecked Sendable {
    open var entity: NSEntityDescription { fatalError() }
    open var isTemporaryID: Bool { fatalError() }
    open func uriRepresentation() -> URL { fatalError() }
}

@objc nonisolated open class NSManagedObject: NSObject, NSFetchRequestResult {
    @objc public init(entity: NSEntityDescription, insertInto context: NSManagedObjectContext?) { fatalError() }
    @objc public convenience init(context moc: NSManagedObjectContext) { fatalError() }
    @objc open class func entity() -> NSEntityDescription { fatalError() }
    open class func fetchRequest() -> NSFetchRequest<any NSFetchRequestResult> { fatalError() }
    @objc open var managedObjectContext: NSManagedObjectContext? { fatalError() }
    @objc open var entity: NSEntityDescription { fatalError() }
    @objc open var objectID: NSManagedObjectID { fatalError() }
    @objc open var isInserted: Bool { fatalError() }
    @objc open var isUpdated: Bool { fatalError() }
    @objc open var isDeleted: Bool { fatalError() }
    @objc open var hasChanges: Bool { fatalError() }
    @objc open var hasPersistentChangedValues: Bool { fatalError() }
    @objc open var isFault: Bool { fatalError() }
    @objc open var faultingState: Int { fatalError() }
    @objc open func awakeFromFetch() {}
    @objc open func awakeFromInsert() {}
    @objc open func prepareForDeletion() {}
    @objc open func willSave() {}
    @objc open func didSave() {}
    // On Linux a method that throws cannot be @objc.
    open func validateForInsert() throws {}
    open func validateForUpdate() throws {}
    @objc open func changedValues() -> [String: Any] { fatalError() }
    @objc open func changedValuesForCurrentEvent() -> [String: Any] { fatalError() }
    @objc open func willAccessValue(forKey key: String?) {}
    @objc open func didAccessValue(forKey key: String?) {}
    @objc open func willChangeValue(forKey key: String) {}
    @objc open func didChangeValue(forKey key: String) {}
    @objc open func primitiveValue(forKey key: String) -> Any? { fatalError() }
    @objc open func setPrimitiveValue(_ value: Any?, forKey key: String) {}
    open func objectIDs(forRelationshipNamed key: String) -> [NSManagedObjectID] { fatalError() }
}

@available(*, unavailable)
extension NSManagedObject: Sendable {}

public enum NSManagedObjectContextConcurrencyType: UInt {
    case privateQueueConcurrencyType = 1
    case mainQueueConcurrencyType
}

public enum NSMergePolicyType: UInt {
    case errorMergePolicyType
    case mergeByPropertyStoreTrumpMergePolicyType
    case mergeByPropertyObjectTrumpMergePolicyType
    case overwriteMergePolicyType
    case rollbackMergePolicyType
}

@objc open class NSMergePolicy: NSObject {
    open var mergeType: NSMergePolicyType { fatalError() }
}

@objc nonisolated open class NSManagedObjectContext: NSObject, @unchecked Sendable {
    public init(concurrencyType ct: NSManagedObjectContextConcurrencyType) { fatalError() }
    public static var didChangeObjectsNotification: Notification.Name { fatalError() }
    open var persistentStoreCoordinator: NSPersistentStoreCoordinator?
    open var parent: NSManagedObjectContext?
    open var mergePolicy: Any
    open var userInfo: NSMutableDictionary { fatalError() }
    open var hasChanges: Bool { fatalError() }
    open var insertedObjects: Set<NSManagedObject> { fatalError() }
    open func registeredObject(for objectID: NSManagedObjectID) -> NSManagedObject? { fatalError() }
    open func object(with objectID: NSManagedObjectID) -> NSManagedObject { fatalError() }
    open func existingObject(with objectID: NSManagedObjectID) throws -> NSManagedObject { fatalError() }
    open func obtainPermanentIDs(for objects: [NSManagedObject]) throws {}
    open func insert(_ object: NSManagedObject) {}
    open func delete(_ object: NSManagedObject) {}
    open func refresh(_ object: NSManagedObject, mergeChanges flag: Bool) {}
    open func processPendingChanges() {}
    open func save() throws {}
    open func rollback() {}
    open func reset() {}
    public func fetch<T: NSFetchRequestResult>(_ request: NSFetchRequest<T>) throws -> [T] { fatalError() }
    public func count<T: NSFetchRequestResult>(for request: NSFetchRequest<T>) throws -> Int { fatalError() }
    public func performAndWait<T>(_ block: @Sendable () throws -> T) rethrows -> T { fatalError() }
}

public struct NSFetchRequestResultType: OptionSet, Sendable {
    public let rawValue: UInt
    public init(rawValue: UInt) { fatalError() }
}

open class NSFetchRequest<ResultType: NSFetchRequestResult>: NSObject {
    public override init() { fatalError() }
    public convenience init(entityName: String) { fatalError() }
    open var entity: NSEntityDescription?
    open var entityName: String? { fatalError() }
    open var predicate: NSPredicate?
    open var sortDescriptors: [NSSortDescriptor]?
    open var fetchLimit: Int
    open var fetchOffset: Int
    open var fetchBatchSize: Int
    open var resultType: NSFetchRequestResultType
    open var returnsObjectsAsFaults: Bool
    open var relationshipKeyPathsForPrefetching: [String]?
}

@objc open class NSPersistentStore: NSObject {}

@objc open class NSPersistentStoreCoordinator: NSObject, @unchecked Sendable {
    public init(managedObjectModel model: NSManagedObjectModel) { fatalError() }
    open var managedObjectModel: NSManagedObjectModel { fatalError() }
    open func managedObjectID(forURIRepresentation url: URL) -> NSManagedObjectID? { fatalError() }
    @discardableResult
    open func addPersistentStore(
        ofType storeType: String, configurationName configuration: String?, at storeURL: URL?,
        options: [AnyHashable: Any]? = nil
    ) throws -> NSPersistentStore { fatalError() }
}

@objc open class NSPersistentStoreDescription: NSObject {}

@objc open class NSPersistentContainer: NSObject, @unchecked Sendable {
    public convenience init(name: String) { fatalError() }
    public init(name: String, managedObjectModel model: NSManagedObjectModel) { fatalError() }
    open var viewContext: NSManagedObjectContext { fatalError() }
    open func newBackgroundContext() -> NSManagedObjectContext { fatalError() }
    open func loadPersistentStores(
        completionHandler block: @escaping (NSPersistentStoreDescription, (any Error)?) -> Void
    ) {}
}
