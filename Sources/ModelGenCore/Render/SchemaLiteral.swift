import ModelGenSchema

/// The model as the raw multi-line string that a generated schema holds.
///
/// It is the model's JSON, laid out for version control: each member and element that ends a line has a comma after it,
/// the last too, so that adding a property adds a line and changes none.
enum SchemaLiteral {
    /// Where the text and the closing delimiter stand in the built-in template.
    private static let margin: [UInt8] = Array("        ".utf8)

    static func text(of model: ModelDescription) -> String {
        let json = Array(ModelJSON.write(model).utf8)
        let marks = Array(repeating: UInt8(ascii: "#"), count: longestRunOfMarks(in: json) + 1)
        let quotes: [UInt8] = [.quote, .quote, .quote]
        var literal = marks + quotes + [.lineFeed]
        literal.reserveCapacity(2 * json.count)
        let hasDelete = FileSystem.holds(0x7F, in: json)
        json.forEachLine { append($0, hasDelete: hasDelete, to: &literal) }
        literal += margin + quotes + marks
        return String(decoding: literal, as: UTF8.self)
    }

    private static func append(_ line: [UInt8].Line, hasDelete: Bool, to literal: inout [UInt8]) {
        let isInner = line.first == .space
        let needsComma =
            isInner && line.last != .comma && line.last != UInt8(ascii: "[") && line.last != UInt8(ascii: "{")
        let start = literal.count
        literal += margin
        // JSON allows a bare DEL, and Swift does not.
        if hasDelete {
            literal += line.flatMap { $0 == 0x7F ? Array("\\u007f".utf8) : [$0] }
        } else {
            literal.append(line: line)
        }
        if needsComma { literal.append(.comma) }
        if literal.count - start > CodeLayout.width {
            literal.replaceSubrange(start..., with: wrapped(Array(literal[start...])))
        }
        literal.append(.lineFeed)
    }

    /// The line broken after commas, with the rest indented under its first member.
    private static func wrapped(_ line: [UInt8]) -> [UInt8] {
        let indentation = line.prefix { $0 == .space } + [.space]
        var lines: [[UInt8]] = [[]]
        for piece in pieces(of: line) {
            if let last = lines.last, !last.isEmpty, last.columnCount + piece.columnCount > CodeLayout.width {
                lines.append(Array(indentation))
            }
            lines[lines.count - 1] += piece
        }
        return Array(lines.joined(separator: [.lineFeed]))
    }

    /// The line split after each comma that is outside a string.
    private static func pieces(of line: [UInt8]) -> [ArraySlice<UInt8>] {
        var pieces: [ArraySlice<UInt8>] = []
        var start = 0
        var isInString = false
        var isEscaped = false
        for (index, byte) in line.enumerated() {
            if byte == .quote, !isEscaped { isInString.toggle() }
            isEscaped = !isEscaped && byte == .backslash
            if (byte == .comma && !isInString) || index == line.count - 1 {
                pieces.append(line[start...index])
                start = index + 1
            }
        }
        return pieces
    }

    /// With more marks than this, nothing in the text can end the literal or start an escape.
    private static func longestRunOfMarks(in text: [UInt8]) -> Int {
        guard FileSystem.holds(UInt8(ascii: "#"), in: text) else { return 0 }
        var longest = 0
        var run = 0
        for byte in text {
            run = byte == UInt8(ascii: "#") ? run + 1 : 0
            longest = max(longest, run)
        }
        return longest
    }
}
