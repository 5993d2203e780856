import ModelGenSchema

/// Finds the classes of an Objective-C header: each `@interface Name : Superclass` outside comments.
enum ObjectiveCHeader {
    static func classes(in bytes: [UInt8], path: FilePath) -> [Declaration] {
        var classes: [Declaration] = []
        var rest = bytes[...]
        var line = 1
        var counted = 0

        func skip(past end: String) {
            while !rest.isEmpty, !(rest.first == end.utf8.first && rest.starts(with: end.utf8)) { rest.removeFirst() }
            rest = rest.dropFirst(end.utf8.count)
        }
        func take(_ text: String) -> Bool {
            guard rest.starts(with: text.utf8) else { return false }
            rest.removeFirst(text.utf8.count)
            return true
        }
        func takeName() -> String {
            let name = rest.drop { $0 <= .space }.prefix(while: SwiftLexer.isInWord)
            rest = rest[name.endIndex...].drop { $0 <= .space }
            return String(decoding: name, as: UTF8.self)
        }

        while let start = rest.firstIndex(where: { $0 == UInt8(ascii: "/") || $0 == UInt8(ascii: "@") }) {
            rest = rest[start...]
            if take("//") {
                skip(past: "\n")
            } else if take("/*") {
                skip(past: "*/")
            } else if take("@interface") {
                let name = takeName()
                // A category has a bracket here.
                guard take(":") else { continue }
                line += bytes[counted..<start].count { $0 == .lineFeed }
                counted = start
                classes.append(
                    Declaration(
                        kind: .class, name: name, access: .open, inherited: [takeName()],
                        position: SourcePosition(file: path, line: line)))
            } else {
                rest.removeFirst()
            }
        }
        return classes
    }
}
