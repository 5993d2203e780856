import ModelGenSchema

/// One property of a class, a snapshot or a composite.
package struct PropertyPlan {
    package let name: Identifier
    /// Its name in the model.
    package let storedName: String
    package let accessors: Accessors
    var isReadOnly: Bool = false
    /// The text of its doc comment, which may have several lines.
    var documentation: String?
    var userInfo: [String: String] = [:]
    package let facts: PropertyFacts
    /// Its level, where that is not the model's.
    var access: GeneratorOptions.Access?
}

/// What the model says of a property, for templates that write declarations of their own.
package struct PropertyFacts {
    /// Whether the model lets it be empty, which its Swift type need not show.
    let isOptional: Bool
    var isTransient: Bool = false
    var attributeType: AttributeType?
    /// An expression of the stored type.
    var defaultValue: String?
    /// The class that a relationship or a fetched property leads to.
    var destination: SwiftType?
    package var relationship: ResolvedRelationship?
    var inverse: Identifier?
}

extension PropertyFacts {
    init(_ attribute: AttributeDescription) {
        self.init(
            isOptional: attribute.isOptional, isTransient: attribute.isTransient, attributeType: attribute.type,
            defaultValue: SwiftLiteral.defaultValue(of: attribute))
    }
}

/// The methods that add to a to-many and remove from it.
struct ToManyPlan {
    /// As it stands in `addToCommits`.
    let capitalizedName: String
    /// The same of its stored name, as it stands in the selectors that Core Data answers.
    let objcName: String
    /// The literal by which the back end finds it.
    let key: String
    let collection: SwiftType
    let destination: SwiftType
    let isOrdered: Bool
    /// The methods' level, where that is not the model's.
    let access: GeneratorOptions.Access?
}

/// A member of `Fields`, which stands for a property in filters.
struct FieldPlan {
    enum Kind {
        case attribute
        /// An attribute that has the user's `RawRepresentable` as its type.
        case rawAttribute
        case toOne, toMany
    }

    let name: Identifier
    /// Its name in the model, as a literal.
    let key: String
    let kind: Kind
    /// The library's generic type, less its arguments.
    let genericType: SwiftType
    /// The type of an attribute's values, or the `Fields` of a relationship's destination.
    let valueType: SwiftType
    /// Whether it can stand alone as a filter.
    var isBoolean: Bool = false
    /// Its level, where that is not the model's.
    var access: GeneratorOptions.Access?
}
