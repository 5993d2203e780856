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

    /// The selector that Swift gives a method. "With" leads to the first label, unless a preposition does so already.
    static func selector(ofMethod name: String, labels: [String]) -> String {
        guard let first = labels.first else { return name }
        let others = labels.dropFirst().map { $0 == "_" ? ":" : $0 + ":" }.joined()
        guard first != "_" else { return name + ":" + others }
        let lastWord = name[(name.lastIndex(where: \.isUppercase) ?? name.startIndex)...].lowercased()
        let firstWord = String(first.prefix { !$0.isUppercase })
        let link = prepositions.isDisjoint(with: [lastWord, firstWord]) ? "With" : ""
        return name + link + SwiftNames.capitalized(first) + ":" + others
    }

    /// The common ones of the compiler's list, with all that stand in the selectors of Core Data.
    private static let prepositions: Set<String> = SwiftNames.words(
        "after as at before between by for from in inside into of on to using via with within without")
}
