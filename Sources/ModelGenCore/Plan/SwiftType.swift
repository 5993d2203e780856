/// A Swift type, as generated code declares it or as a model names it.
///
/// The plan asks a type what it is (`isOptional`, `emptyCollection`) and derives others from it (`nonOptional`), and it
/// becomes text only through `description`.
package enum SwiftType: Hashable, Sendable, CustomStringConvertible {
    /// The name is spelled as in source, with any module before it.
    case named(String, arguments: [SwiftType] = [])
    indirect case array(SwiftType)
    indirect case dictionary(SwiftType, SwiftType)
    indirect case optional(SwiftType)

    static let any: SwiftType = .named("Any")

    package var description: String {
        switch self {
        case .named(let name, let arguments):
            arguments.isEmpty ? name : name + "<" + arguments.map(\.description).joined(separator: ", ") + ">"
        case .array(let element): "[" + element.description + "]"
        case .dictionary(let key, let value): "[" + key.description + ": " + value.description + "]"
        case .optional(let wrapped): wrapped.description + "?"
        }
    }

    package var isOptional: Bool {
        if case .optional = self { true } else { false }
    }

    /// The type less every `?` at its end.
    package var nonOptional: SwiftType {
        if case .optional(let wrapped) = self { wrapped.nonOptional } else { self }
    }

    func optional(if isOptional: Bool) -> SwiftType { isOptional ? .optional(self) : self }

    /// The same type with each name in it replaced.
    func renaming(_ rename: (String) -> String) -> SwiftType {
        switch self {
        case .named(let name, let arguments): .named(rename(name), arguments: arguments.map { $0.renaming(rename) })
        case .array(let element): .array(element.renaming(rename))
        case .dictionary(let key, let value): .dictionary(key.renaming(rename), value.renaming(rename))
        case .optional(let wrapped): .optional(wrapped.renaming(rename))
        }
    }

    /// Whether it is built only of standard types that are `Codable`.
    var isStandard: Bool {
        guard case .named(_, let arguments) = self else { return parts.allSatisfy(\.isStandard) }
        return standardName.flatMap { Self.standardArity[$0] } == arguments.count && parts.allSatisfy(\.isStandard)
    }

    /// The literal of an empty collection; nil for any other type.
    var emptyCollection: String? {
        switch self {
        case .array: "[]"
        case .dictionary: "[:]"
        case .named where standardName == "Array" || standardName == "Set": "[]"
        case .named where standardName == "Dictionary": "[:]"
        default: nil
        }
    }

    /// Whether it is optional, or has an optional anywhere inside.
    var holdsOptional: Bool { isOptional || standardName == "Optional" || parts.contains(where: \.holdsOptional) }

    /// Whether it names this type, or one inside it, without a module.
    func mentions(_ type: String) -> Bool {
        if case .named(let name, _) = self, name.prefix(while: { $0 != "." }) == type { return true }
        return parts.contains { $0.mentions(type) }
    }

    /// The name of each type that it is built of.
    var names: [String] {
        guard case .named(let name, _) = self else { return parts.flatMap(\.names) }
        return [name] + parts.flatMap(\.names)
    }

    private var parts: [SwiftType] {
        switch self {
        case .named(_, let arguments): arguments
        case .array(let inner), .optional(let inner): [inner]
        case .dictionary(let key, let value): [key, value]
        }
    }

    /// Its name, less the module where that is the standard library or Foundation.
    private var standardName: String? {
        guard case .named(let name, _) = self else { return nil }
        let module = ["Swift.", "Foundation."].first(where: name.hasPrefix)
        return String(name.dropFirst(module?.count ?? 0))
    }

    /// How many generic arguments each of the standard `Codable` types takes.
    private static let standardArity: [String: Int] = {
        let scalars =
            "String Bool Double Float Decimal Date Data UUID URL TimeInterval "
            + "Int Int8 Int16 Int32 Int64 UInt UInt8 UInt16 UInt32 UInt64"
        var arity = ["Array": 1, "Set": 1, "Optional": 1, "Dictionary": 2]
        for name in scalars.split(separator: " ") { arity[String(name)] = 0 }
        return arity
    }()
}
