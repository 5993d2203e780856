/// Drops the blank lines that a reader would not have left: after an opening brace, before a closing one, and after
/// another. So a template can put one before every member, without knowing which of its parts are empty.
///
/// It changes no other line, and nothing inside a multi-line string.
struct BlankLineFilter {
    private var output: [UInt8] = []
    /// The delimiter that ends the multi-line string which the last line began or continued.
    private var openLiteral: [UInt8]?
    private var hasPendingBlankLine: Bool = false
    private var followsOpeningBrace: Bool = false

    static func apply(to source: [UInt8]) -> String {
        var filter = BlankLineFilter()
        filter.output.reserveCapacity(source.count)
        source.forEachLine { filter.add($0, endsInLineFeed: $0.endIndex < source.count) }
        if filter.hasPendingBlankLine { filter.output.append(.lineFeed) }
        return String(decoding: filter.output, as: UTF8.self)
    }

    private mutating func add(_ line: [UInt8].Line, endsInLineFeed: Bool) {
        let code = line.drop { $0 == .space || $0 == .tab }
        if let delimiter = openLiteral {
            if code.starts(with: delimiter) { openLiteral = Self.literalOpened(by: code.dropFirst(delimiter.count)) }
            output.append(line: line)
        } else if code.isEmpty {
            hasPendingBlankLine = !followsOpeningBrace
            return
        } else {
            if hasPendingBlankLine, code.first != UInt8(ascii: "}") { output.append(.lineFeed) }
            hasPendingBlankLine = false
            followsOpeningBrace = code.last == UInt8(ascii: "{")
            openLiteral = Self.literalOpened(by: code)
            output.append(line: line)
        }
        if endsInLineFeed { output.append(.lineFeed) }
    }

    /// The closing delimiter of the multi-line string that begins at the end of this code, if one does.
    private static func literalOpened(by code: [UInt8].Line) -> [UInt8]? {
        guard code.last == .quote || code.last == .space, !code.starts(with: "//".utf8) else { return nil }
        let end = code.reversed().drop { $0 == .space }
        guard end.starts(with: [.quote, .quote, .quote]) else { return nil }
        return [.quote, .quote, .quote] + end.dropFirst(3).prefix { $0 == UInt8(ascii: "#") }
    }
}
