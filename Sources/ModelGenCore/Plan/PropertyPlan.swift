import ModelGenSchema

/// One property of a class, a snapshot or a composite.
///
/// It is a class because rendering hands it on many times, and a copy would retain each of its parts.
package final class PropertyPlan {
    package let name: Identifier
    /// Its name in the model.
    package let storedName: String
    package let accessors: Accessors
    let isReadOnly: Bool
    /// The text of its doc comment, which may have several lines.
    var documentation: String?
    let userInfo: [String: String]
    package let facts: PropertyFacts
    /// Its level, where that is not the model's.
    var access: GeneratorOptions.Access?
    /// Only ever true for a property of a class.
    var isDeclaredByUser: Bool = false

    init(
        name: Identifier, storedName: String, accessors: Accessors, isReadOnly: Bool = false,
        documentation: String? = nil, userInfo: [String: String] = [:], facts: PropertyFacts,
        access: GeneratorOptions.Access? = nil
    ) {
        self.name = name
        self.storedName = storedName
        self.accessors = accessors
        self.isReadOnly = isReadOnly
        self.documentation = documentation
        self.userInfo = userInfo
        self.facts = facts
        self.access = access
    }

    /// What stands between its braces, where it has accessors of its own.
    var accessorCode: [SwiftCode] {
        guard let getter = accessors.getter else { return [] }
        guard !isReadOnly, let setter = accessors.setter else { return [getter] }
        return [.block(head: "get", body: getter), .block(head: "set", body: setter)]
    }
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
    /// Less those that the user declares.
    var methods: [ToManyMethodPlan] = []
}

/// A member of `Fields`, which stands for a property in filters.
struct FieldPlan {
    let name: Identifier
    /// The label and the value of the argument by which the library's type learns the property's key.
    let keyArgument: (label: String, value: String)
    /// The class that is filtered.
    let root: SwiftType
    /// The library's generic type, less its arguments.
    let genericType: SwiftType
    /// The type of an attribute's values, or the `Fields` of a relationship's destination.
    let valueType: SwiftType
    /// Whether it can stand alone as a filter.
    var isBoolean: Bool = false
    /// Its level, where that is not the model's.
    var access: GeneratorOptions.Access?

    /// All that follows `var`.
    var code: SwiftCode {
        let type = SwiftCode.pieces([genericType.description, "<", root.description, ", ", valueType.description, ">"])
        return .block(
            head: .chain([.pieces([name.declared, ":"]), type], separator: " "),
            body: .pieces([".init(", keyArgument.label, ": ", keyArgument.value, ", in: _scope)"]))
    }
}
