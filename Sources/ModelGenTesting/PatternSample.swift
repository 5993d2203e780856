import ModelGenRuntime

/// Makes up a text that is likely to match a regular expression. The caller checks that it does.
///
/// It follows only groups, alternatives and repeats. For anything else it asks the real engine which character fits.
struct PatternSample {
    private var rest: Substring
    private var random: SeededGenerator

    private static let characters: [String] = (32...126).map { String(Unicode.Scalar(UInt8($0))) } + ["é", "中"]

    static func text(matching pattern: String, using random: inout SeededGenerator) -> String {
        var sample = PatternSample(rest: pattern[...], random: SeededGenerator(seed: random.next()))
        return sample.alternative()
    }

    /// Reads to the end of the pattern or of its group.
    private mutating func alternative() -> String {
        var choices = [""]
        while let next = rest.popFirst(), next != ")" {
            if next == "|" {
                choices.append("")
            } else {
                let text = next == "(" ? group() : character(startingWith: next)
                choices[choices.count - 1] += String(repeating: text, count: repeatCount())
            }
        }
        return choices.randomElement(using: &random) ?? ""
    }

    private mutating func group() -> String {
        let looksAround = ["?=", "?!", "?<=", "?<!"].contains(where: rest.hasPrefix)
        if rest.first == "?" {
            rest = rest.dropFirst().drop { !":=!>)".contains($0) }
            if rest.first != ")" { rest = rest.dropFirst() }
        }
        let text = alternative()
        return looksAround ? "" : text
    }

    /// Nothing for what matches no character, such as an anchor.
    private mutating func character(startingWith first: Character) -> String {
        var atom = String(first)
        if first == "\\", let next = rest.popFirst() {
            atom.append(next)
            if "pP".contains(next) { atom += take(through: "}") }
        } else if first == "[" {
            repeat { atom += take(through: "]") } while !rest.isEmpty && (try? WholePattern(atom)) == nil
        } else if !".^$".contains(first) {
            return atom
        }
        let pattern = try? WholePattern(atom)
        return Self.characters.shuffled(using: &random).first { (try? pattern?.matches($0)) == true } ?? ""
    }

    private mutating func repeatCount() -> Int {
        let range: ClosedRange<Int>
        switch rest.first {
        case "?": range = 0...1
        case "*": range = 0...4
        case "+": range = 1...5
        case "{":
            let bounds = take(through: "}").dropFirst().dropLast().split(separator: ",").compactMap { Int($0) }
            return min(bounds.randomElement(using: &random) ?? 1, 1000)
        default: return 1
        }
        rest = rest.dropFirst().drop { $0 == "?" || $0 == "+" }
        return Int.random(in: range, using: &random)
    }

    private mutating func take(through end: Character) -> Substring {
        let taken = rest.prefix(rest.prefix { $0 != end }.count + 1)
        rest = rest.dropFirst(taken.count)
        return taken
    }
}
