import ModelGenCore

/// The line comments that Xcode puts before a file's imports.
struct FileHeader {
    /// In bytes. Zero where the file does not start with imports, since its comment may then be a declaration's.
    let length: Int
    private let lines: [String]

    init(of file: SwiftFile) {
        let start = file.bytes.starts(with: "\u{FEFF}".utf8) ? 3 : 0
        let all = file.bytes[start...].split(separator: .lineFeed, omittingEmptySubsequences: false)
        let header =
            file.declarations.first?.kind == .import
            ? all.prefix { $0.starts(with: "//".utf8) || $0.allSatisfy { $0 <= .space } } : []
        length = header.last?.endIndex ?? 0
        // Files of one project differ in their years.
        lines = header.map {
            String(decoding: $0, as: UTF8.self).filter { $0 != "/" && !$0.isNumber && !$0.isWhitespace }
        }
    }

    /// Whether it has a line of copyright or licence.
    var hasNotice: Bool { lines.contains(where: Self.isNotice) }

    /// Whether each line is Xcode's own, or stands in the other header too. A licence or a note of the user's is neither.
    func saysNothing(beyond other: FileHeader?) -> Bool {
        lines.indices.allSatisfy { index in
            let line = lines[index]
            if line.isEmpty || other?.lines.contains(line) == true { return true }
            // A notice may stand where Xcode puts a name, or go on from the author's.
            guard !Self.isNotice(line) else { return false }
            // The project's name follows the file's.
            return Self.isFileName(line) || (index > 0 && Self.isFileName(lines[index - 1]))
                || Self.xcodeLines.contains(where: line.hasPrefix)
        }
    }

    private static func isNotice(_ line: String) -> Bool {
        let text = line.lowercased()
        // An entity may well be called License.
        guard !(isFileName(line) && text.contains("+coredata")) else { return false }
        return ["copyright", "©", "(c)", "licen", "rightsreserved"].contains { text.contains($0) }
    }

    private static func isFileName(_ line: String) -> Bool { [".swift", ".h", ".m"].contains(where: line.hasSuffix) }

    private static let xcodeLines: [String] = [
        "Createdby", "Thisfilewasautomaticallygenerated", "Choose\"CreateNSManagedObjectSubclass",
        "todeleteandrecreatethis",
    ]
}
