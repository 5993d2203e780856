/// Writes JSON text in the order of the calls, with the layout that each list and object asks for.
package struct JSONWriter {
    package enum Layout: Sendable {
        /// No space at all, here and in everything inside.
        case compact
        /// On one line, with everything inside.
        case line
        /// An element to a line.
        case lines
    }

    private var bytes: [UInt8] = []
    private var layout: Layout = .lines
    private var depth: Int = 0
    private var isEmpty: Bool = true
    /// Whether the next value has its place already: after a key, or as the whole text.
    private var isPlaced: Bool = true

    /// The text that `body` writes, laid out no more loosely than `layout`.
    package static func text(_ layout: Layout = .lines, _ body: (inout JSONWriter) -> Void) -> String {
        var writer = JSONWriter()
        writer.layout = layout
        body(&writer)
        return String(decoding: writer.bytes, as: UTF8.self)
    }

    /// Spares a large text the copies that growing would make.
    mutating func reserve(_ count: Int) {
        bytes.reserveCapacity(count)
    }

    package mutating func object(_ layout: Layout = .line, _ body: (inout JSONWriter) -> Void) {
        container(from: UInt8(ascii: "{"), to: UInt8(ascii: "}"), layout, isPadded: true, body)
    }

    package mutating func array(_ layout: Layout = .line, _ body: (inout JSONWriter) -> Void) {
        container(from: UInt8(ascii: "["), to: UInt8(ascii: "]"), layout, isPadded: false, body)
    }

    package mutating func key(_ key: String) {
        if isEmpty, layout == .line { bytes.append(UInt8(ascii: " ")) }
        string(key)
        bytes.append(UInt8(ascii: ":"))
        if layout != .compact { bytes.append(UInt8(ascii: " ")) }
        isPlaced = true
    }

    /// A number, `true`, `false` or `null`.
    package mutating func literal(_ text: String) {
        place()
        bytes.append(contentsOf: text.utf8)
    }

    package mutating func string(_ text: String) {
        place()
        bytes.append(UInt8(ascii: "\""))
        var text: String = text
        text.withUTF8 { (characters: UnsafeBufferPointer<UInt8>) in
            var rest: Slice<UnsafeBufferPointer<UInt8>> = characters[...]
            while let index = rest.firstIndex(where: { $0 < 0x20 || $0 == 0x22 || $0 == 0x5C }) {
                bytes.append(contentsOf: rest[..<index])
                bytes.append(contentsOf: Self.escape(rest[index]).utf8)
                rest = rest[(index + 1)...]
            }
            bytes.append(contentsOf: UnsafeBufferPointer(rebasing: rest))
        }
        bytes.append(UInt8(ascii: "\""))
    }

    package mutating func strings(_ texts: [String]) {
        array { for text in texts { $0.string(text) } }
    }

    private static func escape(_ byte: UInt8) -> String {
        switch byte {
        case UInt8(ascii: "\""): "\\\""
        case UInt8(ascii: "\\"): "\\\\"
        case UInt8(ascii: "\n"): "\\n"
        case UInt8(ascii: "\r"): "\\r"
        case UInt8(ascii: "\t"): "\\t"
        default: (byte < 16 ? "\\u000" : "\\u00") + String(byte, radix: 16)
        }
    }

    private mutating func container(
        from opening: UInt8, to closing: UInt8, _ wanted: Layout, isPadded: Bool, _ body: (inout JSONWriter) -> Void
    ) {
        place()
        bytes.append(opening)
        let outer: Layout = layout
        (layout, depth, isEmpty) = (outer == .lines ? wanted : outer, depth + 1, true)
        body(&self)
        depth -= 1
        if !isEmpty, layout == .lines { startLine() }
        if !isEmpty, layout == .line, isPadded { bytes.append(UInt8(ascii: " ")) }
        bytes.append(closing)
        (layout, isEmpty) = (outer, false)
    }

    /// Writes whatever parts the next element from the one before.
    private mutating func place() {
        defer { (isEmpty, isPlaced) = (false, false) }
        guard !isPlaced else { return }
        if !isEmpty { bytes.append(UInt8(ascii: ",")) }
        if layout == .lines { startLine() }
        if layout == .line, !isEmpty { bytes.append(UInt8(ascii: " ")) }
    }

    mutating func startLine() {
        bytes.append(UInt8(ascii: "\n"))
        bytes.append(contentsOf: repeatElement(UInt8(ascii: " "), count: depth * 2))
    }
}

/// Members that are left out at their defaults.
extension JSONWriter {
    package mutating func member(_ name: String, _ text: String?) {
        guard let text else { return }
        key(name)
        string(text)
    }

    package mutating func member(_ name: String, _ number: Int?) {
        guard let number else { return }
        key(name)
        literal(number.description)
    }

    package mutating func member(_ name: String, _ flag: Bool?, default unsaid: Bool? = false) {
        guard let flag, flag != unsaid else { return }
        key(name)
        literal(flag.description)
    }

    package mutating func member(_ name: String, _ texts: [String]) {
        guard !texts.isEmpty else { return }
        key(name)
        strings(texts)
    }

    package mutating func member(_ name: String, _ entries: [String: String]) {
        guard !entries.isEmpty else { return }
        key(name)
        object { for entry in entries.sorted(by: { $0.key < $1.key }) { $0.member(entry.key, entry.value) } }
    }

    package mutating func member<Element>(
        _ name: String, _ elements: [Element], _ layout: Layout = .lines,
        each write: (inout JSONWriter, Element) -> Void
    ) {
        guard !elements.isEmpty else { return }
        key(name)
        array(layout) { for element in elements { write(&$0, element) } }
    }
}
