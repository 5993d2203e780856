import Foundation
import ModelGenTestSupport
import Testing

/// A Markdown file of the manual.
struct Page: Sendable, CustomTestStringConvertible {
    /// A fenced block. One inside an HTML comment counts too, and so gives context that readers do not see.
    struct Block: Sendable {
        /// The words after the opening fence, such as `swift` or `swift coredata`.
        let kind: String
        /// The number of its first line on the page.
        let line: Int
        var lines: [String] = []

        /// The file that the tutorial saves it as, where its fence is like `swift file=main.swift`.
        var file: String? { kind.firstMatch(of: #/ file=(.+)/#).map { String($0.1) } }

        /// The flags with which a shell block runs `modelgen lock`; nil if it does not.
        var lockFlags: [String]? {
            guard kind == "sh", let line = text.firstMatch(of: #/modelgen lock([^#\n]*)/#) else { return nil }
            return line.1.split(separator: " ").map(String.init).drop { !$0.hasPrefix("--") }.map(\.self)
        }

        var text: String { lines.joined(separator: "\n") }
    }

    let name: String
    private(set) var blocks: [Block] = []

    var testDescription: String { name }

    static let all: [Page] = {
        let topics = (try? FileManager.default.contentsOfDirectory(atPath: Project.file("docs").path)) ?? []
        return (["README.md"] + topics.filter { $0.hasSuffix(".md") }.sorted().map { "docs/\($0)" }).compactMap {
            name in
            (try? String(contentsOf: Project.file(name), encoding: .utf8)).map { Page(name: name, text: $0) }
        }
    }()

    init(name: String, text: String) {
        self.name = name
        // Non-nil inside a block, which is indented as far as its fence where it stands in a list.
        var indent: Int?
        for (index, line) in text.split(omittingEmptySubsequences: false, whereSeparator: \.isNewline).enumerated() {
            let content = line.drop { $0 == " " }
            if content.hasPrefix("```") {
                if indent == nil { blocks.append(Block(kind: String(content.dropFirst(3)), line: index + 2)) }
                indent = indent == nil ? line.count - content.count : nil
            } else if let indent {
                blocks[blocks.count - 1].lines.append(String(line.dropFirst(indent)))
            }
        }
    }

    func blocks(_ kind: String) -> [Block] { blocks.filter { $0.kind == kind } }

    /// The blocks of one kind as a Swift file in which errors point at the page.
    ///
    /// Imports, types and extensions are shared by the page. What else a block holds is the body of a function.
    func source(of kind: String, parameters: String) -> String {
        let declaration = /((@\S+|nonisolated|public|final|private) )*(import|extension|struct|class|enum|protocol)\b/
        var shared = ""
        var functions = ""
        for block in blocks(kind) {
            functions += "@MainActor func example\(block.line)(\(parameters)) async throws {\n"
            var depth = 0
            for (offset, line) in block.lines.enumerated() {
                let located = "#sourceLocation(file: \"\(name)\", line: \(block.line + offset))\n"
                guard depth > 0 || line.starts(with: declaration) else {
                    // A directive cannot stand inside a statement that goes on over several lines.
                    functions += (offset == 0 ? located : "") + line + "\n"
                    continue
                }
                shared += (depth == 0 ? located : "") + line + "\n"
                functions += offset == 0 ? located + "\n" : "\n"
                depth += line.count { $0 == "{" } - line.count { $0 == "}" }
            }
            functions += "}\n"
        }
        return shared + functions
    }
}
