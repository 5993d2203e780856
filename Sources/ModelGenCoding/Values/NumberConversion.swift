import Foundation

/// Converts between an attribute's value and a struct's property of another type, where the value fits.
///
/// An integer or a decimal is stored exactly, or not at all. A `Double` in a `float` is approximate on both sides, so
/// its fraction may be rounded, but not its whole part. The same holds for reading into a `Float` or a `Double`.
enum NumberConversion {
    /// Nil where `value` is not of a type that an attribute could hold.
    static func storedValue(of value: Any) -> StoredValue? {
        if let whole = value as? any UnsignedInteger {
            return Int64(exactly: whole).map(StoredValue.integer)
                ?? Decimal(string: "\(whole)").map(StoredValue.decimal)
        }
        // `CGFloat` is the commonest of the floating-point types that no attribute has.
        return (value as? any AttributeValue)?.storedValue ?? (value as? any BinaryFloatingPoint).map(storedValue)
    }

    private static func storedValue(_ number: any BinaryFloatingPoint) -> StoredValue { .double(Double(number)) }

    /// `value` as an attribute of `type` holds it. Nil where it is of another kind, or would become another number.
    static func convert(_ value: StoredValue, to type: AttributeType) -> StoredValue? {
        guard let result = value.converted(to: type) else { return nil }
        switch (value, result) {
        case (.integer(let whole), .double(let number)):
            return Int64(exactly: number) == whole ? result : nil
        case (.decimal(let decimal), .double(let number)):
            return self.decimal(number, of: type) == decimal ? result : nil
        case (.double(let number), .decimal):
            return result.approximateNumber == number ? result : nil
        case (.double(let number), .double(let rounded)) where number != rounded && !number.isNaN:
            // The digits of 1e30 come back from a `Float`, though its bits do not.
            return roundsOnlyFraction(rounded, in: type) || Double(Float(rounded).description) == number ? result : nil
        default:
            return result
        }
    }

    /// Nil where `target` cannot hold the value of an attribute of this type.
    static func value(_ target: any AttributeValue.Type, from value: StoredValue, of type: AttributeType) -> Any? {
        if target == Float.self { return approximate(value, as: .float).flatMap(Float.init(storedValue:)) }
        if target == Double.self { return approximate(value, as: .double).flatMap(Double.init(storedValue:)) }
        if target == Decimal.self, case .double(let number) = value { return decimal(number, of: type) }
        if type != .int64, target == UInt.self || target == UInt64.self {
            // No other type holds a bit pattern, so the number itself must be in range.
            let whole: UInt64? =
                switch value {
                case .double(let number): UInt64(exactly: number)
                case .integer, .decimal: UInt64(value.description)
                default: nil
                }
            return whole.flatMap { target.init(storedValue: $0.storedValue) }
        }
        return target.init(storedValue: value)
            ?? [AttributeType.int64, .double, .decimal].lazy.compactMap {
                convert(value, to: $0).flatMap(target.init(storedValue:))
            }.first
    }

    private static func approximate(_ value: StoredValue, as type: AttributeType) -> StoredValue? {
        if let exact = convert(value, to: type) { return exact }
        guard case .double(let rounded) = value.converted(to: type), roundsOnlyFraction(rounded, in: type) else {
            return nil
        }
        return .double(rounded)
    }

    /// Whether a result of rounding lies where `type` has every integer, and has not vanished altogether.
    private static func roundsOnlyFraction(_ rounded: Double, in type: AttributeType) -> Bool {
        rounded != 0 && abs(rounded) < (type == .float ? 0x1p24 : 0x1p53)
    }

    /// The decimal that a `float` or a `double` stands for: a whole number exactly, any other by its shortest digits.
    private static func decimal(_ number: Double, of type: AttributeType) -> Decimal? {
        guard number.isFinite else { return nil }
        if let whole = Int64(exactly: number) { return Decimal(whole) }
        if let whole = UInt64(exactly: number) { return Decimal(whole) }
        return Decimal(string: type == .float ? Float(number).description : number.description)
    }
}
