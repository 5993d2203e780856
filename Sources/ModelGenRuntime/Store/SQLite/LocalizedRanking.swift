import Foundation

/// The places of one statement's texts in the order of `localizedStandardCompare`.
///
/// That comparison takes microseconds, and a collation would call it some 15 times for each of 50,000 rows. So the
/// statement first notes all its texts, and then sorts by their ranks, which take little more than one call each.
final class LocalizedRanking: Ranking {
    private var texts: Set<String> = []
    private lazy var ranks: [String: Int] = Dictionary(uniqueKeysWithValues: zip(Self.sorted(texts), 0...))

    func note(_ cell: SQLCell) { texts.insert(cell.text) }

    func rank(of cell: SQLCell) -> Int? { ranks[cell.text] }

    /// Sorts by a guess, takes out the neighbours that the guess got wrong, and puts those in their places.
    private static func sorted(_ texts: Set<String>) -> [String] {
        func precedes(_ lhs: String, _ rhs: String) -> Bool {
            let order = lhs.localizedStandardCompare(rhs)
            return order == .orderedSame ? lhs < rhs : order == .orderedAscending
        }
        var kept: [String] = []
        var misplaced: [String] = []
        for (_, text) in texts.map({ (guess(for: $0), $0) }).sorted(by: <) {
            if let last = kept.last, precedes(text, last) {
                misplaced += [kept.removeLast(), text]
            } else {
                kept.append(text)
            }
        }
        var result: [String] = []
        var rest = kept[...]
        for text in misplaced.sorted(by: precedes) {
            var (low, high) = (rest.startIndex, rest.endIndex)
            while low < high {
                let middle = (low + high) / 2
                if precedes(rest[middle], text) { low = middle + 1 } else { high = middle }
            }
            result += rest[..<low] + [text]
            rest = rest[low...]
        }
        return result + rest
    }

    /// A key that sorts nearly as most languages do: without case or accents, and with each number after its length.
    private static func guess(for text: String) -> String {
        let digits = UInt8(ascii: "0")...UInt8(ascii: "9")
        var key: [UInt8] = []
        var lengthIndex: Int?
        for byte in text.folded([.caseInsensitive, .diacriticInsensitive]).utf8 {
            if !digits.contains(byte) {
                lengthIndex = nil
            } else if let lengthIndex {
                key[lengthIndex] = min(key[lengthIndex] + 1, UInt8(ascii: "Z"))
            } else if byte == digits.lowerBound {
                continue
            } else {
                lengthIndex = key.count
                key.append(UInt8(ascii: "A"))
            }
            key.append(byte)
        }
        return String(decoding: key, as: UTF8.self)
    }
}
