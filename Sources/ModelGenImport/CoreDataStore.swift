/// A store that Core Data or SwiftData wrote, from which to make one for the runtime. It needs no Apple framework.
///
/// ```swift
/// let report = try CoreDataStore(url: oldFile).copy(to: newFile, model: ShopSchema.model)
/// ```
///
/// The store is only read, together with its `-wal` and its external files, and no file is held open between calls.
public struct CoreDataStore {
    /// The entries that the app put into the store's metadata. They can hold secrets, so they are never printed.
    public let metadata: [String: Any]
    /// Hears how much of the copying is done, from 0 to 1, on the thread that copies. If it throws, the import ends.
    /// The migration that follows reports through its policy.
    public var progress: ((Double) throws -> Void)?
    /// Which of `CoreDataImportReport.Kind.losses` are only reported. Any other makes the import fail.
    public var acceptedLosses: Set<CoreDataImportReport.Kind> = []

    private let url: URL
    private let earlierModels: [ManagedObjectModel]
    private var transformables: Transformables = Transformables()

    /// Checks that the file is a Core Data store, and reads its metadata.
    ///
    /// A store usually caches its model. An old one that does not is read with the model that it is copied to, or with
    /// whichever of `earlierModels` has its version hashes.
    ///
    /// - Throws: `CoreDataImportError`.
    public init(url: URL, earlierModels: [ManagedObjectModel] = []) throws {
        self.url = url
        self.earlierModels = earlierModels
        metadata = try SourceCatalog(SourceDatabase(url: url)).appMetadata
    }

    /// Says how to read a transformable, such as `"Book.authors"`, whose archive holds the app's own classes.
    ///
    /// The closure gets the bytes that the transformer wrote, and gives a value of the attribute's type in the app's
    /// model. The name may be the store's or the app's. One that the store lacks is ignored, so the same calls serve
    /// the stores of every earlier release.
    public mutating func convert<Value: Encodable>(_ attribute: String, _ convert: @escaping (Data) throws -> Value) {
        transformables.closures[attribute] = convert
    }

    /// Makes a new store with all the objects, and migrates it to `model`. The file appears whole, or not at all.
    ///
    /// - Returns: The count of all that could not be carried over as it was.
    /// - Throws: `CoreDataImportError`, what opening a `PersistentContainer` throws, or what a closure throws.
    public func copy(to url: URL, model: ManagedObjectModel, migration: MigrationPolicy = .inferred) throws
        -> CoreDataImportReport
    {
        try copy(to: url, model: model, migration: migration, typedTransformables: [])
    }

    /// For the command line, which knows which transformables have a Swift type, but not the types themselves. Without
    /// a model, the copy keeps the store's own.
    package func copy(
        to destination: URL, model: ManagedObjectModel?, migration: MigrationPolicy, typedTransformables: Set<String>
    ) throws -> CoreDataImportReport {
        var transformables = transformables
        transformables.typedNames = typedTransformables
        let copier = StoreCopier(
            source: url, earlierModels: earlierModels, transformables: transformables, acceptedLosses: acceptedLosses,
            progress: progress ?? { _ in })
        return try copier.run(to: destination, model: model, migration: migration)
    }

    /// The model that wrote the store.
    package func ownModel() throws -> ResolvedModel {
        let catalog = try SourceCatalog(SourceDatabase(url: url))
        return try StoreModel(catalog: catalog).find(among: earlierModels.map { try $0.schema.model.get() })
    }
}

extension CoreDataStore: CustomReflectable {
    /// Only the file, so that neither `print` nor `dump` shows the metadata.
    public var customMirror: Mirror { Mirror(self, children: ["url": url], displayStyle: .struct) }
}
