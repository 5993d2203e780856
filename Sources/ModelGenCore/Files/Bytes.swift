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
    /// Visits each line, less its line feed. Unlike `split`, it builds no list of them.
    func forEachLine(_ body: (ArraySlice<UInt8>) -> Void) {
        var start = 0
        for (end, byte) in enumerated() where byte == .lineFeed {
            body(self[start..<end])
            start = end + 1
        }
        if start < count { body(self[start...]) }
    }
}

extension Collection<UInt8> {
    /// How many columns this UTF-8 takes, at one for each Unicode scalar.
    var columnCount: Int { count(where: { !UTF8.isContinuation($0) }) }
}
