#if canImport(Glibc)
    import Glibc
#elseif canImport(Musl)
    import Musl
#else
    import Darwin
#endif

/// The ASCII characters that reading and laying out text look for.
extension UInt8 {
    package static var lineFeed: UInt8 { UInt8(ascii: "\n") }
    package static var carriageReturn: UInt8 { UInt8(ascii: "\r") }
    static var tab: UInt8 { UInt8(ascii: "\t") }
    package static var space: UInt8 { UInt8(ascii: " ") }
    static var quote: UInt8 { UInt8(ascii: "\"") }
    static var comma: UInt8 { UInt8(ascii: ",") }
    static var backslash: UInt8 { UInt8(ascii: "\\") }
}

extension [UInt8] {
    /// A line of a text, valid only while it is visited. Unlike a slice, it costs no reference counting.
    typealias Line = Slice<UnsafeBufferPointer<UInt8>>

    /// Visits each line, less its line feed. Unlike `split`, it builds no list of them.
    func forEachLine(_ body: (Line) -> Void) {
        withUnsafeBufferPointer { (bytes: UnsafeBufferPointer<UInt8>) in
            guard let base = bytes.baseAddress else { return }
            var start = 0
            while start < bytes.count {
                let found = memchr(base + start, Int32(UInt8.lineFeed), bytes.count - start)
                let end = found.map { UnsafeRawPointer($0) - UnsafeRawPointer(base) } ?? bytes.count
                body(bytes[start..<end])
                start = end + 1
            }
        }
    }

    /// Copies it in one piece.
    mutating func append(line: Line) {
        append(contentsOf: UnsafeBufferPointer(rebasing: line))
    }
}

extension Collection<UInt8> {
    /// How many columns this UTF-8 takes, at one for each Unicode scalar.
    var columnCount: Int { count(where: { !UTF8.isContinuation($0) }) }
}
