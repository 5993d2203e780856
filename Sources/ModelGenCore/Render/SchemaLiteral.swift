import ModelGenSchema

/// The model as the raw multi-line string that a generated schema holds.
enum SchemaLiteral {
    /// Where the text and the closing delimiter stand in the built-in template.
    private static let margin: [UInt8] = Array("        ".utf8)

    static func text(of model: ModelDescription) -> String {
        let json = Array(ModelJSON.write(model).utf8)
        let marks = Array(repeating: UInt8(ascii: "#"), count: longestRunOfMarks(in: json) + 1)
        let quotes = Array("\"\"\"".utf8)
        var literal = marks + quotes
        for line in json.split(separator: UInt8(ascii: "\n")) {
            literal.append(UInt8(ascii: "\n"))
            literal += margin
            // JSON allows a bare DEL, and Swift does not.
            literal += line.contains(0x7F) ? line.flatMap { $0 == 0x7F ? Array("\\u007f".utf8) : [$0] }[...] : line
        }
        literal += [UInt8(ascii: "\n")] + margin + quotes + marks
        return String(decoding: literal, as: UTF8.self)
    }

    /// With more marks than this, nothing in the text can end the literal or start an escape.
    private static func longestRunOfMarks(in text: [UInt8]) -> Int {
        var longest = 0
        var run = 0
        for byte in text {
            run = byte == UInt8(ascii: "#") ? run + 1 : 0
            longest = max(longest, run)
        }
        return longest
    }
}
