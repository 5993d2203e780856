import ModelGenCore
import ModelGenSchema

/// A generated file as a run finds it, taken apart.
struct PreviousFile {
    let file: OutputFolder.File
    /// Those of both sides, where a merge has left a conflict. Nil where the file cannot be read as Swift.
    let pieces: [CodePiece]?
    let hasConflict: Bool

    init(_ file: OutputFolder.File) {
        self.file = file
        let sides = Self.sides(of: file.bytes)
        let read = sides.compactMap(CodePiece.pieces(ofFile:))
        pieces = read.count == sides.count ? Array(read.joined()) : nil
        hasConflict = sides.count > 1
    }

    var allPieces: [CodePiece] { (pieces ?? []).flatMap(\.withMembers) }
    var imports: [String] { (pieces ?? []).filter { $0.declaration?.kind == .import }.map(\.name) }

    /// The model that the file holds if it has the schema, which is the one that its companions were generated from.
    var models: [ResolvedModel] {
        allPieces.filter(\.isSchemaLiteral).compactMap { piece in
            guard let literal = piece.code.last else { return nil }
            // The first and the last line are the literal's delimiters.
            let json = literal.utf8.split(separator: .lineFeed).dropFirst().dropLast().joined(separator: [.lineFeed])
            return ModelReader.read(Array(json), file: file.path).model.map { ResolvedModel(checked: $0) }
        }
    }

    func line(at offset: Int) -> Int { hasConflict ? 0 : file.bytes[..<offset].count { $0 == .lineFeed } + 1 }

    /// The text as each of the two branches has it; only itself where it has no conflict markers.
    private static func sides(of bytes: [UInt8]) -> [[UInt8]] {
        let markers: [(text: String, sides: [Int])] = [
            ("<<<<<<<", [0]), ("|||||||", []), ("=======", [1]), (">>>>>>>", [0, 1]),
        ]
        let lines = bytes.split(separator: .lineFeed, omittingEmptySubsequences: false)
        guard lines.contains(where: { $0.starts(with: markers[0].text.utf8) }) else { return [bytes] }
        var texts: [[UInt8]] = [[], []]
        var current = [0, 1]
        for line in lines {
            if let marker = markers.first(where: { line.starts(with: $0.text.utf8) }) {
                current = marker.sides
            } else {
                for side in current { texts[side] += line + [.lineFeed] }
            }
        }
        return texts
    }
}
