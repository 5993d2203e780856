/// A parameter of a generated function.
package struct ParameterPlan {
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

    /// For one whose label, which may be `_`, is not its name inside the function.
    init(_ label: String, _ local: String, type: SwiftType) {
        self.label = Identifier(label)
        self.local = Identifier(local)
        self.type = type
        self.defaultValue = nil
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

    /// As a signature declares it.
    var code: SwiftCode {
        // A label of its own, such as `in` or `_`, takes no backticks.
        let names = local.bare == label.bare ? label.declared : label.bare + " " + local.declared
        let declaration = names + ": " + type.description
        return defaultValue.map { .chain([.text(declaration + " ="), .text($0)], separator: " ") } ?? .text(declaration)
    }
}

/// What a caller sees of a generated function or initializer.
///
/// It is both written out and compared with the user's declarations, so the two cannot disagree.
struct FunctionSignature {
    enum Kind {
        case initializer, method, staticMethod
    }

    let kind: Kind
    let name: Identifier
    let parameters: [ParameterPlan]
    var isThrowing: Bool = false
    var result: SwiftType?

    static func initializer(_ parameters: [ParameterPlan]) -> FunctionSignature {
        FunctionSignature(kind: .initializer, name: Identifier("init"), parameters: parameters)
    }

    /// From its name to its result.
    var code: SwiftCode {
        .list(
            opening: (kind == .initializer ? "init" : name.declared) + "(", items: parameters.map(\.code),
            closing: ")" + (isThrowing ? " throws" : "") + (result.map { " -> " + $0.description } ?? ""))
    }
}

/// The initializer that takes an entity's required properties.
package struct InitializerPlan {
    let signature: FunctionSignature
    let statements: [SwiftCode]
    /// Whether it sets a value by its key, having no property that it could assign to.
    let setsByKey: Bool
    /// Its level, where that is not the model's.
    let access: GeneratorOptions.Access?
    let isDeclaredByUser: Bool

    /// Those after the context.
    package var parameters: [ParameterPlan] { Array(signature.parameters.dropFirst()) }
}

/// The `find` of one unique key.
struct FinderPlan {
    let signature: FunctionSignature
    /// A dictionary from the stored name of each part of the key to its value.
    let arguments: SwiftCode
    let isDeclaredByUser: Bool

    /// Those before the context.
    var parameters: [ParameterPlan] { signature.parameters.dropLast() }
    var body: SwiftCode { .call("try _find", [arguments, "in: context"]) }
}

/// The static function that makes one of the model's fetch requests.
struct FetchRequestPlan {
    let signature: FunctionSignature
    let expression: SwiftCode
    let isDeclaredByUser: Bool
}

/// One of the methods that change a to-many.
struct ToManyMethodPlan {
    enum Implementation {
        case body(SwiftCode)
        /// Core Data supplies it, by `@NSManaged`.
        case managed(selector: String)
    }

    let operation: ToManyOperation
    let signature: FunctionSignature
    let implementation: Implementation

    var selector: String? {
        if case .managed(let selector) = implementation { selector } else { nil }
    }

    /// All that follows `func`.
    var code: SwiftCode {
        if case .body(let body) = implementation { .block(head: signature.code, body: body) } else { signature.code }
    }
}
