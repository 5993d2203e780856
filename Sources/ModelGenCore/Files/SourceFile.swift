import ModelGenSchema

#if canImport(FoundationEssentials)
    import FoundationEssentials
#else
    import Foundation
#endif

/// A file of the user's: a model, a configuration, a template, or Swift in an output folder.
///
/// This is the one place where such a file's bytes become text, which must be UTF-8. Only XML is parsed from `bytes`,
/// because it names its own encoding, which libxml2 reads.
package struct SourceFile {
    package let path: FilePath
    let bytes: [UInt8]

    /// Reads at most `limit` bytes.
    package init(_ path: FilePath, limit: Int = .max) throws(ToolError) {
        self.init(try FileSystem.read(path, limit: limit), path: path)
    }

    /// Bytes that stand for the file at `path`, which need not exist.
    package init(_ bytes: [UInt8], path: FilePath) {
        self.path = path
        self.bytes = bytes
    }

    /// The text, less the byte order mark that some editors put first.
    package func text() throws(Diagnostic) -> String {
        guard !FileSystem.holds(0, in: bytes) else {
            throw error("the file holds zero bytes, as UTF-16 does; save it as UTF-8")
        }
        guard let text = String(bytes: bytes, encoding: .utf8) else {
            throw error("this line is not valid UTF-8; save the file as UTF-8", line: firstInvalidLine)
        }
        guard text.unicodeScalars.first != "\u{FEFF}" else {
            throw error("the file starts with more than one byte order mark; save it as UTF-8 with none")
        }
        return text
    }

    /// Counted from 1. Foundation does not say where it gave up.
    private var firstInvalidLine: Int {
        let lines = bytes.split(separator: .lineFeed, omittingEmptySubsequences: false)
        return lines.prefix { String(decoding: $0, as: UTF8.self).utf8.elementsEqual($0) }.count + 1
    }

    func error(_ message: String, line: Int = 0, column: Int = 0) -> Diagnostic {
        .error(message, at: SourcePosition(file: path, line: line, column: column))
    }

    /// Why the file does not parse, where the cause is plainer than a parser's message would be.
    package var plainFault: Diagnostic? {
        // Of a file that is no text, the parser's own message is the better one.
        guard let text = try? text() else { return nil }
        if text.allSatisfy(\.isWhitespace) { return error("the file is empty") }
        let lines = text.utf8.split(separator: .lineFeed, omittingEmptySubsequences: false)
        return lines.firstIndex { $0.starts(with: "<<<<<<<".utf8) }.map {
            error("the file holds merge-conflict markers; resolve the conflict", line: $0 + 1)
        }
    }
}
