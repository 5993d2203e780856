import ModelGenCore

/// Sets entities' Codegen to Manual/None in Xcode's XML.
///
/// It cuts the one attribute out of the text. Writing the model anew would lose its diagram, and fill the user's diff.
enum CodegenSwitch {
    static func turningOff(_ entities: Set<String>, in xml: [UInt8]) -> [UInt8] {
        var result: [UInt8] = []
        var rest = xml[...]
        while let start = rest.firstIndex(of: UInt8(ascii: "<")) {
            result += rest[...start]
            rest = rest[(start + 1)...]
            guard rest.starts(with: "entity".utf8), rest.dropFirst("entity".count).first.map({ $0 <= .space }) == true
            else { continue }
            let attributes = attributes(in: rest.dropFirst("entity".count))
            guard attributes.contains(where: { $0.name == "name" && entities.contains($0.value) }),
                let setting = attributes.first(where: { $0.name == "codeGenerationType" })
            else { continue }
            result += rest[..<setting.range.lowerBound]
            rest = rest[setting.range.upperBound...]
        }
        return result + rest
    }

    /// Those of one tag. Each range starts with the space before the name.
    private static func attributes(in tag: ArraySlice<UInt8>) -> [(name: String, value: String, range: Range<Int>)] {
        var found: [(name: String, value: String, range: Range<Int>)] = []
        var rest = tag
        while let open = rest.firstIndex(where: { "\"'>".utf8.contains($0) }), rest[open] != UInt8(ascii: ">"),
            let close = rest[(open + 1)...].firstIndex(of: rest[open])
        {
            let name = String(decoding: rest[..<open].filter(SwiftLexer.isInWord), as: UTF8.self)
            found.append(
                (name, String(decoding: rest[(open + 1)..<close], as: UTF8.self), rest.startIndex..<(close + 1)))
            rest = rest[(close + 1)...]
        }
        return found
    }
}
