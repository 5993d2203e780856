import ModelGenSchema

/// A user's text file as UTF-8, however it was saved.
package struct SourceText {
    package let path: FilePath
    /// With no byte order mark.
    package private(set) var bytes: [UInt8]
    /// Whether the file is UTF-16, so that what it says of its own encoding no longer holds.
    private(set) var isTranscoded: Bool = false

    package init(_ raw: [UInt8], path: FilePath) {
        self.path = path
        bytes = raw
        // Each format that we read starts with ASCII, so a zero byte gives UTF-16 away where no mark does.
        if raw.starts(with: [0xFF, 0xFE]) || (raw.count > 1 && raw[0] != 0 && raw[1] == 0) {
            transcode(highByte: 1)
        } else if raw.starts(with: [0xFE, 0xFF]) || (raw.count > 1 && raw[0] == 0 && raw[1] != 0) {
            transcode(highByte: 0)
        }
        while bytes.starts(with: [0xEF, 0xBB, 0xBF]) { bytes.removeFirst(3) }
    }

    private mutating func transcode(highByte: Int) {
        let units = stride(from: 0, to: bytes.count - 1, by: 2).map {
            UInt16(bytes[$0 + highByte]) << 8 | UInt16(bytes[$0 + 1 - highByte])
        }
        bytes = Array(String(decoding: units, as: UTF16.self).utf8)
        isTranscoded = true
    }

    package var string: String { String(decoding: bytes, as: UTF8.self) }

    /// The offset of the first byte from `start` on that is not white space.
    func endOfSpace(from start: Int = 0) -> Int {
        bytes[start...].firstIndex { $0 != 0x20 && $0 != 0x0A && $0 != 0x0D && $0 != 0x09 } ?? bytes.count
    }

    func offset(of text: String, from start: Int = 0) -> Int? {
        let first = text.utf8.first
        return (start..<bytes.count).first { bytes[$0] == first && bytes[$0...].starts(with: text.utf8) }
    }

    func error(_ message: String, line: Int = 0, column: Int = 0) -> Diagnostic {
        .error(message, at: SourcePosition(file: path, line: line, column: column))
    }

    /// Why the file does not parse, where the cause is plainer than a parser's message would be.
    package var plainFault: Diagnostic? {
        if endOfSpace() == bytes.count { return error("the file is empty") }
        let marker = "<<<<<<<"
        guard let start = bytes.starts(with: marker.utf8) ? 0 : offset(of: "\n" + marker).map({ $0 + 1 }) else {
            return nil
        }
        return error(
            "the file holds merge-conflict markers; resolve the conflict",
            line: bytes[..<start].count { $0 == 0x0A } + 1)
    }

    /// Blanks an XML declaration that libxml2 would refuse or be misled by: one after a blank line or a comment, or
    /// one that names an encoding that the bytes no longer have. Lines keep their numbers.
    mutating func mendXMLDeclaration() {
        var start = endOfSpace()
        while bytes[start...].starts(with: "<!--".utf8), let end = offset(of: "-->", from: start) {
            start = endOfSpace(from: end + 3)
        }
        guard bytes[start...].starts(with: "<?xml ".utf8), let end = offset(of: "?>", from: start) else { return }
        let declaration = bytes[start..<end].map { $0 | 0x20 }
        let claimsUTF16 = declaration.indices.contains { declaration[$0...].starts(with: "utf-16".utf8) }
        guard start > 0 || isTranscoded || claimsUTF16 else { return }
        for index in start..<end + 2 where bytes[index] != 0x0A { bytes[index] = 0x20 }
    }
}
