/// Tidies what a template wrote, so that no template has to know how long a name is or which of its parts are empty.
///
/// It breaks lines that are too long, and drops the blank lines that a reader would not have left: after an opening
/// brace, before a closing one, and after another. It changes nothing inside a multi-line string.
struct SourceFormatter {
    /// The column by which lines end, unless a name or a literal is too long for that.
    static let width: Int = 120

    private var output: [UInt8] = []
    /// The delimiter that ends the multi-line string which the last line began or continued.
    private var openLiteral: [UInt8]?
    private var hasPendingBlankLine: Bool = false
    private var followsOpeningBrace: Bool = false

    static func format(_ source: [UInt8]) -> String {
        var formatter = SourceFormatter()
        formatter.output.reserveCapacity(source.count)
        source.forEachLine { formatter.add($0, endsInLineFeed: $0.endIndex < source.count) }
        if formatter.hasPendingBlankLine { formatter.output.append(.lineFeed) }
        return String(decoding: formatter.output, as: UTF8.self)
    }

    private mutating func add(_ line: ArraySlice<UInt8>, endsInLineFeed: Bool) {
        let code = line.drop { $0 == .space || $0 == .tab }
        if let delimiter = openLiteral {
            if code.starts(with: delimiter) { openLiteral = Self.literalOpened(by: code.dropFirst(delimiter.count)) }
            output += line
        } else if code.isEmpty {
            hasPendingBlankLine = !followsOpeningBrace
            return
        } else {
            if hasPendingBlankLine, code.first != UInt8(ascii: "}") { output.append(.lineFeed) }
            hasPendingBlankLine = false
            followsOpeningBrace = code.last == UInt8(ascii: "{")
            openLiteral = Self.literalOpened(by: code)
            if line.count > Self.width, openLiteral == nil {
                output += LineBreaker.lines(of: line).joined(separator: [.lineFeed])
            } else {
                output += line
            }
        }
        if endsInLineFeed { output.append(.lineFeed) }
    }

    /// The closing delimiter of the multi-line string that begins at the end of this code, if one does.
    private static func literalOpened(by code: ArraySlice<UInt8>) -> [UInt8]? {
        guard code.last == .quote || code.last == .space, !code.starts(with: "//".utf8) else { return nil }
        let end = code.reversed().drop { $0 == .space }
        guard end.starts(with: [.quote, .quote, .quote]) else { return nil }
        return [.quote, .quote, .quote] + end.dropFirst(3).prefix { $0 == UInt8(ascii: "#") }
    }
}
