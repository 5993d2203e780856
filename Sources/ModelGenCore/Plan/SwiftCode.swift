/// An expression, a statement or a declaration that a plan holds, with the places at which it may be broken.
///
/// The planner knows what a piece of code is made of, but not where it will stand. So it records the parts, and
/// `CodeLayout` decides on the lines when a template asks for the text. `description` is the code on one line.
enum SwiftCode: CustomStringConvertible, ExpressibleByStringInterpolation {
    /// It is never broken.
    case text(String)
    /// The same, in pieces that need not be joined until it is written.
    case pieces([String])
    /// Items with commas between them, such as the arguments between `f(` and `)`.
    indirect case list(opening: String, items: [SwiftCode], closing: String)
    /// Parts of which each may start a line, such as chained calls or the operands of `??`.
    case chain([SwiftCode], separator: String)
    /// `head { body }`.
    indirect case block(head: SwiftCode, body: SwiftCode)

    init(stringLiteral text: String) {
        self = .text(text)
    }

    static func call(_ function: String, _ arguments: [SwiftCode]) -> SwiftCode {
        .list(opening: function + "(", items: arguments, closing: ")")
    }

    /// A dictionary literal whose keys are these strings.
    static func dictionary(_ pairs: [(key: String, value: SwiftCode)]) -> SwiftCode {
        let entries = pairs.map { SwiftCode.chain(["\(SwiftLiteral.string($0.key)):", $0.value], separator: " ") }
        return entries.isEmpty ? "[:]" : .list(opening: "[", items: entries, closing: "]")
    }

    /// This expression and then `?? fallback`, if there is one.
    func coalescing(_ fallback: String?) -> SwiftCode {
        fallback.map { .chain([self, "?? \($0)"], separator: " ") } ?? self
    }

    var description: String {
        if case .text(let text) = self { return text }
        return TextWriter.text { write(to: &$0) }
    }

    /// Appends it on one line, which takes a fraction of the time of making a string of each part.
    func write(to line: inout TextWriter) {
        switch self {
        case .text(let text):
            line.append(text)
        case .pieces(let pieces):
            for piece in pieces { line.append(piece) }
        case .list(let opening, let items, let closing):
            line.append(opening)
            Self.write(items, separator: ", ", to: &line)
            line.append(closing)
        case .chain(let parts, let separator):
            Self.write(parts, separator: separator, to: &line)
        case .block(let head, let body):
            head.write(to: &line)
            line.append(" { ")
            body.write(to: &line)
            line.append(" }")
        }
    }

    private static func write(_ parts: [SwiftCode], separator: String, to line: inout TextWriter) {
        for index in parts.indices {
            if index > 0 { line.append(separator) }
            parts[index].write(to: &line)
        }
    }
}
