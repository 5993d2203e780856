import Foundation

extension String {
    /// The form in which two strings that differ only in what `options` ignores are equal.
    func folded(_ options: TextOptions) -> String {
        guard hasBytes(from: 0x80) else { return options.contains(.caseInsensitive) ? lowercased() : self }
        // Composing comes first, since a mark that is part of a letter, as in が, is not a diacritic.
        let text = options.contains(.diacriticInsensitive) ? composed.inPieces(\.withoutDiacritics) : self
        guard options.contains(.caseInsensitive) else { return text }
        return text.inPieces { $0.folding(options: .caseInsensitive, locale: nil) }
    }

    /// What a `canonical:` derivation stores. Unlike `folded(_:)` it cannot change, since stores hold its results.
    var canonical: String {
        guard hasBytes(from: 0x80) else { return lowercased() }
        return inPieces { $0.folding(options: [.caseInsensitive, .diacriticInsensitive], locale: nil) }
    }

    /// Transforms a run of characters at a time. Foundation's folding moves the whole rest of a string wherever a
    /// letter changes its length, as ß does, which would take quadratic time.
    func inPieces(_ transform: (String) -> String) -> String {
        let pieceLength = 1024
        guard utf8.count > pieceLength else { return transform(self) }
        var result = ""
        var rest = self[...]
        while !rest.isEmpty {
            let piece = rest.prefix(pieceLength)
            result += transform(String(piece))
            rest = rest[piece.endIndex...]
        }
        return result
    }

    /// Whether any byte is `lowest` or more, which is beyond ASCII.
    @inline(__always)
    func hasBytes(from lowest: UInt8) -> Bool {
        let found = utf8.withContiguousStorageIfAvailable { bytes in
            // Each string that is saved comes here, so ASCII is passed eight bytes at a time.
            let raw = UnsafeRawBufferPointer(bytes)
            var start = 0
            while start + 8 <= raw.count,
                raw.loadUnaligned(fromByteOffset: start, as: UInt64.self) & 0x8080_8080_8080_8080 == 0
            {
                start += 8
            }
            return bytes[start...].contains { $0 >= lowest }
        }
        return found ?? utf8.contains { $0 >= lowest }
    }
}
