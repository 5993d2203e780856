/// The names that mean something of their own to Objective-C.
enum ObjectiveCNames {
    /// The properties of `NSManagedObject` that Swift calls `isDeleted` and so on, and therefore lets a subclass declare.
    static let stateProperties: Set<String> = ["deleted", "inserted", "updated", "fault"]

    /// The word by which Objective-C takes a method of this name to return an object that its caller owns.
    static func ownershipFamily(of name: String) -> String? {
        let bare = name.drop { $0 == "_" }
        return ["new", "copy", "mutableCopy", "alloc", "init"].first {
            bare.hasPrefix($0) && bare.dropFirst($0.count).first?.isLowercase != true
        }
    }
}
