/// Turns a template's text into a tree of nodes in one pass.
///
/// It settles all that does not depend on values, such as delimiters and the lines that a lone tag takes with it. A
/// malformed template is thrown as an error at its line.
struct MustacheParser {
    typealias Node = MustacheTemplate.Node

    /// A section whose closing tag is still to come.
    private struct OpenSection {
        let name: String
        let tag: MustacheTemplate.Tag
        let isInverted: Bool
        /// The nodes before it, in what encloses it.
        let preceding: [Node]
    }

    private let source: [UInt8]
    private let name: String
    private let maximumDepth: Int
    private var opener: [UInt8] = Array("{{".utf8)
    private var closer: [UInt8] = Array("}}".utf8)
    private var position: Int = 0
    private var line: Int = 1
    /// The nodes so far of the innermost open section, or of the template.
    private var nodes: [Node] = []
    private var sections: [OpenSection] = []

    init(source: [UInt8], name: String, maximumDepth: Int) {
        self.source = source
        self.name = name
        self.maximumDepth = maximumDepth
    }

    mutating func parse() throws(MustacheError) -> [Node] {
        while let start = find(opener, from: position) { try parseTag(at: start) }
        addText(upTo: source.count)
        if let section = sections.last {
            throw error("the section '\(section.name)' is never closed", section.tag.line)
        }
        return nodes
    }

    private mutating func parseTag(at start: Int) throws(MustacheError) {
        let first = start + opener.count
        let sigil: Unicode.Scalar = first < source.count ? Unicode.Scalar(source[first]) : " "
        let hasSigil = "#^/>&{=!".unicodeScalars.contains(sigil)
        let ending: [UInt8] = (sigil == "{" ? [UInt8(ascii: "}")] : sigil == "=" ? [UInt8(ascii: "=")] : []) + closer
        let contentStart = hasSigil ? first + 1 : first
        guard let contentEnd = find(ending, from: contentStart) else {
            addText(upTo: start)
            throw error("the tag is never closed: expected '\(String(decoding: ending, as: UTF8.self))'", line)
        }
        let end = contentEnd + ending.count
        let wholeLine = hasSigil && sigil != "&" && sigil != "{" ? standaloneLine(start..<end) : nil
        addText(upTo: wholeLine?.lowerBound ?? start)
        if wholeLine == nil, isLineStart(start) { nodes.append(.text([], startsLine: true)) }

        let words = source[contentStart..<contentEnd].split(whereSeparator: Self.isSpace)
        if sigil == "=" {
            guard words.count == 2 else { throw error("a change of delimiters takes two, as in {{=<% %>=}}", line) }
            opener = Array(words[0])
            closer = Array(words[1])
        } else if sigil != "!" {
            guard !words.isEmpty else { throw error("the tag has no name", line) }
            // Such a name is nearly always a tag that lost its end and ran on into the next.
            guard words.count == 1 else { throw error("a tag's name cannot hold a space; is a tag not closed?", line) }
            let indentation = wholeLine.map { Array(source[$0.lowerBound..<start]) }
            try addTag(sigil, named: String(decoding: words[0], as: UTF8.self), indentation: indentation)
        }
        advance(to: wholeLine?.upperBound ?? end)
    }

    private mutating func addTag(_ sigil: Unicode.Scalar, named name: String, indentation: [UInt8]?)
        throws(MustacheError)
    {
        let path = name == "." ? [] : name.split(separator: ".", omittingEmptySubsequences: false)
        let tag = MustacheTemplate.Tag(path: path.map { MustacheTemplate.Name(String($0)) }, line: line)
        switch sigil {
        case "#", "^":
            guard sections.count < maximumDepth else {
                throw error("sections nest more than \(maximumDepth) levels deep", line)
            }
            sections.append(OpenSection(name: name, tag: tag, isInverted: sigil == "^", preceding: nodes))
            nodes = []
        case "/":
            try closeSection(named: name)
        case ">":
            nodes.append(.partial(MustacheTemplate.Partial(name: name, indentation: indentation, line: line)))
        default:
            nodes.append(.variable(tag, isEscaped: sigil != "&" && sigil != "{"))
        }
    }

    private mutating func closeSection(named name: String) throws(MustacheError) {
        guard let section = sections.last else { throw error("'\(name)' closes no section", line) }
        guard section.name == name else {
            throw error("expected the end of '\(section.name)' from line \(section.tag.line), not of '\(name)'", line)
        }
        let node: Node = section.isInverted ? .invertedSection(section.tag, nodes) : .section(section.tag, nodes)
        nodes = sections.removeLast().preceding
        nodes.append(node)
    }

    private mutating func addText(upTo end: Int) {
        while position < end {
            let lineEnd = source[position..<end].firstIndex(of: Self.lineFeed).map { $0 + 1 } ?? end
            // An empty line is not indented, so that no line ends in spaces.
            let startsLine = isLineStart(position) && lineBreak(at: position) == nil
            nodes.append(.text(Array(source[position..<lineEnd]), startsLine: startsLine))
            advance(to: lineEnd)
        }
    }

    private mutating func advance(to end: Int) {
        line += source[position..<end].count { $0 == Self.lineFeed }
        position = end
    }

    /// The line of a tag that has only spaces beside it, with its line break. Such a line leaves no trace in the output.
    private func standaloneLine(_ tag: Range<Int>) -> Range<Int>? {
        var start = tag.lowerBound
        var end = tag.upperBound
        while start > position, Self.isBlank(source[start - 1]) { start -= 1 }
        guard isLineStart(start) else { return nil }
        while end < source.count, Self.isBlank(source[end]) { end += 1 }
        return end == source.count ? start..<end : lineBreak(at: end).map { start..<end + $0 }
    }

    private func isLineStart(_ index: Int) -> Bool { index == 0 || source[index - 1] == Self.lineFeed }

    /// The length of the line break that starts at `index`, if one does.
    private func lineBreak(at index: Int) -> Int? {
        source[index] == Self.lineFeed ? 1 : source[index...].starts(with: "\r\n".utf8) ? 2 : nil
    }

    private func find(_ mark: [UInt8], from start: Int) -> Int? {
        (start..<source.count).first { source[$0] == mark[0] && source[$0...].starts(with: mark) }
    }

    private func error(_ message: String, _ line: Int) -> MustacheError {
        MustacheError(message: message, template: name, line: line)
    }

    private static let lineFeed: UInt8 = UInt8(ascii: "\n")

    private static func isBlank(_ byte: UInt8) -> Bool { byte == 0x20 || byte == 0x09 }

    private static func isSpace(_ byte: UInt8) -> Bool {
        isBlank(byte) || byte == lineFeed || byte == UInt8(ascii: "\r")
    }
}
