/// A parameter of a generated function.
package struct Parameter {
    package let label: Identifier
    /// Its name inside the function.
    let local: Identifier
    package let type: SwiftType
    package let defaultValue: String?

    init(label: Identifier, type: SwiftType, defaultValue: String? = nil) {
        self.label = label
        self.local = label
        self.type = type
        self.defaultValue = defaultValue
    }

    /// For one of several members, in a function that also has a parameter called `context`.
    init(_ member: Member, type: SwiftType, defaultValue: String? = nil, among members: [Member]) {
        var local = member.name.bare
        while local == "context" || (local != member.name.bare && members.contains { $0.name.bare == local }) {
            local += "_"
        }
        self.label = member.name
        self.local = Identifier(local)
        self.type = type
        self.defaultValue = defaultValue
    }
}

/// The initializer that takes an entity's required properties.
package struct InitializerPlan {
    /// Those after the context.
    package let parameters: [Parameter]
    let statements: [String]
    /// Whether it sets a value by its key, having no property that it could assign to.
    let setsByKey: Bool
    /// Its level, where that is not the model's.
    let access: GeneratorOptions.Access?
}

/// The `find` of one unique key.
struct FinderPlan {
    /// Those before the context.
    let parameters: [Parameter]
    /// The stored name of each part of the key, and the expression of its value.
    let arguments: [(key: String, value: String)]
}

/// The static function that makes one of the model's fetch requests.
struct FetchRequestPlan {
    let name: Identifier
    let parameters: [Parameter]
    let expression: String
}
