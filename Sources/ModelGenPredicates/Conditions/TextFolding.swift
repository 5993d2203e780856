import Foundation

extension String {
    /// The string less its accents, vowel points and other marks, as Foundation's `range(of:options:)` ignores them.
    ///
    /// Foundation's own folding takes them off Latin, Greek and Cyrillic letters only.
    package var withoutDiacritics: String {
        var scalars = folding(options: .diacriticInsensitive, locale: nil).unicodeScalars
        scalars.removeAll { $0.value >= 0x300 && ($0.properties.isGraphemeExtend || $0.properties.isEmojiModifier) }
        return String(scalars)
    }
}
