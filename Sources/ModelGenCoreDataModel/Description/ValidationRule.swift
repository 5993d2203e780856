import ModelGenSchema

/// One of an attribute's bounds, or its pattern, as Core Data takes it.
package struct ValidationRule: Sendable, Equatable {
    /// A predicate on the attribute's value, with one `%@`.
    package let format: String
    package let argument: StoredValue
    /// The code of the error for a value that breaks it, such as `NSValidationStringTooShortError`.
    package let errorCode: Int

    static func rules(for attribute: AttributeDescription) -> [ValidationRule] {
        let (subject, tooSmall, tooLarge) =
            switch attribute.type {
            case .string: ("length", 1670, 1660)
            case .date: ("SELF", 1640, 1630)
            default: ("SELF", 1620, 1610)
            }
        return [
            attribute.minimum.map { ValidationRule(format: "\(subject) >= %@", argument: $0, errorCode: tooSmall) },
            attribute.maximum.map { ValidationRule(format: "\(subject) <= %@", argument: $0, errorCode: tooLarge) },
            attribute.pattern.map { ValidationRule(format: "SELF MATCHES %@", argument: .string($0), errorCode: 1680) },
        ].compactMap { $0 }
    }
}
