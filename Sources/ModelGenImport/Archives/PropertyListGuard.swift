/// Measures a binary property list before Foundation is given it.
///
/// Foundation copies a container once for each reference to it, so 60 arrays that each hold the next one twice keep it
/// busy for ever. This follows the same references under a budget, and decodes no value.
struct PropertyListGuard {
    private static let magic: [UInt8] = Array("bplist0".utf8)
    private static let trailerSize: Int = 32
    private static let malformed: ArchiveError = .malformed("it is not a binary property list")

    private let bytes: [UInt8]
    private var budget: ArchiveBudget
    private var offsetSize: Int = 0
    private var referenceSize: Int = 0
    private var objectCount: Int = 0
    private var offsetTable: Int = 0

    static func isBinaryPropertyList(_ data: Data) -> Bool { data.starts(with: magic) }

    static func check(_ data: Data) throws(ArchiveError) {
        guard isBinaryPropertyList(data), data.count > trailerSize else { throw malformed }
        let budget = try ArchiveBudget(size: data.count)
        var walker = PropertyListGuard(bytes: Array(data), budget: budget)
        let trailer = data.count - trailerSize
        walker.offsetSize = try walker.number(at: trailer + 6, size: 1)
        walker.referenceSize = try walker.number(at: trailer + 7, size: 1)
        walker.objectCount = try walker.number(at: trailer + 8, size: 8)
        walker.offsetTable = try walker.number(at: trailer + 24, size: 8)
        try walker.visit(walker.number(at: trailer + 16, size: 8), depth: 0, isKey: false)
    }

    /// A big-endian count or position. None can exceed the size limit, which also keeps sums of them from overflowing.
    private func number(at position: Int, size: Int) throws(ArchiveError) -> Int {
        guard (1...8).contains(size), position + size <= bytes.count else { throw Self.malformed }
        let value = bytes[position..<position + size].reduce(0 as UInt64) { $0 << 8 | UInt64($1) }
        guard value <= ArchiveBudget.sizeLimit else { throw Self.malformed }
        return Int(value)
    }

    private mutating func visit(_ object: Int, depth: Int, isKey: Bool) throws(ArchiveError) {
        try ArchiveBudget.check(depth: depth)
        try budget.spend()
        guard object < objectCount else { throw Self.malformed }
        var position = try number(at: offsetTable + object * offsetSize, size: offsetSize)
        let marker = try number(at: position, size: 1)
        position += 1
        // The high half of an object's first byte is its kind: 4 is data, 5 and 6 are strings, A is an array and D a
        // dictionary. The low half is its length, or F where the length follows as an integer.
        let kind = marker >> 4
        let isString = kind == 0x5 || kind == 0x6
        let isContainer = kind == 0xA || kind == 0xD
        guard isString || !isKey else { throw Self.malformed }
        guard isString || isContainer || kind == 0x4 else {
            // Booleans, numbers, dates and references have a fixed size. No archive holds any other kind.
            guard kind <= 0x3 || kind == 0x8 else { throw Self.malformed }
            return
        }

        var count = marker & 0xF
        if count == 0xF {
            let size = 1 << (try number(at: position, size: 1) & 0xF)
            count = try number(at: position + 1, size: size)
            position += 1 + size
        }
        guard count <= bytes.count else { throw Self.malformed }
        guard isContainer else { return try budget.spend(values: 0, bytes: count) }
        let keyCount = kind == 0xD ? count : 0
        for index in 0..<keyCount + count {
            let member = try number(at: position + index * referenceSize, size: referenceSize)
            try visit(member, depth: depth + 1, isKey: index < keyCount)
        }
    }
}
