import ModelGenSchema

/// The `Codable` types that a model's transformables are stored as, for telling whether one has changed.
package enum TransformableTypes {
    /// By qualified name, spelled one way. A transformable that is kept as its bytes has none.
    package static func of(_ model: ResolvedModel) -> [String: String] { types(in: model).mapValues(\.description) }

    /// The same, spelled as a store records them.
    static func recorded(for model: ResolvedModel) -> [String: String] { types(in: model).mapValues(longName) }

    private static func longName(of type: SwiftType) -> String {
        switch type {
        case .array(let element): "Array<\(longName(of: element))>"
        case .dictionary(let key, let value): "Dictionary<\(longName(of: key)), \(longName(of: value))>"
        case .optional(let wrapped): "Optional<\(longName(of: wrapped))>"
        case .named(let name, let arguments):
            arguments.isEmpty ? name : "\(name)<\(arguments.map(longName).joined(separator: ", "))>"
        }
    }

    private static func types(in model: ResolvedModel) -> [String: SwiftType] {
        var types: [String: SwiftType] = [:]
        for attribute in model.entities.flatMap(\.ownAttributes)
        where attribute.type == .transformable && attribute.hasColumn {
            let own = attribute.description.swiftType.flatMap(SwiftTypeParser.parseAttributeType)
            let custom = attribute.description.customClassName.flatMap(SwiftTypeParser.parseAttributeType)
            guard let type = own ?? (custom?.isStandard == true ? custom : nil) else { continue }
            types[attribute.qualifiedName] = plain(type.nonOptional)
        }
        return types
    }

    /// With the short spelling of collections, and without modules or outer types, which a store does not record either.
    private static func plain(_ type: SwiftType) -> SwiftType {
        switch type {
        case .array(let element): return .array(plain(element))
        case .dictionary(let key, let value): return .dictionary(plain(key), plain(value))
        case .optional(let wrapped): return .optional(plain(wrapped))
        case .named(let path, let arguments):
            let name = String(path.split(separator: ".").last ?? "")
            let arguments = arguments.map(plain)
            return switch (name, arguments.count) {
            case ("Array", 1): .array(arguments[0])
            case ("Dictionary", 2): .dictionary(arguments[0], arguments[1])
            case ("Optional", 1): .optional(arguments[0])
            default: .named(name, arguments: arguments)
            }
        }
    }
}
