import ModelGenTesting

/// The tests draw on the same generator as the rehearsal of migrations.
package typealias SeededGenerator = ModelGenTesting.SeededGenerator

extension SeededGenerator {
    /// `bytes` after a few random edits, for testing a parser. Some of them insert one of `tokens`.
    package mutating func mutated(_ bytes: [UInt8], tokens: [String] = []) -> [UInt8] {
        var result: [UInt8] = bytes
        for _ in 0..<Int.random(in: 1...4, using: &self) {
            let start: Int = Int.random(in: 0...result.count, using: &self)
            let span: Range<Int> = start..<min(result.count, start + Int.random(in: 1...12, using: &self))
            switch Int.random(in: 0..<8, using: &self) {
            case 0, 1: result.removeSubrange(span)
            case 2: result.insert(UInt8.random(in: 0...255, using: &self), at: start)
            case 3: result.insert(contentsOf: result[span], at: Int.random(in: 0...result.count, using: &self))
            case 4: result.removeSubrange(start...)
            default: result.insert(contentsOf: (tokens.randomElement(using: &self) ?? " ").utf8, at: start)
            }
        }
        return result
    }
}
