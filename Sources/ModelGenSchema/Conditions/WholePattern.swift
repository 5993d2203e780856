import Foundation

/// A regular expression that the whole of a string must match.
///
/// The dialect is ICU's, as in Core Data. The runtime matches with this type and the generator checks with it, so they
/// agree on what a pattern means.
package struct WholePattern: Sendable {
    private let expression: NSRegularExpression

    package init(_ pattern: String, ignoringCase: Bool = false) throws(ModelError) {
        let options: NSRegularExpression.Options = ignoringCase ? .caseInsensitive : []
        guard let expression = try? NSRegularExpression(pattern: "\\A(?:\(pattern))\\z", options: options) else {
            throw ModelError("'\(pattern)' is not a regular expression")
        }
        self.expression = expression
    }

    /// The pattern of an attribute of `owner`, which is an entity or a composite. Nil where it has none.
    package init?(of attribute: AttributeDescription, in owner: String) throws(ModelError) {
        guard let pattern = attribute.pattern else { return nil }
        do {
            self = try WholePattern(pattern)
        } catch {
            let message = "\(owner).\(attribute.name): its pattern \(error) in ICU's syntax"
            throw ModelError([.error(message, at: attribute.traits.origin.position)])
        }
    }

    /// The regular expression for a `LIKE` pattern, in which `*` is any run, `?` one character, and `\` escapes.
    package static func translating(like pattern: String) -> String {
        var result: String = "(?s)"
        var isEscaped: Bool = false
        for character in pattern {
            switch (isEscaped, character) {
            case (false, "*"): result += ".*"
            case (false, "?"): result += "\\X"
            case (false, "\\"): break
            default: result += NSRegularExpression.escapedPattern(for: String(character))
            }
            isEscaped = !isEscaped && character == "\\"
        }
        return result
    }

    package func matches(_ text: String) -> Bool {
        expression.firstMatch(in: text, range: NSRange(location: 0, length: text.utf16.count)) != nil
    }
}
