/// What a name in a template stands for.
package enum MustacheValue {
    /// Prints as it is. As a section it counts as false when empty.
    case text(String)
    /// Prints nothing.
    case flag(Bool)
    case list([MustacheValue])
    case scope(any MustacheScope)

    /// Whether a section of this name is rendered.
    var isTrue: Bool {
        switch self {
        case .text(let text): !text.isEmpty
        case .flag(let flag): flag
        case .list(let items): !items.isEmpty
        case .scope: true
        }
    }
}

/// An object whose members a template can name. Values are asked for one by one, so only those in use are worked out.
package protocol MustacheScope: AnyObject {
    /// Nil sends the search on to the enclosing section.
    func value(for name: MustacheTemplate.Name) -> MustacheValue?
}

/// A template is malformed, or rendering it does not end.
package struct MustacheError: Error, Equatable {
    package let message: String
    /// The name of the template at fault.
    package let template: String
    /// Counted from 1.
    package let line: Int
}

/// What `{{name}}` does to text. `{{{name}}}` and `{{&name}}` never escape.
package enum MustacheEscaping: Sendable {
    case none, html
}
