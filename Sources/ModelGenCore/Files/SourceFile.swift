import ModelGenSchema

#if canImport(FoundationEssentials)
    import FoundationEssentials
#else
    import Foundation
#endif

/// A file of the user's: a model, a configuration, a template, or Swift in an output folder.
///
/// This is the one place where such a file's bytes become text. Foundation does that: it takes UTF-8, and UTF-16 or
/// UTF-32 that starts with a byte order mark, and it drops the mark. Only XML is parsed from `bytes`, because it names
/// its own encoding, which libxml2 reads.
package struct SourceFile {
    package let path: FilePath
    let bytes: [UInt8]
    /// False for a pipe, which can be read only once, and for bytes that came from memory.
    private let isOnDisk: Bool

    /// Reads at most `limit` bytes.
    package init(_ path: FilePath, limit: Int = .max) throws(ToolError) {
        self.path = path
        bytes = try FileSystem.read(path, limit: limit)
        isOnDisk = FileSystem.isRegularFile(path)
    }

    /// Bytes that stand for the file at `path`, which need not exist.
    package init(_ bytes: [UInt8], path: FilePath) {
        self.path = path
        self.bytes = bytes
        isOnDisk = false
    }

    package func text() throws(Diagnostic) -> String { try decoded().text }

    /// The text, and whether it was saved as UTF-8, which is all that the Swift compiler takes.
    package func decoded() throws(Diagnostic) -> (text: String, isUTF8: Bool) {
        var encoding = String.Encoding.utf8
        let text: String
        do {
            text = try withPathOnDisk { try String(contentsOfFile: $0.string, usedEncoding: &encoding) }
        } catch let failure as ToolError {
            throw failure.diagnostics[0]
        } catch {
            throw notText
        }
        guard !text.utf8.contains(0), text.unicodeScalars.first != "\u{FEFF}" else { throw notText }
        return (text, encoding == .utf8)
    }

    /// Foundation tells encodings apart only as it reads a regular file, so other bytes are lent to it in one.
    private func withPathOnDisk(_ read: (FilePath) throws -> String) throws -> String {
        if isOnDisk { return try read(path) }
        let copy = FilePath(FileManager.default.temporaryDirectory.path).appending("modelgen-\(UUID())")
        try FileSystem.create(copy, holding: bytes, for: copy)
        defer { try? FileSystem.remove(copy) }
        return try read(copy)
    }

    /// Why the bytes are no text that modelgen reads, since Foundation's error says neither why nor where.
    private var notText: Diagnostic {
        if bytes.contains(0) {
            return error("the file holds zero bytes, as UTF-16 with no byte order mark does; save it as UTF-8")
        }
        let lines = bytes.split(separator: .lineFeed, omittingEmptySubsequences: false)
        guard let index = lines.firstIndex(where: { !String(decoding: $0, as: UTF8.self).utf8.elementsEqual($0) })
        else { return error("the file starts with more than one byte order mark; save it as UTF-8 with none") }
        return error("this line is not valid UTF-8; save the file as UTF-8", line: index + 1)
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
