@_exported import ModelGenRuntime

extension ManagedObjectModel {
    /// Tests the model's whole history. It fills a store of each version with valid but awkward data, such as nil, empty,
    /// extreme and repeated values, and migrates it to this model.
    ///
    /// - Parameters:
    ///   - seed: Decides the data, which is the same in every run.
    ///   - samples: Values to use in place of made-up ones, by a name such as `"Book.isbn"`, in each version in which
    ///     they fit that attribute. Give them where only the app knows what is valid, as with a transformable's JSON.
    /// - Throws: `RehearsalError`, if a migration fails, if it changes a value, a link or an order that no step touched,
    ///   or if a step never reads what it replaces.
    public func rehearseMigrations(seed: UInt64 = 0, samples: [String: [any AttributeValue]] = [:]) throws {
        try Rehearsal(model: self, seed: seed, samples: samples.mapValues { $0.map(\.storedValue) }).run()
    }
}

/// What a rehearsal has found wrong.
public struct RehearsalError: LocalizedError, Sendable, CustomStringConvertible {
    /// The number of the version at fault: that of the step, or else that of the store which was migrated.
    public let version: Int
    /// The entity or property at fault, such as `Book.title`, where that is known.
    public let subject: String?
    /// The version, the subject and the fault.
    public let description: String

    init(version: Int, subject: String?, _ reason: String) {
        self.version = version
        self.subject = subject
        description = "Version \(version)\(subject.map { ", " + $0 } ?? ""): \(reason)"
    }

    /// The same as `description`.
    public var errorDescription: String? { description }
}
