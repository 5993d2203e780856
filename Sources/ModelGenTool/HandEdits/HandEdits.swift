import ModelGenCore
import ModelGenSchema

/// What people wrote in the generated files that a run replaces or removes, and the files that save it.
///
/// What was added is moved to a file of the user's, where it goes on being compiled. For anything else, the whole file is
/// kept under a name that ends in `.orig`, which no build compiles.
package struct HandEdits {
    /// A file that saves edits.
    package struct Rescue {
        package let path: FilePath
        /// Nil for a new file.
        package let original: [UInt8]?
        package var bytes: [UInt8]
    }

    private struct Edit {
        let subject: String
        let file: FilePath
        let line: Int
        let destination: FilePath
        let isMoved: Bool
    }

    package private(set) var rescues: [Rescue] = []
    private var edits: [Edit] = []

    /// An error for each edit, as `check` finds it.
    package var errors: [Diagnostic] {
        edits.map {
            let fate = $0.isMoved ? "move it to" : "keep this file as"
            return .error(
                "hand edit: \($0.subject); generate will \(fate) \($0.destination.name)",
                at: SourcePosition(file: $0.file, line: $0.line))
        }
    }

    /// A warning for each edit, once the files are written.
    package var warnings: [Diagnostic] {
        edits.map {
            guard !$0.isMoved else {
                return .warning(
                    "hand edit: \($0.subject); moved here from \($0.file.name)", at: .init(file: $0.destination))
            }
            return .warning(
                "hand edit: \($0.subject); it is only in this copy now, so move what you need to a file of yours, "
                    + "and delete the copy", at: SourcePosition(file: $0.destination, line: $0.line))
        }
    }

    /// Looks through those of a model's files that are `replaced`.
    mutating func add(of output: OutputPlan.Output, replaced: Set<FilePath>) throws(ToolError) {
        let files = output.layout.places.flatMap(\.folder.files).filter {
            $0.header?.kind == .generated && $0.belongs(to: [output.model.description.name])
        }
        guard files.contains(where: { replaced.contains($0.path) }) else { return }
        var options = output.job.options
        options.templates = try output.job.templatesFolder.map(TemplateFolder.read)?.templates ?? [:]
        let findings = HandEditFinder(output: output, options: options).findings(in: files, replaced: replaced)
        guard !findings.isEmpty else { return }
        let today = output.files.flatMap { SwiftFile($0).declarations }
        for finding in findings { try save(finding, of: output, today: today) }
    }

    private mutating func save(
        _ finding: HandEditFinder.Finding, of output: OutputPlan.Output, today: [Declaration]
    ) throws(ToolError) {
        let previous = finding.previous
        let path = previous.file.path
        let home = Self.home(for: path, of: output)
        let original = FileSystem.exists(home) ? try FileSystem.read(home) : nil
        let present = rescues.first { $0.path == home }?.bytes ?? original
        let move = EditMove(finding, into: SwiftFile(present ?? [], path: home), today: today, of: output.files)
        if !move.facts.isEmpty {
            rescues.removeAll { $0.path == home }
            rescues.append(Rescue(path: home, original: original, bytes: move.bytes))
        }
        let copy = OutputPlan.pathToKeep(path)
        func note(_ subject: String, line: Int = 0, isMoved: Bool = false) {
            edits.append(
                Edit(subject: subject, file: path, line: line, destination: isMoved ? home : copy, isMoved: isMoved))
        }
        var unnamed = finding.facts
        func name(_ pieces: [CodePiece], in owner: String) {
            for piece in pieces {
                let title = owner + (piece.title.isEmpty ? "…" : piece.title)
                for fact in piece.facts where unnamed.remove(fact) != nil {
                    // A new declaration is named once, with its comment.
                    guard fact == piece.codeFact || piece.codeFact.map(finding.facts.contains) != true else { continue }
                    let line = previous.line(at: piece.start)
                    note(
                        Self.subject(of: fact, in: piece, called: title), line: line, isMoved: move.facts.contains(fact)
                    )
                }
                name(piece.members, in: title + ".")
            }
        }
        name(previous.pieces ?? [], in: "")
        if finding.facts.isEmpty {
            note(
                previous.pieces == nil ? "this file cannot be read as Swift" : "this model does not fit the other files"
            )
        }
        if finding.facts.isEmpty || !finding.facts.isSubset(of: move.facts) {
            rescues.append(Rescue(path: copy, original: nil, bytes: try FileSystem.read(path)))
        }
    }

    private static func subject(of fact: CodePiece.Fact, in piece: CodePiece, called title: String) -> String {
        switch fact.part {
        case .conformance: "the conformance of \(title) to \(fact.words.joined())"
        case .comment: piece.declaration == nil ? "a comment" : "the comment on \(title)"
        case .code where piece.declaration?.kind == .import: "the import of \(title)"
        case .code where piece.declaration?.kind == .extension: "an extension of \(title)"
        case .code: title
        }
    }

    /// A file of its own, so that the class file stays as it is, and with it all that is generated.
    private static func home(for file: FilePath, of output: OutputPlan.Output) -> FilePath {
        let name =
            String(file.name[..<(file.name.lastIndex(of: "+") ?? file.name.endIndex)]) + GeneratedFile.handEditsSuffix
        // One module cannot have two files of a name.
        let moved = output.sources.files.map(\.path).filter { $0.name == name }.nearest(to: file) { $0 }
        return moved ?? (output.job.classOutput ?? file.folder).appending(name)
    }
}
