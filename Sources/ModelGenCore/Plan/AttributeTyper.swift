import ModelGenSchema

/// Chooses the `ValueType` of each attribute of an entity: the manual's table of types, as code.
struct AttributeTyper {
    let context: PlanningContext

    func type(of attribute: ResolvedAttribute) -> ValueType {
        let description = attribute.description
        let types = context.types.library
        let swiftType = description.swiftType.flatMap { parse($0, of: attribute) }
        switch attribute.type {
        case .transformable, .undefined:
            let named = swiftType ?? description.customClassName.flatMap { parse($0, of: attribute) }
            let transformable = TransformableAttribute(
                attribute: description, namedType: named, hasSwiftType: swiftType != nil)
            return context.backend.valueType(of: transformable, types: types) { warn($0, about: attribute) }
        case .composite:
            if swiftType != nil { warn("a composite cannot have a swiftType, so that is ignored", about: attribute) }
            guard let name = description.compositeName.flatMap({ context.types.composites[$0] }) else {
                return .opaque(types[.composite])
            }
            return ValueType(kind: .composite, base: name.type, isOptional: attribute.isOptional)
        default:
            guard let swiftType, context.backend.usesSwiftTypes else {
                return ValueType(kind: .stored, base: types[attribute.type], isOptional: attribute.isOptional)
            }
            let fallback = Self.rawFallback(of: description)
            return ValueType(kind: .raw(fallback: fallback), base: swiftType, isOptional: fallback == nil)
        }
    }

    /// A default makes a required attribute's type non-optional. SwiftGen's `unwrapOptional` asks for that on any
    /// attribute, and gets it where a read cannot fail: with a default, or with an initializer that takes every value.
    private static func rawFallback(of attribute: AttributeDescription) -> String? {
        func isOn(_ key: String) -> Bool { ["true", "yes", "1"].contains(attribute.userInfo[key]?.lowercased()) }
        guard !attribute.isOptional || isOn("unwrapOptional") else { return nil }
        return attribute.defaultValue.flatMap { SwiftLiteral.value($0, type: attribute.type) }
            ?? (isOn("unwrapOptional") && isOn("nonOptionalInit") ? SwiftLiteral.emptyValue(of: attribute.type) : nil)
    }

    private func parse(_ text: String, of attribute: ResolvedAttribute) -> SwiftType? {
        if text == "." || text.allSatisfy(\.isWhitespace) { return nil }
        guard let type = SwiftTypeParser.parseAttributeType(text) else {
            warn("\(SwiftLiteral.string(text)) is not a Swift type, so it is ignored", about: attribute)
            return nil
        }
        if let name = nestedTypes.first(where: type.mentions) {
            warn("the class's own '\(name)' hides your type of that name; put its module before it", about: attribute)
        }
        return context.types.library.qualifying(type)
    }

    /// The types that are declared inside each class.
    private var nestedTypes: [String] {
        (context.backend.usesLibrary ? ["Fields"] : []) + (context.options.snapshots ? ["Snapshot"] : [])
    }

    private func warn(_ message: String, about attribute: ResolvedAttribute) {
        context.diagnostics.warning("\(attribute.qualifiedName): \(message)", at: attribute.traits.origin)
    }
}
