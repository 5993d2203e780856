/// How text is compared and sorted.
public struct TextOptions: OptionSet, Sendable, Hashable {
    /// The options as bits.
    public let rawValue: Int

    /// Makes options from their bits.
    public init(rawValue: Int) {
        self.rawValue = rawValue
    }

    /// Upper and lower case are the same.
    public static let caseInsensitive: TextOptions = TextOptions(rawValue: 1)
    /// Accents and other marks are ignored.
    public static let diacriticInsensitive: TextOptions = TextOptions(rawValue: 2)
    /// Sorts as the Finder does in the user's language: "Vol 2" before "Vol 10", and "Ærø" among the A's.
    ///
    /// In a filter it ignores case and diacritics, as Foundation's `localizedStandardContains` does.
    public static let localizedStandard: TextOptions = TextOptions(rawValue: 4)
}
