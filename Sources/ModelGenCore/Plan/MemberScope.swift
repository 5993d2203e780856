import ModelGenSchema

/// The name of a member or a parameter.
package struct Identifier {
    /// Without backticks, as it stands after a dot or inside a longer name.
    package let bare: String
    private let isKeyword: Bool

    init(_ bare: String) {
        self.bare = bare
        self.isKeyword = SwiftNames.keywords.contains(bare)
    }

    /// With backticks where it needs them.
    var declared: String { isKeyword ? "`\(bare)`" : bare }
}

/// The names that the members of one class or struct have taken, inherited ones included.
///
/// It chooses the Swift name of each member, warns where that had to differ from the model's, and reports two members
/// that would share one. A subclass starts from a copy of its parent's scope.
struct MemberScope {
    private let reserved: Set<String>
    private let diagnostics: DiagnosticCollector
    /// For each name that is taken, what the model calls its owner.
    private var owners: [String: String] = [:]

    init(reserved: Set<String>, diagnostics: DiagnosticCollector) {
        self.reserved = reserved
        self.diagnostics = diagnostics
    }

    mutating func reserveCapacity(adding count: Int) {
        owners.reserveCapacity(owners.count + count)
    }

    func contains(_ name: String) -> Bool { owners[name] != nil }

    /// Names a property of the entity or composite called `owner`.
    mutating func nameProperty(_ storedName: String, traits: PropertyTraits, of owner: String) -> Identifier {
        let wanted = traits.swiftName ?? storedName
        let isIdentifier = SwiftNames.isIdentifier(wanted)
        var name = isIdentifier ? wanted : SwiftNames.identifier(from: wanted)
        if reserved.contains(name) { name += "_" }
        if name != wanted {
            let reason = isIdentifier ? "is taken in Swift" : "is not a Swift name"
            diagnostics.warning(
                "\(owner).\(storedName): '\(wanted)' \(reason), so the property is named '\(name)'; "
                    + "set swiftName to choose another", at: traits.origin)
        }
        take(name, for: storedName, of: owner, at: traits.origin)
        return Identifier(name)
    }

    /// Takes a name that a property brings with it, such as that of a method.
    mutating func take(_ name: String, for storedName: String, of owner: String, at origin: Origin) {
        guard let other = owners.updateValue(storedName, forKey: name) else { return }
        diagnostics.error(
            "\(owner).\(storedName): it would declare '\(name)', as '\(other)' does; set swiftName on one of them",
            at: origin)
    }

    /// Names the helper of a fetch request, in a scope of static members.
    mutating func nameHelper(for request: FetchRequestDescription) -> Identifier {
        var name = SwiftNames.lowerCamelCase(request.name)
        if reserved.contains(name) {
            name += "_"
            diagnostics.warning(
                "the fetch request '\(request.name)': that name is taken in Swift, so its helper is named '\(name)'",
                at: request.origin)
        }
        if let other = owners.updateValue(request.name, forKey: name) {
            diagnostics.error(
                "the fetch request '\(request.name)': its helper would be named '\(name)', as is that of '\(other)'; "
                    + "rename one", at: request.origin)
        }
        return Identifier(name)
    }
}
