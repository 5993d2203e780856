import ModelGenSchema

/// Reads a type that a model names. Text that does not parse as one never reaches the output.
struct SwiftTypeParser {
    private var rest: Substring

    /// Nil unless all of the text is one type.
    static func parse(_ text: String) -> SwiftType? {
        var parser = SwiftTypeParser(rest: text[...])
        guard let type = parser.type(depth: 0), parser.rest.allSatisfy(\.isWhitespace) else { return nil }
        return type
    }

    /// The type that an attribute's `swiftType` or Custom Class names. A `?` at the end is dropped, since the attribute
    /// decides whether its property is optional. So is the dot at the start by which Xcode means the current module.
    static func parseAttributeType(_ text: String) -> SwiftType? {
        parse(text.first == "." ? String(text.dropFirst()) : text)?.nonOptional
    }

    private mutating func type(depth: Int) -> SwiftType? {
        guard depth < Limits.depth, var type = unwrappedType(depth: depth + 1) else { return nil }
        for _ in depth..<Limits.depth where take("?") { type = .optional(type) }
        return type
    }

    private mutating func unwrappedType(depth: Int) -> SwiftType? {
        if take("[") {
            guard let first = type(depth: depth) else { return nil }
            guard take(":") else { return take("]") ? .array(first) : nil }
            guard let value = type(depth: depth), take("]") else { return nil }
            return .dictionary(first, value)
        }
        let name = rest.prefix { !$0.isWhitespace && !"[]<>:,?".contains($0) }
        rest = rest[name.endIndex...]
        guard name == "Any" || SwiftNames.isDottedName(String(name)) else { return nil }
        var arguments: [SwiftType] = []
        if take("<") {
            repeat {
                guard let argument = type(depth: depth) else { return nil }
                arguments.append(argument)
            } while take(",")
            guard take(">") else { return nil }
        }
        return .named(String(name), arguments: arguments)
    }

    private mutating func take(_ mark: Character) -> Bool {
        rest = rest.drop(while: \.isWhitespace)
        guard rest.first == mark else { return false }
        rest.removeFirst()
        return true
    }
}
