/// Lays code and comments out for one place in a template, so that their lines end by column 120.
///
/// The template context uses it as it makes a value. What fits stays on one line. What does not is broken at its
/// outermost places first, and only a single name or literal can be too long after that.
struct CodeLayout {
    static let width: Int = 120
    private static let step: Int = 4

    /// The number of spaces before the line on which the value starts.
    let indentation: Int
    private let margin: String
    private let lineBreak: String

    init(indentation: Int) {
        self.indentation = indentation
        margin = String(repeating: " ", count: indentation)
        lineBreak = "\n" + margin
    }

    private var indented: CodeLayout { CodeLayout(indentation: indentation + Self.step) }

    /// The code as a template inserts it: the template indents the first line, and the others bring their indentation.
    ///
    /// Room is left for `prefix` and `suffix`, which the template writes before and after it.
    func text(of code: SwiftCode, after prefix: String = "", before suffix: String = "") -> String {
        let line = code.description
        if indentation + prefix.utf8.count + line.utf8.count + suffix.utf8.count <= Self.width { return line }
        let whole = lines(of: code, prefix: prefix, suffix: suffix).joined(separator: "\n").utf8
        return String(
            decoding: whole.dropFirst(indentation + prefix.utf8.count).dropLast(suffix.utf8.count), as: UTF8.self)
    }

    /// The same for several pieces of code, each starting a line.
    func text(ofEach codes: [SwiftCode]) -> String {
        var allFit = true
        let text = TextWriter.text { text in
            for index in codes.indices {
                if index > 0 { text.append(lineBreak) }
                let start = text.count
                codes[index].write(to: &text)
                if indentation + text.count - start > Self.width { allFit = false }
            }
        }
        return allFit ? text : codes.map { self.text(of: $0) }.joined(separator: lineBreak)
    }

    /// The lines of a doc comment, each with its `///` and without indentation.
    func docComment(_ text: String?) -> [String] {
        guard let text else { return [] }
        return SwiftLiteral.commentLines(text).flatMap { (line: String) -> [String] in
            let comment = line.isEmpty ? "///" : "/// " + line
            return fits(comment) ? [comment] : wrappedComment(line)
        }
    }

    private func wrappedComment(_ text: String) -> [String] {
        var lines: [String] = []
        var line = "///"
        for bytes in text.utf8.split(separator: .space, omittingEmptySubsequences: false) {
            let word = String(decoding: bytes, as: UTF8.self)
            if line != "///", !fits(line + " " + word) {
                guard !word.isEmpty else { continue }
                lines.append(line)
                line = "///"
            }
            line += " " + word
        }
        return lines + [line]
    }

    private func fits(_ line: String) -> Bool {
        let room = Self.width - indentation
        // Counting bytes is quicker, and nearly always decides.
        return line.utf8.count <= room || line.utf8.columnCount <= room
    }

    /// Each with its indentation. `prefix` starts the first, and `suffix` ends the last.
    private func lines(of code: SwiftCode, prefix: String = "", suffix: String = "") -> [String] {
        let line = prefix + code.description + suffix
        guard !fits(line) else { return [margin + line] }
        switch code {
        case .list(let opening, let items, let closing) where !items.isEmpty:
            return [margin + prefix + opening] + indented.lines(ofItems: items) + [margin + closing + suffix]
        case .chain(let parts, _):
            return parts.indices.flatMap { (index: Int) -> [String] in
                let end = index == parts.count - 1 ? suffix : ""
                return index == 0
                    ? lines(of: parts[index], prefix: prefix, suffix: end)
                    : indented.lines(of: parts[index], suffix: end)
            }
        case .block(let head, let body):
            return lines(of: head, prefix: prefix, suffix: " {") + indented.lines(of: body) + [margin + "}" + suffix]
        case .text, .pieces, .list:
            return [margin + line]
        }
    }

    /// All on one line, or else each on its own.
    private func lines(ofItems items: [SwiftCode]) -> [String] {
        let line = items.map(\.description).joined(separator: ", ")
        guard !fits(line) else { return [margin + line] }
        return items.indices.flatMap { lines(of: items[$0], suffix: $0 == items.count - 1 ? "" : ",") }
    }
}
