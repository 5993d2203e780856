import ModelGenSchema

extension StoredValue {
    /// Reads a value as leniently as Xcode does: `0.0` and `NO` are both the integer 0.
    init?(xcodeText text: String, type: AttributeType, rounding: FloatingPointRoundingRule) {
        let value: StoredValue?
        switch type {
        case .string, .uuid, .url:
            value = StoredValue(text: text, type: type)
        case .binary, .transformable, .composite, .undefined:
            value = nil
        case .bool:
            value = (Bool(word: text) ?? Double(text.trimmed).map { $0 != 0 }).map(StoredValue.bool)
        case .int16, .int32, .int64, .double, .float, .decimal, .date:
            value = Self.number(text, type: type, rounding: rounding)
        }
        guard let value else { return nil }
        self = value
    }

    /// Reads a number or a date exactly if it can, and else by way of a word or a rounded number.
    private static func number(_ text: String, type: AttributeType, rounding: FloatingPointRoundingRule) -> Self? {
        if let value = StoredValue(digits: text, type: type) ?? StoredValue(text: text, type: type) { return value }
        if let value = StoredValue(digits: text.trimmed, type: type) { return value }
        if let flag = Bool(word: text) { return StoredValue(digits: flag ? "1.0" : "0.0", type: type) }
        return Double(text.trimmed).flatMap { StoredValue(digits: $0.rounded(rounding).description, type: type) }
    }
}

extension Bool {
    /// Reads `YES`, `true`, `1` and their opposites, in any letter case.
    init?(word: String) {
        switch word.trimmed.lowercased() {
        case "yes", "true", "1": self = true
        case "no", "false", "0": self = false
        default: return nil
        }
    }
}

extension StringProtocol {
    /// Less the white space at either end.
    package var trimmed: String {
        var text = drop(while: \.isWhitespace)
        while text.last?.isWhitespace == true { text = text.dropLast() }
        return String(text)
    }
}
