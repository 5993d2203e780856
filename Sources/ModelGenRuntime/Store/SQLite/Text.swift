import Foundation

extension String {
    /// The string in Unicode's composed form, whose bytes compare and sort as Swift compares strings.
    @inline(__always)
    var composed: String {
        // Nothing below U+0300, whose first byte this is, combines or has another form.
        hasBytes(from: 0xCC) ? precomposedStringWithCanonicalMapping : self
    }

    /// The form in which two strings that differ only in what `options` ignores are equal.
    func folded(_ options: TextOptions) -> String {
        guard hasBytes(from: 0x80) else { return options.contains(.caseInsensitive) ? lowercased() : self }
        var ignored: String.CompareOptions = []
        if options.contains(.caseInsensitive) { ignored.insert(.caseInsensitive) }
        if options.contains(.diacriticInsensitive) { ignored.insert(.diacriticInsensitive) }
        return ignored.isEmpty ? self : folding(options: ignored, locale: nil)
    }

    @inline(__always)
    private func hasBytes(from lowest: UInt8) -> Bool {
        utf8.withContiguousStorageIfAvailable { $0.reduce(0, Swift.max) >= lowest } ?? utf8.contains { $0 >= lowest }
    }
}
