import CModelGenXML

/// A start tag. It points into the parser's buffer, so it is valid only during the call that hands it over.
struct XMLTag {
    struct Attribute {
        /// Nil for one that modelgen does not know.
        let name: XMLName?
        let rawName: UnsafePointer<xmlChar>
        let bytes: UnsafeBufferPointer<xmlChar>

        var spelling: String { String(cString: rawName) }

        var text: String {
            guard bytes.contains(UInt8(ascii: "&")) else { return String(decoding: bytes, as: UTF8.self) }
            // Unless it is told to expand entities, libxml2 hands each ampersand over as "&#38;".
            var plain: [UInt8] = []
            var rest = bytes[...]
            while let byte = rest.first {
                plain.append(byte)
                rest = rest.dropFirst(rest.starts(with: "&#38;".utf8) ? 5 : 1)
            }
            return String(decoding: plain, as: UTF8.self)
        }

        /// Nil for an empty value, which Xcode leaves behind in a field that was cleared.
        var filledText: String? { bytes.isEmpty ? nil : text }

        /// As Foundation reads a flag: `YES`, `true` and `1` all hold.
        var flag: Bool {
            guard let first = bytes.first else { return false }
            return first | 0x20 == UInt8(ascii: "y") || first | 0x20 == UInt8(ascii: "t") || first == UInt8(ascii: "1")
        }
    }

    /// Nil for an element that modelgen does not know.
    let name: XMLName?
    let line: Int
    let attributes: [Attribute]
    let prefix: UnsafePointer<xmlChar>?
    let rawName: UnsafePointer<xmlChar>

    var spelling: String { (prefix.map { String(cString: $0) + ":" } ?? "") + String(cString: rawName) }

    subscript(name: XMLName) -> Attribute? { attributes.first { $0.name == name } }
}
