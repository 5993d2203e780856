/// Fills templates with values.
///
/// Templates are the user's, so rendering is bounded twice: in how deep sections and partials nest, and in the work that
/// one renderer does over its life.
package struct MustacheRenderer {
    private typealias Node = MustacheTemplate.Node

    private let partials: [String: MustacheTemplate]
    private let escaping: MustacheEscaping
    private let maximumDepth: Int
    /// What is left of the work allowed. The depth limit alone lets nested loops run for years.
    private var budget: Int

    // The state of the `render` that is under way.
    private var output: [UInt8] = []
    private var templateName: String = ""
    private var depth: Int = 0
    /// The objects of the open sections, innermost last.
    private var scopes: [any MustacheScope] = []
    private var indentation: [UInt8] = []

    /// A partial that is not among `partials` renders as nothing. Over the renderer's life, `budget` bounds the number
    /// of nodes visited plus the number of bytes written.
    package init(partials: [String: MustacheTemplate], escaping: MustacheEscaping, maximumDepth: Int, budget: Int) {
        self.partials = partials
        self.escaping = escaping
        self.maximumDepth = maximumDepth
        self.budget = budget
    }

    /// The template's output, as UTF-8. Names are looked for in the last of `context` first.
    package mutating func render(
        _ template: MustacheTemplate, context: [MustacheValue]
    ) throws(MustacheError) -> [UInt8] {
        output.removeAll(keepingCapacity: true)
        templateName = template.name
        depth = 0
        scopes = context.compactMap { if case .scope(let scope) = $0 { scope } else { nil } }
        indentation = []
        try render(template.nodes, current: context.last ?? .flag(false))
        budget -= output.count
        return output
    }

    /// `current` is the value of the innermost section, which `.` names.
    private mutating func render(_ nodes: [Node], current: MustacheValue) throws(MustacheError) {
        budget -= nodes.count + 1
        for index in nodes.indices {
            switch nodes[index] {
            case .text(let bytes, let startsLine):
                if startsLine, !indentation.isEmpty { output += indentation }
                output += bytes
            case .variable(let tag, let isEscaped):
                guard case .text(let text) = value(of: tag, current: current) else { break }
                var written = isEscaped && escaping == .html ? Self.escapedForHTML(text) : text
                if !written.isEmpty { written.withUTF8 { output.append(contentsOf: $0) } }
            case .section(let tag, let body):
                let value = value(of: tag, current: current)
                if case .list(let items) = value {
                    for item in items { try renderSection(body, with: item, line: tag.line) }
                } else if value.isTrue {
                    try renderSection(body, with: value, line: tag.line)
                }
            case .invertedSection(let tag, let body):
                if !value(of: tag, current: current).isTrue {
                    try checkLimits(line: tag.line)
                    try renderNested(body, current: current)
                }
            case .partial(let partial):
                try render(partial, current: current)
            }
        }
    }

    private mutating func renderSection(_ body: [Node], with value: MustacheValue, line: Int) throws(MustacheError) {
        try checkLimits(line: line)
        guard case .scope(let scope) = value else { return try renderNested(body, current: value) }
        scopes.append(scope)
        try renderNested(body, current: value)
        scopes.removeLast()
    }

    private mutating func render(_ partial: MustacheTemplate.Partial, current: MustacheValue) throws(MustacheError) {
        guard let template = partials[partial.name] else { return }
        try checkLimits(line: partial.line)
        let outerName = templateName
        let outerIndentation = indentation
        templateName = template.name
        indentation = partial.indentation.map { indentation + $0 } ?? []
        try renderNested(template.nodes, current: current)
        templateName = outerName
        indentation = outerIndentation
    }

    private mutating func renderNested(_ nodes: [Node], current: MustacheValue) throws(MustacheError) {
        depth += 1
        try render(nodes, current: current)
        depth -= 1
    }

    private func checkLimits(line: Int) throws(MustacheError) {
        if depth < maximumDepth, output.count <= budget { return }
        let message =
            depth < maximumDepth
            ? "the template repeats too much; do sections over the same list nest?"
            : "sections and partials nest more than \(maximumDepth) levels deep; does a partial include itself?"
        throw MustacheError(message: message, template: templateName, line: line)
    }

    /// The first part of a dotted name is looked for from the innermost section outward, and the rest only inside it.
    private func value(of tag: MustacheTemplate.Tag, current: MustacheValue) -> MustacheValue {
        guard let first = tag.path.first else { return current }
        for scope in scopes.reversed() {
            guard var value = scope.value(for: first) else { continue }
            for index in 1..<tag.path.count {
                guard case .scope(let inner) = value, let next = inner.value(for: tag.path[index]) else {
                    return .flag(false)
                }
                value = next
            }
            return value
        }
        return .flag(false)
    }

    private static func escapedForHTML(_ text: String) -> String {
        var escaped = ""
        for scalar in text.unicodeScalars {
            switch scalar {
            case "&": escaped += "&amp;"
            case "<": escaped += "&lt;"
            case ">": escaped += "&gt;"
            case "\"": escaped += "&quot;"
            case "'": escaped += "&#39;"
            default: escaped.unicodeScalars.append(scalar)
            }
        }
        return escaped
    }
}
