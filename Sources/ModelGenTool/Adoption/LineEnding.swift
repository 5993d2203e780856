import ModelGenCore

/// How a file ends its lines, so that text which is added to it can end them alike.
enum LineEnding {
    case lineFeed, carriageReturnLineFeed

    /// That of the first line.
    init(of bytes: [UInt8]) {
        self = bytes.prefix { $0 != .lineFeed }.last == .carriageReturn ? .carriageReturnLineFeed : .lineFeed
    }

    func applied(to text: [UInt8]) -> [UInt8] {
        let lines = text.split(separator: .lineFeed, omittingEmptySubsequences: false)
        let ending: [UInt8] = self == .lineFeed ? [.lineFeed] : [.carriageReturn, .lineFeed]
        return Array(lines.map { $0.last == .carriageReturn ? $0.dropLast() : $0 }.joined(separator: ending))
    }
}
