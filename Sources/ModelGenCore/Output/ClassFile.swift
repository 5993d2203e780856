import ModelGenSchema

/// Looks into a class file that the user has edited, far enough to see what the class inherits from.
enum ClassFile {
    private struct Token {
        var text: String
        var line: Int
    }

    /// A warning where the file no longer fits the model. The class may also have moved to another file.
    static func fault(
        in file: OutputFolder.File, named wanted: String, class name: String, superclass: String
    ) -> Diagnostic? {
        let tokens = tokens(of: file.bytes)
        let (name, superclass): (String, String) = (name.filter { $0 != "`" }, superclass.filter { $0 != "`" })
        guard let start = declaration(of: name, in: tokens) else {
            guard file.name != wanted else { return nil }
            return .warning(
                "the class is now \(name); rename it, and this file to \(wanted)", at: SourcePosition(file: file.path))
        }
        var rest = tokens[(start + 2)...]
        var found: String?
        // The last name of `: Module.Base`.
        while rest.first?.text == (found == nil ? ":" : "."), let next = rest.dropFirst().first {
            (found, rest) = (next.text, rest.dropFirst(2))
        }
        guard found != superclass else { return nil }
        let remedy =
            found == "NSManagedObject" && superclass == "ManagedObject"
            ? "for Core Data pass --backend coredata; for modelgen's runtime edit this line"
            : "edit this line, or list \(name) under ownClasses"
        return .warning(
            "wrong superclass: \(name) inherits from \(found ?? "nothing"), not from \(superclass); \(remedy)",
            at: SourcePosition(file: file.path, line: tokens[start].line))
    }

    static func declares(_ name: String, in file: OutputFolder.File) -> Bool {
        declaration(of: name, in: tokens(of: file.bytes)) != nil
    }

    /// The index of the keyword `class` before this name.
    private static func declaration(of name: String, in tokens: [Token]) -> Int? {
        tokens.indices.dropLast().first { tokens[$0].text == "class" && tokens[$0 + 1].text == name }
    }

    /// Names and punctuation, less comments, strings and backticks.
    private static func tokens(of bytes: [UInt8]) -> [Token] {
        var tokens: [Token] = []
        var line = 1
        var rest = bytes[...]
        while let byte = rest.first {
            let length: Int
            if let skipped = lengthOfCommentOrString(at: rest) {
                length = skipped
            } else {
                length = max(1, rest.prefix(while: isInName).count)
                if byte > 0x20, byte != UInt8(ascii: "`") {
                    tokens.append(Token(text: String(decoding: rest.prefix(length), as: UTF8.self), line: line))
                }
            }
            line += rest.prefix(length).count { $0 == 0x0A }
            rest = rest.dropFirst(length)
        }
        return tokens
    }

    private static func isInName(_ byte: UInt8) -> Bool {
        switch Unicode.Scalar(byte) {
        case "a"..."z", "A"..."Z", "0"..."9", "_": true
        default: byte >= 0x80
        }
    }

    private static func lengthOfCommentOrString(at text: ArraySlice<UInt8>) -> Int? {
        guard text.first == UInt8(ascii: "/") || text.first == UInt8(ascii: "\"") else { return nil }
        let marks: [(open: String, close: String)] = [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\"")]
        guard let (open, close) = marks.first(where: { text.starts(with: $0.open.utf8) }) else { return nil }
        var rest = text.dropFirst(open.count)
        var depth = 1
        while depth > 0, let byte = rest.first {
            if rest.starts(with: close.utf8) {
                (depth, rest) = (depth - 1, rest.dropFirst(close.count))
            } else if open == "/*", rest.starts(with: open.utf8) {
                (depth, rest) = (depth + 1, rest.dropFirst(2))
            } else {
                rest = rest.dropFirst(open == close && byte == UInt8(ascii: "\\") ? 2 : 1)
            }
        }
        return text.count - rest.count
    }
}
