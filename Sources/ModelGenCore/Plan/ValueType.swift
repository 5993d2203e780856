/// The Swift type of an attribute's values, and how that relates to what is stored.
struct ValueType {
    enum Kind {
        /// The stored value itself.
        case stored
        /// The user's `RawRepresentable`. A property that is not optional reads an unknown value as the raw `fallback`.
        case raw(fallback: String?)
        /// A generated struct.
        case composite
        /// A transformable built of standard types.
        case standard
        /// A transformable of the user's `Codable` type.
        case codable
        /// An object that Core Data transforms, or a value that is never stored.
        case opaque
    }

    let kind: Kind
    /// The type of one value, which is never optional.
    let base: SwiftType
    let isOptional: Bool

    /// The type of a property that holds such a value.
    var declared: SwiftType { base.optional(if: isOptional) }

    var isRaw: Bool {
        if case .raw = kind { true } else { false }
    }

    /// Whether it is stored as a type that is known to be `Codable`.
    var isCodable: Bool {
        switch kind {
        case .composite, .standard, .codable: true
        default: false
        }
    }

    /// False where the model gives no reason to think that it is `Hashable`.
    var isHashable: Bool {
        switch kind {
        case .codable, .opaque: false
        default: true
        }
    }

    /// A value of which the generator knows nothing but the name of its type.
    static func opaque(_ base: SwiftType) -> ValueType { ValueType(kind: .opaque, base: base, isOptional: true) }

    /// A transformable of the user's own type. It is optional, since what is stored may not decode.
    static func codable(_ base: SwiftType) -> ValueType { ValueType(kind: .codable, base: base, isOptional: true) }

    /// A transformable of standard types. Only a collection can be required, since only it has an empty value.
    static func standard(_ base: SwiftType, isOptional: Bool) -> ValueType {
        ValueType(kind: .standard, base: base, isOptional: isOptional || base.emptyCollection == nil)
    }
}
