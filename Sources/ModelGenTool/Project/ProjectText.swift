import ModelGenCore

/// Edits to the text of a project. Each adds, removes or replaces whole entries, laid out like those around them.
///
/// Places are those of the original text, since all the edits are made at once.
struct ProjectText {
    private let original: [UInt8]
    private var edits: [(range: Range<Int>, text: String)] = []

    init(_ original: [UInt8]) {
        self.original = original
    }

    var bytes: [UInt8] {
        let ending = LineEnding(of: original)
        var result: [UInt8] = []
        var start = 0
        let ordered = edits.sorted {
            ($0.range.lowerBound, $0.range.upperBound, $0.text) < ($1.range.lowerBound, $1.range.upperBound, $1.text)
        }
        for edit in ordered {
            if start < edit.range.lowerBound { result += original[start..<edit.range.lowerBound] }
            result += ending.applied(to: Array(edit.text.utf8))
            start = max(start, edit.range.upperBound)
        }
        return result + original[start...]
    }

    /// A string as Xcode writes it, which is bare only if it is plain enough.
    static func quoted(_ text: String) -> String {
        let isPlain = text.allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber || "_./".contains($0)) }
        guard !isPlain || text.isEmpty else { return text }
        let escapes: [Unicode.Scalar: String] = ["\"": "\\\"", "\\": "\\\\", "\n": "\\n", "\t": "\\t"]
        return "\"" + text.unicodeScalars.map { escapes[$0] ?? String($0) }.joined() + "\""
    }

    func text(of entry: ProjectValue.Entry) -> String { String(decoding: original[entry.range], as: UTF8.self) }

    mutating func replace(_ entry: ProjectValue.Entry, with text: String) { edits.append((entry.range, text)) }

    mutating func remove(_ entry: ProjectValue.Entry) { edits.append((lines(of: entry.range) ?? entry.range, "")) }

    /// `text` ends in its own comma or semicolon. Without an entry to follow, it comes last.
    mutating func insert(_ text: String, into list: ProjectValue, after previous: ProjectValue.Entry? = nil) {
        guard let previous = previous ?? list.entries.last else {
            let closer = list.range.upperBound - 1
            guard let start = lineStart(before: closer) else { return insert(text + " ", at: closer) }
            return insert(
                indented(text, by: String(decoding: original[start..<closer], as: UTF8.self) + "\t"), at: start)
        }
        // The last element of an array need not have a comma.
        guard ",;".utf8.contains(original[previous.range.upperBound - 1]) else { return insert(text, before: previous) }
        guard let lines = lines(of: previous.range) else { return insert(" " + text, at: previous.range.upperBound) }
        insert(indented(text, like: previous, from: lines.lowerBound), at: lines.upperBound)
    }

    mutating func insert(_ text: String, before next: ProjectValue.Entry) {
        guard let start = lineStart(before: next.range.lowerBound) else {
            return insert(text + " ", at: next.range.lowerBound)
        }
        insert(indented(text, like: next, from: start), at: start)
    }

    /// Adds a last section to the objects, between the comments by which Xcode marks one.
    mutating func append(_ text: String, asSection name: String, to objects: ProjectValue) {
        guard let start = lineStart(before: objects.range.upperBound - 1) else { return insert(text, into: objects) }
        insert("\n/* Begin \(name) section */\n\(indented(text, by: "\t\t"))/* End \(name) section */\n", at: start)
    }

    private mutating func insert(_ text: String, at offset: Int) { edits.append((offset..<offset, text)) }

    private func indented(_ text: String, like entry: ProjectValue.Entry, from lineStart: Int) -> String {
        indented(text, by: String(decoding: original[lineStart..<entry.range.lowerBound], as: UTF8.self))
    }

    private func indented(_ text: String, by indent: String) -> String {
        text.split(separator: "\n").map { indent + $0 + "\n" }.joined()
    }

    /// Nil where more than its indent precedes the offset on its line.
    private func lineStart(before offset: Int) -> Int? {
        let start = offset - original[..<offset].reversed().prefix(while: Self.isBlank).count
        return start > 0 && original[start - 1] == .lineFeed ? start : nil
    }

    /// Nil where the bytes share a line with anything else.
    private func lines(of range: Range<Int>) -> Range<Int>? {
        let end = original[range.upperBound...].prefix(while: Self.isBlank).endIndex
        guard let start = lineStart(before: range.lowerBound), end < original.count, original[end] == .lineFeed else {
            return nil
        }
        return start..<(end + 1)
    }

    private static func isBlank(_ byte: UInt8) -> Bool { byte <= .space && byte != .lineFeed }
}
