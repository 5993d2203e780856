/// The names that mean something of their own to Objective-C.
enum ObjectiveCNames {
    /// The properties of `NSManagedObject` that Swift calls `isDeleted` and so on, and therefore lets a subclass declare.
    static let stateProperties: Set<String> = ["deleted", "inserted", "updated", "fault"]

    /// The best known parameterless methods of `NSManagedObject`, whose names no property may have.
    static let barredKeys: Set<String> = SwiftNames.words(
        "description entity objectID managedObjectContext hasChanges isDeleted isInserted isUpdated isFault hash self class"
    )

    /// Whether the name has the prefix of one of Apple's Objective-C frameworks, as `NSArray` and `UIColor` do.
    static func isFrameworkClass(_ name: String) -> Bool {
        let prefixes = ["NS", "UI", "CL", "CK", "CI", "CN", "MK", "AV", "HK", "PH", "SK"]
        return prefixes.contains(where: name.hasPrefix) && name.dropFirst(2).first?.isUppercase == true
    }

    /// The word by which Objective-C takes a method of this name to return an object that its caller owns.
    static func ownershipFamily(of name: String) -> String? {
        let bare = name.drop { $0 == "_" }
        return ["new", "copy", "mutableCopy", "alloc", "init"].first {
            bare.hasPrefix($0) && bare.dropFirst($0.count).first?.isLowercase != true
        }
    }
}
