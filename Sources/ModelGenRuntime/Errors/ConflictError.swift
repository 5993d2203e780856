import Foundation

/// A save was refused because another context saved changes to the same properties first. Nothing was written.
///
/// Roll back and do the work again, or set the context's `mergePolicy` and save again.
public struct ConflictError: LocalizedError, Sendable, CustomStringConvertible {
    /// One object that both contexts changed.
    public struct Conflict: Sendable {
        /// The object.
        public let objectID: ManagedObjectID
        /// The name of its entity.
        public let entity: String
        /// Whether the other context deleted it.
        public let wasDeleted: Bool
    }

    /// Every conflict of the save.
    public let conflicts: [Conflict]

    /// The first conflicts, one to a line.
    public var description: String {
        summary(
            of: conflicts.lazy.map {
                "\($0.entity) \($0.objectID.key) was \($0.wasDeleted ? "deleted" : "changed") by another context"
            })
    }

    /// The same as `description`.
    public var errorDescription: String? { description }
}

extension ConflictError.Conflict {
    init(_ object: ManagedObject, wasDeleted: Bool = false) {
        self.init(objectID: object.objectID, entity: object.layout.name, wasDeleted: wasDeleted)
    }
}
