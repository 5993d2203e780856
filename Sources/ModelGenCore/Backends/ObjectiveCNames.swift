/// The names that mean something of their own to Objective-C.
enum ObjectiveCNames {
    /// The word by which Objective-C takes a method of this name to return an object that its caller owns.
    static func ownershipFamily(of name: String) -> String? {
        let bare = name.drop { $0 == "_" }
        return ["new", "copy", "mutableCopy", "alloc", "init"].first {
            bare.hasPrefix($0) && bare.dropFirst($0.count).first?.isLowercase != true
        }
    }
}
