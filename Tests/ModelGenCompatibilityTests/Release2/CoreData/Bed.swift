// swift-format-ignore-file

import CoreData

/// A class and a property of the user's own, and one that the model lacks.
@objc(Bed)
nonisolated final class Bed: NSManagedObject {
    @NSManaged var soil: String?
    @NSManaged var gone: String?
}
