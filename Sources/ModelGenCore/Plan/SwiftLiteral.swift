import ModelGenSchema

#if canImport(FoundationEssentials)
    import FoundationEssentials
#else
    import Foundation
#endif

/// The only way by which a model's text and values reach Swift source.
///
/// Whatever the text holds, what comes back stays one literal or one line of a comment, so a model cannot add code.
package enum SwiftLiteral {
    package static func string(_ text: String) -> String {
        var literal = "\""
        if text.utf8.allSatisfy({ isPrintableASCII($0) && $0 != UInt8(ascii: "\"") && $0 != UInt8(ascii: "\\") }) {
            literal += text
        } else {
            for scalar in text.unicodeScalars {
                switch scalar {
                case "\"", "\\": literal += "\\\(scalar)"
                case "\n": literal += "\\n"
                case "\t": literal += "\\t"
                case _ where isInvisible(scalar): literal += "\\u{\(String(scalar.value, radix: 16, uppercase: true))}"
                default: literal.unicodeScalars.append(scalar)
                }
            }
        }
        literal += "\""
        return literal
    }

    /// The lines of a text, with nothing in them that could end a comment or hide its end. None for a blank text.
    static func commentLines(_ text: String) -> [String] {
        // Most texts are one plain line, which the general way below would go through character by character.
        if text.utf8.allSatisfy(isPrintableASCII), text.utf8.last != UInt8(ascii: " ") {
            return text.isEmpty ? [] : [text]
        }
        guard text.contains(where: { !$0.isWhitespace }) else { return [] }
        return text.split(omittingEmptySubsequences: false, whereSeparator: \.isNewline).map { line in
            var comment = ""
            comment.unicodeScalars += line.unicodeScalars.map { isInvisible($0) ? " " : $0 }
            while comment.last == " " { comment.removeLast() }
            return comment
        }
    }

    /// An expression for a value whose type is known from where it stands. It names no type, since a member could hide
    /// the name. Nil for a composite.
    static func value(_ value: StoredValue, type: AttributeType) -> String? {
        switch value {
        case .null, .composite: nil
        case .integer(let number): number.description
        case .double(let number) where number.isNaN: ".nan"
        case .double(let number) where number.isInfinite: number < 0 ? "-.infinity" : ".infinity"
        case .double(let number): type == .float ? Float(number).description : number.description
        case .bool(let flag): flag.description
        case .string(let text): string(text)
        case .date(let date): ".init(timeIntervalSinceReferenceDate: \(date.timeIntervalSinceReferenceDate))"
        case .binary(let data): ".init(base64Encoded: \(string(data.base64EncodedString())))!"
        case .uuid(let uuid): ".init(uuidString: \(string(uuid.uuidString)))!"
        case .url(let url): ".init(string: \(string(url.absoluteString)))!"
        case .decimal(let number): number.isNaN ? ".nan" : ".init(string: \(string(number.description)))!"
        }
    }

    /// An attribute's default, where its type is known from where it stands; nil if it has none.
    static func defaultValue(of attribute: AttributeDescription) -> String? {
        guard let value = attribute.defaultValue else { return nil }
        guard case .composite = value else { return self.value(value, type: attribute.type) }
        return "_compositeValue(\(storedValue(value)))"
    }

    /// What a required attribute reads as until it is set, as `AttributeValue._empty` has it.
    static func emptyValue(of type: AttributeType) -> String {
        switch type {
        case .string: "\"\""
        case .int16, .int32, .int64, .double, .float, .decimal: "0"
        case .bool: "false"
        case .date: ".init(timeIntervalSinceReferenceDate: 0)"
        case .uuid: ".init(uuid: (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0))"
        case .url: ".init(string: \"about:blank\")!"
        case .binary, .transformable, .composite, .undefined: ".init()"
        }
    }

    /// An expression of the type `StoredValue`.
    private static func storedValue(_ value: StoredValue) -> String {
        let name: String
        switch value {
        case .null: return ".null"
        case .composite(let members):
            let pairs = members.sorted { $0.key < $1.key }.map { ($0, SwiftCode.text(storedValue($1))) }
            return ".composite(\(SwiftCode.dictionary(pairs)))"
        case .integer: name = "integer"
        case .double: name = "double"
        case .bool: name = "bool"
        case .string: name = "string"
        case .date: name = "date"
        case .binary: name = "binary"
        case .uuid: name = "uuid"
        case .url: name = "url"
        case .decimal: name = "decimal"
        }
        return ".\(name)(\(self.value(value, type: .double) ?? ""))"
    }

    private static func isPrintableASCII(_ byte: UInt8) -> Bool { byte >= 0x20 && byte < 0x7F }

    private static func isInvisible(_ scalar: Unicode.Scalar) -> Bool {
        [.control, .lineSeparator, .paragraphSeparator].contains(scalar.properties.generalCategory)
            || scalar.properties.isBidiControl
    }
}
