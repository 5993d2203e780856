import ModelGenSchema

/// The type of a property and the code behind it.
package struct Accessors {
    package var type: SwiftType
    /// An expression. Nil where the framework supplies both accessors.
    var getter: SwiftCode?
    /// A statement that stores the `AssignedValue`.
    var setter: SwiftCode?
    /// Whether accessors of its own are `@objc`.
    var isObjC: Bool = false

    package var isVisibleToObjC: Bool { getter == nil || isObjC }
}

/// What a setter stores.
struct AssignedValue {
    let expression: String
    /// Whether it has the property's own type. An initializer's parameter does not: it is never optional.
    let hasPropertyType: Bool

    static let newValue: AssignedValue = AssignedValue(expression: "newValue", hasPropertyType: true)

    static func parameter(_ parameter: ParameterPlan) -> AssignedValue {
        AssignedValue(expression: parameter.local.declared, hasPropertyType: false)
    }
}

/// An attribute or a relationship with its Swift name and the type of its values: all that a back end needs to write
/// its accessors.
final class Member {
    enum Content {
        case attribute(ResolvedAttribute, ValueType)
        case relationship(ResolvedRelationship, destination: SwiftType)
    }

    let name: Identifier
    let content: Content
    let property: ResolvedProperty
    /// The key by which a back end finds it, as a literal.
    let key: String
    let isReadOnly: Bool

    init(name: Identifier, content: Content) {
        self.name = name
        self.content = content
        switch content {
        case .attribute(let attribute, _):
            property = attribute
            isReadOnly = attribute.isDerived || attribute.traits.isReadOnly
        case .relationship(let link, _):
            property = link
            isReadOnly = link.traits.isReadOnly
        }
        key = SwiftLiteral.string(property.name)
    }

    /// Whether a store can filter by it.
    var isComparable: Bool {
        guard !property.isTransient else { return false }
        guard case .attribute(let attribute, let type) = content else { return true }
        switch type.kind {
        case .stored: return attribute.type != .transformable
        case .raw: return true
        case .composite, .standard, .codable, .opaque: return false
        }
    }

    /// Its type wherever Xcode's is not asked for.
    func swiftType(types: LibraryTypes) -> SwiftType {
        switch content {
        case .attribute(_, let type): type.declared
        case .relationship(let link, let destination):
            link.isOrdered
                ? .array(destination) : link.isToMany ? types["Set", of: destination] : .optional(destination)
        }
    }
}
