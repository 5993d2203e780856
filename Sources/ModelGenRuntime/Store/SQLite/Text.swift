import Foundation

extension String {
    /// The string in Unicode's composed form, whose bytes compare and sort as Swift compares strings.
    @inline(__always)
    package var composed: String {
        // Nothing below U+0300, whose first byte this is, combines or has another form.
        hasBytes(from: 0xCC) ? normalized() : self
    }

    /// Common characters that are their own composed form, and never combine with what precedes them: Latin, Cyrillic,
    /// punctuation, kana, ideographs, Hangul syllables, full-width forms and emoji.
    static let alwaysComposed: [ClosedRange<UInt32>] = [
        0...0x2FF, 0x400...0x482, 0x2002...0x20CF, 0x3001...0x3029, 0x3041...0x3096, 0x309B...0x9FFF, 0xAC00...0xD7A3,
        0xFF00...0xFFEF, 0x1F300...0x1FAFF,
    ]

    /// Uses ICU's transform, which takes some microseconds even where it changes nothing. Foundation's
    /// `precomposedStringWithCanonicalMapping` turns some letters above U+FFFF into others.
    private func normalized() -> String {
        if unicodeScalars.allSatisfy({ scalar in Self.alwaysComposed.contains { $0 ~= scalar.value } }) { return self }
        let result = inPieces { $0.applyingTransform(StringTransform("Any-NFC"), reverse: false) ?? $0 }
        // After some marks, Swift does not find a Tibetan vowel sign such as U+0F81 equal to its own normal form.
        return result == self ? result : self
    }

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
    private func inPieces(_ transform: (String) -> String) -> String {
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

    @inline(__always)
    private func hasBytes(from lowest: UInt8) -> Bool {
        utf8.withContiguousStorageIfAvailable { $0.reduce(0, Swift.max) >= lowest } ?? utf8.contains { $0 >= lowest }
    }
}
