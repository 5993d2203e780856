/// The values of one object or snapshot: an array of `StoredValue`, made for being fetched in bulk.
///
/// Its index is the property's slot, which is the property's position in its entity, inherited ones first.
///
/// A row takes one allocation, which also holds the bytes of its short texts. Those become strings only when they are
/// read, since making and freeing a string for each costs more than all the rest of a fetch.
@usableFromInline
package struct SlotValues: @unchecked Sendable {
    /// The longest text that is kept as bytes. A longer one would be slow to copy at each read.
    @inlinable package static var textLimit: Int { 256 }

    @usableFromInline
    enum Cell {
        case value(StoredValue)
        /// A range of the bytes that follow the cells.
        case text(offset: Int32, count: Int32)
    }

    @usableFromInline
    struct Header {
        @usableFromInline let count: Int
        let textCapacity: Int
        /// False while no cell holds a reference, when freeing the row need not read it.
        var needsCleanup: Bool = true
    }

    @usableFromInline
    final class Buffer: ManagedBuffer<Header, Cell> {
        deinit {
            withUnsafeMutablePointers { header, cells in
                guard header.pointee.needsCleanup else { return }
                for index in 0..<header.pointee.count { (cells + index).deinitialize(count: 1) }
            }
        }
    }

    /// Fills new values in order. Every slot must be filled.
    @usableFromInline package struct Writer: ~Copyable {
        @usableFromInline var next: UnsafeMutablePointer<Cell>
        @usableFromInline let text: UnsafeMutableRawBufferPointer
        @usableFromInline var textCount: Int = 0
        @usableFromInline var needsCleanup: Bool = false

        @inlinable @inline(__always)
        package mutating func append(_ value: StoredValue) {
            if value.holdsReference { needsCleanup = true }
            next.initialize(to: .value(value))
            next += 1
        }

        @inlinable @inline(__always)
        package mutating func append(utf8 bytes: UnsafeBufferPointer<UInt8>) {
            guard bytes.count <= Swift.min(SlotValues.textLimit, text.count - textCount) else {
                return append(.string(String(decoding: bytes, as: UTF8.self)))
            }
            UnsafeMutableRawBufferPointer(rebasing: text[textCount...]).copyMemory(from: UnsafeRawBufferPointer(bytes))
            next.initialize(to: .text(offset: Int32(textCount), count: Int32(bytes.count)))
            next += 1
            textCount += bytes.count
        }
    }

    /// Shared between copies until one of them is changed.
    @usableFromInline var buffer: Buffer

    /// `textCapacity` is the room for what `Writer.append(utf8:)` is given.
    @inline(__always)
    package init(count: Int, textCapacity: Int, fill: (inout Writer) -> Void) {
        let textCells: Int = (textCapacity + MemoryLayout<Cell>.stride - 1) / MemoryLayout<Cell>.stride
        buffer = unsafeDowncast(
            Buffer.create(minimumCapacity: count + textCells) { _ in Header(count: count, textCapacity: textCapacity) },
            to: Buffer.self)
        buffer.withUnsafeMutablePointers { header, cells in
            var writer = Writer(
                next: cells, text: UnsafeMutableRawBufferPointer(start: cells + count, count: textCapacity))
            fill(&writer)
            precondition(writer.next == cells + count)
            header.pointee.needsCleanup = writer.needsCleanup
        }
    }

    package init(_ values: [StoredValue]) {
        self.init(count: values.count, textCapacity: 0) { writer in for value in values { writer.append(value) } }
    }

    /// The cells are raw memory, so the bounds are checked here: a slot that does not exist has no value.
    @inlinable
    package subscript(slot: Int) -> StoredValue {
        @inline(__always) get {
            buffer.withUnsafeMutablePointers { header, cells in
                guard slot >= 0, slot < header.pointee.count else { return .null }
                switch cells[slot] {
                case .value(let value): return value
                case .text(let offset, let count):
                    let start = UnsafeRawPointer(cells + header.pointee.count) + Int(offset)
                    return .string(
                        String(decoding: UnsafeRawBufferPointer(start: start, count: Int(count)), as: UTF8.self))
                }
            }
        }
        set { store(newValue, at: slot) }
    }

    @usableFromInline
    mutating func store(_ value: consuming StoredValue, at slot: Int) {
        guard indices.contains(slot) else { return }
        if !isKnownUniquelyReferenced(&buffer) { self = copy() }
        let (header, cells): (UnsafeMutablePointer<Header>, UnsafeMutablePointer<Cell>) =
            buffer.withUnsafeMutablePointers { ($0, $1) }
        if value.holdsReference { header.pointee.needsCleanup = true }
        cells[slot] = .value(value)
    }

    private func copy() -> SlotValues {
        buffer.withUnsafeMutablePointers { header, cells in
            SlotValues(count: header.pointee.count, textCapacity: header.pointee.textCapacity) { writer in
                writer.next.initialize(from: cells, count: header.pointee.count)
                writer.next += header.pointee.count
                writer.needsCleanup = header.pointee.needsCleanup
                writer.text.copyMemory(
                    from: UnsafeRawBufferPointer(start: cells + header.pointee.count, count: writer.text.count))
            }
        }
    }

    @inlinable package var indices: Range<Int> { 0..<count }

    @inlinable package var count: Int { buffer.withUnsafeMutablePointerToHeader { $0.pointee.count } }
}

extension StoredValue {
    @inlinable @inline(__always)
    var holdsReference: Bool {
        switch self {
        case .null, .integer, .double, .bool, .date, .uuid: false
        default: true
        }
    }
}

extension SlotValues: Hashable {
    @usableFromInline
    package static func == (lhs: SlotValues, rhs: SlotValues) -> Bool {
        lhs.count == rhs.count && lhs.indices.allSatisfy { lhs[$0] == rhs[$0] }
    }

    @usableFromInline
    package func hash(into hasher: inout Hasher) {
        for slot in indices { hasher.combine(self[slot]) }
    }
}
