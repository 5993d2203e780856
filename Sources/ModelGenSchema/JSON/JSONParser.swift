/// Parses UTF-8 JSON, with comments and trailing commas.
///
/// Foundation's parsers report neither where a value stands nor that a key is repeated, and messages need both.
package struct JSONParser {
    package struct Failure: Error, Sendable {
        package var message: String
        package var location: JSONValue.Location
    }

    private let bytes: [UInt8]
    private var offset: Int = 0
    private var line: Int = 1
    private var lineStart: Int = 0

    package static func parse(_ bytes: [UInt8]) throws(Failure) -> JSONValue {
        var parser = JSONParser(bytes: bytes)
        let value = try parser.value(depth: 0)
        try parser.skipSpace()
        guard parser.next == nil else { throw parser.unexpected(instead: "the end of the text") }
        return value
    }

    private var next: UInt8? { offset < bytes.count ? bytes[offset] : nil }

    private var location: JSONValue.Location { JSONValue.Location(line: line, column: offset - lineStart + 1) }

    private mutating func take(_ character: Unicode.Scalar) -> Bool {
        guard next == UInt8(ascii: character) else { return false }
        offset += 1
        return true
    }

    private mutating func take(word: String) -> Bool {
        guard bytes[offset...].starts(with: word.utf8) else { return false }
        offset += word.utf8.count
        return true
    }

    private func unexpected(instead expected: String) -> Failure {
        guard next != nil else {
            return Failure(message: "the text is cut off: it ends where \(expected) should follow", location: location)
        }
        let found: Unicode.Scalar =
            String(decoding: bytes[offset...].prefix(4), as: UTF8.self).unicodeScalars.first ?? " "
        let shown: String = found.value < 0x20 ? found.escaped(asASCII: true) : String(found)
        return Failure(message: "expected \(expected), found '\(shown)'", location: location)
    }

    // MARK: Values

    private mutating func value(depth: Int) throws(Failure) -> JSONValue {
        try skipSpace()
        let start: JSONValue.Location = location
        let content: JSONValue.Content
        switch next {
        case UInt8(ascii: "\""):
            content = .string(try string())
        case UInt8(ascii: "{"), UInt8(ascii: "["):
            guard depth < Limits.depth else {
                throw Failure(message: "JSON is nested more than \(Limits.depth) levels deep", location: start)
            }
            content = next == UInt8(ascii: "{") ? try object(depth: depth + 1) : try array(depth: depth + 1)
        case UInt8(ascii: "t") where take(word: "true"): content = .bool(true)
        case UInt8(ascii: "f") where take(word: "false"): content = .bool(false)
        case UInt8(ascii: "n") where take(word: "null"): content = .null
        default: content = .number(try number())
        }
        return JSONValue(content: content, location: start)
    }

    private mutating func object(depth: Int) throws(Failure) -> JSONValue.Content {
        offset += 1
        var members: [JSONValue.Member] = []
        while try hasElement(before: "}", isFirst: members.isEmpty) {
            let start: JSONValue.Location = location
            guard next == UInt8(ascii: "\"") else { throw unexpected(instead: "a key in double quotes") }
            let key: String = try string()
            try skipSpace()
            guard take(":") else { throw unexpected(instead: "':'") }
            members.append(JSONValue.Member(key: key, location: start, value: try value(depth: depth)))
        }
        return .object(members)
    }

    private mutating func array(depth: Int) throws(Failure) -> JSONValue.Content {
        offset += 1
        var elements: [JSONValue] = []
        while try hasElement(before: "]", isFirst: elements.isEmpty) { elements.append(try value(depth: depth)) }
        return .array(elements)
    }

    /// Moves to the next element of a list or an object, or past its end.
    private mutating func hasElement(before end: Unicode.Scalar, isFirst: Bool) throws(Failure) -> Bool {
        try skipSpace()
        if take(end) { return false }
        if isFirst { return true }
        guard take(",") else { throw unexpected(instead: "',' or '\(end)'") }
        try skipSpace()
        return !take(end)
    }

    private mutating func number() throws(Failure) -> String {
        let start: Int = offset
        _ = take("-")
        if !take("0") { try digits(expected: offset == start ? "a value" : "a digit") }
        if take(".") { try digits(expected: "a digit") }
        if take("e") || take("E") {
            _ = take("+") || take("-")
            try digits(expected: "a digit")
        }
        return String(decoding: bytes[start..<offset], as: UTF8.self)
    }

    private mutating func digits(expected: String) throws(Failure) {
        let start: Int = offset
        while let byte = next, byte >= UInt8(ascii: "0"), byte <= UInt8(ascii: "9") { offset += 1 }
        guard offset > start else { throw unexpected(instead: expected) }
    }

    // MARK: Strings

    private mutating func string() throws(Failure) -> String {
        offset += 1
        var text: String = try plainRun()
        while !take("\"") {
            guard take("\\") else { throw unexpected(instead: "a closing quote") }
            text.unicodeScalars.append(try escape())
            text += try plainRun()
        }
        return text
    }

    /// The characters up to the next quote, backslash or control character.
    private mutating func plainRun() throws(Failure) -> String {
        let start: Int = offset
        var highBits: UInt8 = 0
        while let byte = next, byte >= 0x20, byte != UInt8(ascii: "\""), byte != UInt8(ascii: "\\") {
            highBits |= byte
            offset += 1
        }
        let text = String(decoding: bytes[start..<offset], as: UTF8.self)
        // Decoding repairs what is not UTF-8, and so changes the bytes.
        guard highBits < 0x80 || next == nil || text.utf8.elementsEqual(bytes[start..<offset]) else {
            offset = start
            throw Failure(message: "this string is not valid UTF-8; save the file as UTF-8", location: location)
        }
        return text
    }

    private mutating func escape() throws(Failure) -> Unicode.Scalar {
        for plain in "\"\\/".unicodeScalars where take(plain) { return plain }
        for (letter, meaning) in zip("bfnrt".unicodeScalars, "\u{8}\u{C}\n\r\t".unicodeScalars) where take(letter) {
            return meaning
        }
        let start: JSONValue.Location = location
        guard take("u") else { throw unexpected(instead: "an escape (a backslash itself is written '\\\\')") }
        var code: UInt32 = try hexadecimalUnit()
        if (0xD800..<0xDC00).contains(code), take(word: "\\u") {
            let low: UInt32 = try hexadecimalUnit()
            if (0xDC00..<0xE000).contains(low) { code = 0x10000 + (code - 0xD800) << 10 + (low - 0xDC00) }
        }
        guard let scalar = Unicode.Scalar(code) else {
            throw Failure(message: "this escape is half of a surrogate pair", location: start)
        }
        return scalar
    }

    private mutating func hexadecimalUnit() throws(Failure) -> UInt32 {
        var unit: UInt32 = 0
        for _ in 0..<4 {
            guard let byte = next, let digit = Character(Unicode.Scalar(byte)).hexDigitValue else {
                throw unexpected(instead: "a hexadecimal digit")
            }
            unit = unit << 4 | UInt32(digit)
            offset += 1
        }
        return unit
    }

    // MARK: Space and comments

    private mutating func skipSpace() throws(Failure) {
        while let byte = next {
            switch byte {
            case UInt8(ascii: " "), UInt8(ascii: "\t"):
                offset += 1
            case UInt8(ascii: "\n"), UInt8(ascii: "\r"):
                advance()
            case UInt8(ascii: "/") where take(word: "//"):
                while let byte = next, byte != UInt8(ascii: "\n"), byte != UInt8(ascii: "\r") { offset += 1 }
            case UInt8(ascii: "/") where take(word: "/*"):
                while !take(word: "*/") {
                    guard next != nil else { throw unexpected(instead: "the end of a comment") }
                    advance()
                }
            default:
                return
            }
        }
    }

    /// Moves on by one byte, counting LF, CRLF and CR as one line each.
    private mutating func advance() {
        let byte: UInt8 = bytes[offset]
        offset += 1
        if byte == UInt8(ascii: "\n") || (byte == UInt8(ascii: "\r") && next != UInt8(ascii: "\n")) {
            (line, lineStart) = (line + 1, offset)
        }
    }
}
