import ModelGenCore

extension Declaration {
    /// Whether either could stand for the other, with no change that a caller or the compiler would notice.
    func isEquivalent(to other: Declaration) -> Bool {
        kind == other.kind && name == other.name && type == other.type && parameters == other.parameters
            && access == other.access && attributes == other.attributes && modifiers == other.modifiers
            && !isEntangled && !other.isEntangled && plainBody == other.plainBody
    }

    /// The words of its body, less those in which Xcode's `fetchRequest()` differs from modelgen's.
    private var plainBody: [String] {
        let words = SwiftLexer.words(in: rest).filter { $0 != ";" }
        guard name == "fetchRequest", let open = words.firstIndex(of: "{"), let call = words.firstIndex(of: "("),
            open < call
        else { return words }
        let callee = words[(open + 1)..<call].drop { $0 == "return" }.joined()
        return [".init", "NSFetchRequest", type].contains(callee) ? Array(words[call...]) : words
    }
}
