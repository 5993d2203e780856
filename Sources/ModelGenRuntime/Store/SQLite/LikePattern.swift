/// The pattern of a `LIKE`, in which `*` is any run, `?` is one character, and `\` makes the next one literal.
///
/// Matching never gives up, and for a given pattern its time is linear in the text. It compares bytes, so both sides
/// must be in the composed form.
struct LikePattern {
    private enum Element: Equatable {
        case anyRun
        case anyCharacter
        case byte(UInt8)
    }

    private var elements: [Element] = []

    init(_ pattern: String) {
        var isEscaped = false
        for byte in pattern.utf8 {
            switch (isEscaped, byte) {
            case (false, UInt8(ascii: "*")): elements.append(.anyRun)
            case (false, UInt8(ascii: "?")): elements.append(.anyCharacter)
            case (false, UInt8(ascii: "\\")): break
            default: elements.append(.byte(byte))
            }
            isEscaped = !isEscaped && byte == UInt8(ascii: "\\")
        }
    }

    /// Whether the whole of `text` fits the pattern.
    func matches(_ text: String) -> Bool {
        let bytes = Array(text.utf8)
        let characterEnds = elements.contains(.anyCharacter) ? Self.characterEnds(in: text) : []
        var next = 0
        var offset = 0
        // Only the latest `*` is ever made longer: whatever an earlier one could take, this one can take as well.
        var latestRun: (next: Int, end: Int)?
        while offset < bytes.count {
            switch next < elements.count ? elements[next] : nil {
            case .anyRun:
                if next == elements.count - 1 { return true }
                latestRun = (next + 1, offset)
            case .anyCharacter:
                offset = characterEnds[offset]
            case .byte(bytes[offset]):
                offset += 1
            default:
                guard let run = latestRun else { return false }
                latestRun = (run.next, run.end + 1)
                next = run.next
                offset = run.end + 1
                continue
            }
            next += 1
        }
        return elements[next...].allSatisfy { $0 == .anyRun }
    }

    /// For each byte, the offset at which its character ends.
    private static func characterEnds(in text: String) -> [Int] {
        var ends: [Int] = []
        for character in text {
            let length = character.utf8.count
            ends += repeatElement(ends.count + length, count: length)
        }
        return ends
    }
}
