import ModelGenCore
import ModelGenSchema

#if canImport(FoundationEssentials)
    import FoundationEssentials
#else
    import Foundation
#endif

/// A value of a `project.pbxproj`: a string, an array or a dictionary, with the bytes that it stands on.
///
/// Foundation reads this format too, but does not say where anything is, and writes it back without its comments and its
/// order. An edit that is to leave every other byte alone needs the places.
struct ProjectValue {
    /// An element of an array, or a key of a dictionary with its value.
    struct Entry {
        var key: String?
        var value: ProjectValue
        /// From its first byte to its comma or semicolon.
        var range: Range<Int> = 0..<0
    }

    /// Nil for an array or a dictionary.
    var string: String?
    var entries: [Entry] = []
    var range: Range<Int> = 0..<0

    subscript(key: String) -> ProjectValue? { entry(key)?.value }

    func entry(_ key: String) -> Entry? { entries.last { $0.key == key } }

    func strings(_ key: String) -> [String] { self[key]?.entries.compactMap(\.value.string) ?? [] }
}

/// Some tools save a project as XML or as JSON. Such a one is read without places, and so cannot be edited.
extension ProjectValue: Decodable {
    init(from decoder: any Decoder) throws {
        let container = try decoder.singleValueContainer()
        self.init()
        if let text = try? container.decode(String.self) {
            string = text
        } else if let elements = try? container.decode([ProjectValue].self) {
            entries = elements.map { Entry(value: $0) }
        } else if let members = try? container.decode([String: ProjectValue].self) {
            entries = members.sorted { $0.key < $1.key }.map { Entry(key: $0.key, value: $0.value) }
        }
    }

    /// Nil where the bytes are in neither form.
    static func decodingOtherForm(_ bytes: [UInt8]) -> ProjectValue? {
        guard bytes.starts(with: "<?xml".utf8) || bytes.starts(with: "bplist".utf8) else {
            return try? JSONDecoder().decode(ProjectValue.self, from: Data(bytes))
        }
        return try? PropertyListDecoder().decode(ProjectValue.self, from: Data(bytes))
    }
}

/// Reads the old-style property list in which Xcode saves a project.
struct ProjectParser {
    private let bytes: [UInt8]
    private let path: FilePath
    private var index: Int

    /// Xcode's own nest six deep.
    private static let deepest: Int = 32
    private static let marks: Set<UInt8> = Set("{}()<>=;,\"'".utf8)

    static func parse(_ bytes: [UInt8], path: FilePath) throws(Diagnostic) -> ProjectValue {
        var parser = ProjectParser(bytes: bytes, path: path, index: bytes.starts(with: "\u{FEFF}".utf8) ? 3 : 0)
        let root = try parser.value(depth: 0)
        try parser.skipSpace()
        guard parser.index == bytes.count else { throw parser.expected("the end of the file") }
        return root
    }

    private mutating func value(depth: Int) throws(Diagnostic) -> ProjectValue {
        guard depth < Self.deepest else { throw expected("less nesting") }
        try skipSpace()
        let start = index
        var value = ProjectValue()
        if take("{") {
            while try !takeAfterSpace("}") { value.entries.append(try member(depth: depth + 1)) }
        } else if take("(") {
            while try !takeAfterSpace(")") { value.entries.append(try element(depth: depth + 1)) }
        } else {
            value.string = try string()
        }
        value.range = start..<index
        return value
    }

    private mutating func member(depth: Int) throws(Diagnostic) -> ProjectValue.Entry {
        let start = index
        let key = try string()
        guard try takeAfterSpace("=") else { throw expected("'='") }
        let value = try value(depth: depth)
        guard try takeAfterSpace(";") else { throw expected("';'") }
        return ProjectValue.Entry(key: key, value: value, range: start..<index)
    }

    private mutating func element(depth: Int) throws(Diagnostic) -> ProjectValue.Entry {
        let value = try value(depth: depth)
        guard try takeAfterSpace(",") || isAt(")") else { throw expected("','") }
        return ProjectValue.Entry(value: value, range: value.range.lowerBound..<index)
    }

    private mutating func string() throws(Diagnostic) -> String {
        if take("\"") { return try rest(closedBy: "\"") }
        if take("'") { return try rest(closedBy: "'") }
        let start = index
        while index < bytes.count, bytes[index] > .space, !Self.marks.contains(bytes[index]), !isAt("/", "*") {
            index += 1
        }
        guard index > start else { throw expected("a name or a value") }
        return String(decoding: bytes[start..<index], as: UTF8.self)
    }

    private mutating func rest(closedBy quote: Unicode.Scalar) throws(Diagnostic) -> String {
        var text: [UInt8] = []
        while !take(quote) {
            let isEscaped = take("\\")
            guard index < bytes.count else { throw expected("a closing quote") }
            if isEscaped, take("n") {
                text.append(.lineFeed)
            } else if isEscaped, take("t") {
                text += "\t".utf8
            } else if isEscaped, isAt("U"), let scalar = scalar(in: bytes[(index + 1)...].prefix(4)) {
                text += String(scalar).utf8
                index += 5
            } else {
                text.append(bytes[index])
                index += 1
            }
        }
        return String(decoding: text, as: UTF8.self)
    }

    private func scalar(in digits: ArraySlice<UInt8>) -> Unicode.Scalar? {
        digits.count == 4
            ? UInt32(String(decoding: digits, as: UTF8.self), radix: 16).flatMap(Unicode.Scalar.init) : nil
    }

    /// Passes comments too.
    private mutating func skipSpace() throws(Diagnostic) {
        while index < bytes.count {
            if bytes[index] <= .space {
                index += 1
            } else if isAt("/", "/") {
                while index < bytes.count, !isAt("\n"), !isAt("\r") { index += 1 }
            } else if isAt("/", "*") {
                index += 2
                while index < bytes.count, !isAt("*", "/") { index += 1 }
                guard index < bytes.count else { throw expected("the end of a comment") }
                index += 2
            } else {
                return
            }
        }
    }

    private func isAt(_ mark: Unicode.Scalar) -> Bool { index < bytes.count && bytes[index] == UInt8(ascii: mark) }

    private func isAt(_ first: Unicode.Scalar, _ second: Unicode.Scalar) -> Bool {
        isAt(first) && index + 1 < bytes.count && bytes[index + 1] == UInt8(ascii: second)
    }

    private mutating func take(_ mark: Unicode.Scalar) -> Bool {
        guard isAt(mark) else { return false }
        index += 1
        return true
    }

    private mutating func takeAfterSpace(_ mark: Unicode.Scalar) throws(Diagnostic) -> Bool {
        try skipSpace()
        return take(mark)
    }

    private func expected(_ what: String) -> Diagnostic {
        .error(
            index < bytes.count ? "expected \(what)" : "the file ends too early",
            at: SourcePosition(file: path, line: bytes[..<index].count { $0 == .lineFeed } + 1))
    }
}
