/// Makes one string of many short pieces.
///
/// Appending to a `String` takes about 190 instructions for each piece, and laying out code is little else. This copies
/// the bytes into the string's own storage instead.
struct TextWriter {
    /// The bytes that were appended, whether or not there was room for them.
    private(set) var count: Int = 0
    private let buffer: UnsafeMutableBufferPointer<UInt8>

    /// The text that `body` appends. It is called a second time if that is longer than `capacity`.
    static func text(capacity: Int = CodeLayout.width, _ body: (inout TextWriter) -> Void) -> String {
        var needed = 0
        let text = String(unsafeUninitializedCapacity: capacity) { buffer in
            var writer = TextWriter(buffer: UnsafeMutableBufferPointer(rebasing: buffer[..<capacity]))
            body(&writer)
            needed = writer.count
            return needed <= capacity ? needed : 0
        }
        return needed <= capacity ? text : Self.text(capacity: needed, body)
    }

    mutating func append(_ piece: String) {
        let start = count
        count += piece.utf8.count
        guard count <= buffer.count, let base = buffer.baseAddress else { return }
        var piece = piece
        piece.withUTF8 { bytes in
            if let source = bytes.baseAddress { (base + start).initialize(from: source, count: bytes.count) }
        }
    }
}
