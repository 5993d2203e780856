/// Breaks one line of Swift that is too long, where a person would.
///
/// It breaks only at places where Swift ignores a line end: inside brackets, after an attribute, and beside an operator.
/// It understands just the code that templates ordinarily write, and leaves alone a line with anything else in it: a
/// trailing comment, a regular expression, an interpolation or a directive.
struct LineBreaker {
    typealias Text = [UInt8]

    private static let indentationStep: Text = Array("    ".utf8)
    /// Brackets around less than this, such as those of `private(set)`, are not worth lines of their own.
    private static let leastGroupLength: Int = 12
    /// How often the parts of a line are broken again. Real code needs less, and a user's template can write any line.
    private static let maximumDepth: Int = 12

    private let depth: Int
    private let indentation: Text
    private let code: Text
    /// The pairs of brackets that no other pair encloses, each from its opening one to its closing one.
    private var groups: [ClosedRange<Int>] = []
    /// The places that are outside all brackets and strings.
    private var topLevel: [Int] = []

    /// The line as one or more lines.
    static func lines(of line: some Collection<UInt8>) -> [Text] {
        let indentation = Array(line.prefix { $0 == .space || $0 == .tab })
        return lines(of: Array(line.dropFirst(indentation.count)), indentation: indentation, depth: 0)
    }

    private static func lines(of code: Text, indentation: Text, depth: Int) -> [Text] {
        let line = indentation + code
        guard line.columnCount > SourceFormatter.width, depth < maximumDepth else { return [line] }
        if code.starts(with: "/// ".utf8) { return commentLines(of: code.dropFirst(4), indentation: indentation) }
        guard let breaker = LineBreaker(code: code, indentation: indentation, depth: depth) else { return [line] }
        return breaker.afterAttribute() ?? breaker.insideBraces() ?? breaker.before(" ?? ") ?? breaker.insideBrackets()
            ?? breaker.beforeChainedCall() ?? breaker.before(" as? ") ?? breaker.after(" = ") ?? breaker.before(" -> ")
            ?? breaker.before(" where ")
            ?? breaker.after(": ") ?? [line]
    }

    private static func commentLines(of text: ArraySlice<UInt8>, indentation: Text) -> [Text] {
        let start = indentation + "///".utf8
        var lines = [start]
        for word in text.split(separator: .space, omittingEmptySubsequences: false) {
            if let line = lines.last, line != start, line.columnCount + 1 + word.columnCount > SourceFormatter.width {
                guard !word.isEmpty else { continue }
                lines.append(start)
            }
            lines[lines.count - 1] += [.space] + word
        }
        return lines
    }

    /// Nil for code that it does not understand.
    private init?(code: Text, indentation: Text = [], depth: Int = 0) {
        self.depth = depth
        self.code = code
        self.indentation = indentation
        var openings: [Int] = []
        var isInString = false
        var isEscaped = false
        for (index, byte) in code.enumerated() {
            if isInString {
                if isEscaped, byte == UInt8(ascii: "(") { return nil }
                isInString = isEscaped || byte != .quote
                isEscaped = !isEscaped && byte == .backslash
                continue
            }
            switch Unicode.Scalar(byte) {
            case "\"":
                isInString = true
            case "/", "#":
                return nil
            case "`" where !isEscapedName(at: index):
                return nil
            case "(", "[", "{":
                openings.append(index)
            case ")", "]", "}":
                if let opening = openings.popLast(), openings.isEmpty { groups.append(opening...index) }
            default:
                if openings.isEmpty { topLevel.append(index) }
            }
        }
        if isInString { return nil }
    }

    /// Whether the backtick here stands at one end of a single word. Between others, a name can hold spaces and commas.
    private func isEscapedName(at index: Int) -> Bool {
        func reachesBacktick(_ bytes: some Collection<UInt8>) -> Bool {
            bytes.first { !isLetter($0) } == UInt8(ascii: "`")
        }
        return reachesBacktick(code[(index + 1)...]) || reachesBacktick(code[..<index].reversed())
    }

    // MARK: The places to break, each nil where the line has none

    /// `@objc(name)` goes on a line of its own.
    private func afterAttribute() -> [Text]? {
        guard code.starts(with: "@objc(".utf8), let end = groups.first?.upperBound, end + 1 < code.count else {
            return nil
        }
        return [indentation + code[...end]] + lines(code[(end + 1)...], deeper: false)
    }

    /// `func f() { body }` becomes three lines.
    private func insideBraces() -> [Text]? {
        guard let group = groups.last, group.upperBound == code.count - 1, code[group.lowerBound] == UInt8(ascii: "{"),
            group.count > 2
        else { return nil }
        return lines(code[...group.lowerBound], deeper: false) + lines(inside(group), deeper: true)
            + [indentation + code[group.upperBound...]]
    }

    /// The contents of the longest parentheses or list go on a line of their own, or else on a line each.
    private func insideBrackets() -> [Text]? {
        let candidates = groups.filter { code[$0.lowerBound] != UInt8(ascii: "{") && $0.count >= Self.leastGroupLength }
        guard let group = candidates.max(by: { $0.count < $1.count }) else { return nil }
        let contents = inside(group)
        let fits = indentation.count + Self.indentationStep.count + contents.columnCount <= SourceFormatter.width
        let elements = fits ? [contents] : LineBreaker(code: Array(contents))?.elements() ?? [contents]
        return lines(code[...group.lowerBound], deeper: false) + elements.flatMap { lines($0, deeper: true) }
            + lines(code[group.upperBound...], deeper: false)
    }

    /// `a.map { … }.filter { … }` is broken before the second dot.
    private func beforeChainedCall() -> [Text]? {
        let starts = groups.map { $0.upperBound + 1 }
        let place = starts.last { $0 + 1 < code.count && code[$0] == UInt8(ascii: ".") && isLetter(code[$0 + 1]) }
        return place.map(broken(before:))
    }

    private func before(_ mark: String) -> [Text]? {
        place(of: mark).map(broken(before:))
    }

    private func after(_ mark: String) -> [Text]? {
        place(of: mark).map { $0 + mark.utf8.count }.map {
            [indentation + Self.trimmed(code[..<$0])] + lines(code[$0...], deeper: true)
        }
    }

    // MARK: Parts of the line

    private func broken(before place: Int) -> [Text] {
        lines(code[..<place], deeper: false) + lines(code[place...], deeper: true)
    }

    private func isLetter(_ byte: UInt8) -> Bool { Character(Unicode.Scalar(byte)).isLetter }

    private func place(of mark: String) -> Int? {
        topLevel.first { $0 > 0 && $0 + mark.utf8.count < code.count && code[$0...].starts(with: mark.utf8) }
    }

    private func inside(_ group: ClosedRange<Int>) -> ArraySlice<UInt8> {
        code[(group.lowerBound + 1)..<group.upperBound]
    }

    /// The code split after each comma, except those between a type's generic arguments.
    private func elements() -> [ArraySlice<UInt8>] {
        var elements: [ArraySlice<UInt8>] = []
        var start = 0
        var genericDepth = 0
        for index in topLevel where index > 0 {
            switch Unicode.Scalar(code[index]) {
            case "<" where code[index - 1] != .space && code[index - 1] != UInt8(ascii: "."): genericDepth += 1
            case ">" where genericDepth > 0: genericDepth -= 1
            case "," where genericDepth == 0:
                elements.append(code[start...index])
                start = index + 1
            default: break
            }
        }
        return start < code.count ? elements + [code[start...]] : elements
    }

    private func lines(_ part: ArraySlice<UInt8>, deeper: Bool) -> [Text] {
        Self.lines(
            of: Array(Self.trimmed(part)), indentation: deeper ? indentation + Self.indentationStep : indentation,
            depth: depth + 1)
    }

    private static func trimmed(_ part: ArraySlice<UInt8>) -> ArraySlice<UInt8> {
        var part = part.drop { $0 == .space }
        while part.last == .space { part.removeLast() }
        return part
    }
}
