/// A Core Data store could not be read or copied. The store is as it was, and no new file is left.
public struct CoreDataImportError: LocalizedError, Sendable, CustomStringConvertible {
    /// What went wrong. It is not an enum, so that a later release can tell more cases apart.
    public struct Code: Sendable, Hashable, CustomStringConvertible {
        /// The cause in a few words.
        public let description: String

        /// The file is something else, such as another program's database.
        public static let notACoreDataStore: Code = Code(description: "the file is not a Core Data store")
        /// The database, its metadata or its cached model is damaged.
        public static let damaged: Code = Code(description: "the store is damaged")
        /// No model at hand has the store's version hashes.
        public static let modelMismatch: Code = Code(description: "no model matches the store")
        /// The store lacks a table or a column that its model calls for, or has one that the model does not explain.
        public static let unknownLayout: Code = Code(description: "the store's tables are not those of its model")
        /// An archive or the cached model is too large, or nests too deeply.
        public static let limitExceeded: Code = Code(description: "the store is past a limit")
        /// Some values cannot be copied, and `CoreDataStore.acceptedLosses` lacks their kind.
        public static let wouldLoseData: Code = Code(description: "the copy would lose values")
        /// There is a file at the destination already.
        public static let destinationExists: Code = Code(description: "an import does not replace a file")
        /// Any other failure of the file system or of SQLite.
        public static let other: Code = Code(description: "the import failed")
    }

    /// What went wrong.
    public let code: Code
    /// The file, the cause and its particulars.
    public let description: String

    init(_ code: Code, path: String, detail: String? = nil) {
        self.code = code
        description = "\(path): \(code)" + (detail.map { ": " + $0 } ?? "")
    }

    /// The same as `description`.
    public var errorDescription: String? { description }
}
