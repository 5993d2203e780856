import ModelGenCore

/// The start of a unified diff: enough to see what changed, and quick however large the files are.
package enum UnifiedDiff {
    /// How many equal lines are shown on each side of a change.
    private static let context: Int = 2
    private static let shownLines: Int = 24
    /// Comparing is quadratic at worst, and only the start is shown.
    private static let comparedLines: Int = 400

    /// Empty where the texts are equal.
    package static func text(from old: [UInt8], to new: String, path: FilePath) -> String {
        let before = lines(of: old)
        let after = lines(of: Array(new.utf8))
        let start = max(0, zip(before, after).prefix { $0 == $1 }.count - context)
        let edits = edits(
            from: Array(before[start...].prefix(comparedLines)), to: Array(after[start...].prefix(comparedLines)))
        let isShown = edits.indices.map { (index: Int) in
            edits[max(0, index - context)...].prefix(min(index, context) + 1 + context).contains { $0.mark != " " }
        }
        var output: [String] = []
        var next = 0
        while output.count < shownLines, let first = isShown[next...].firstIndex(of: true) {
            next = min(isShown[first...].firstIndex(of: false) ?? edits.count, first + shownLines)
            let ranges: [String] = ["+", "-"].map { (absent: Character) in
                let count = edits[first..<next].count { $0.mark != absent }
                return "\(start + edits[..<first].count { $0.mark != absent } + min(count, 1)),\(count)"
            }
            output.append("@@ -\(ranges[0]) +\(ranges[1]) @@")
            output += edits[first..<next].map { "\($0.mark)" + String(decoding: $0.line, as: UTF8.self) }
        }
        guard !output.isEmpty else { return "" }
        if isShown[next...].contains(true) { output.append("...") }
        return (["--- \(path)", "+++ \(path) (generated)"] + output).joined(separator: "\n") + "\n"
    }

    private static func lines(of bytes: [UInt8]) -> [ArraySlice<UInt8>] {
        bytes.dropLast(bytes.last == .lineFeed ? 1 : 0).split(separator: .lineFeed, omittingEmptySubsequences: false)
    }

    private static func edits(
        from before: [ArraySlice<UInt8>], to after: [ArraySlice<UInt8>]
    ) -> [(mark: Character, line: ArraySlice<UInt8>)] {
        var removed: Set<Int> = []
        var inserted: Set<Int> = []
        for change in after.difference(from: before) {
            switch change {
            case .remove(let offset, _, _): removed.insert(offset)
            case .insert(let offset, _, _): inserted.insert(offset)
            }
        }
        var edits: [(mark: Character, line: ArraySlice<UInt8>)] = []
        var old = 0
        var new = 0
        // Where one side was cut short, the other's last lines would only seem to differ.
        while old < before.count || new < after.count, old < comparedLines, new < comparedLines {
            if removed.contains(old) {
                edits.append(("-", before[old]))
                old += 1
            } else {
                edits.append((inserted.contains(new) ? "+" : " ", after[new]))
                if !inserted.contains(new) { old += 1 }
                new += 1
            }
        }
        return edits
    }
}
