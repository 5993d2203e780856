#if canImport(FoundationEssentials)
    import FoundationEssentials
#else
    import Foundation
#endif

/// The value of an attribute, whatever its type.
public enum StoredValue: Sendable, Hashable {
    /// No value.
    case null
    /// An integer of any width.
    case integer(Int64)
    /// A double or a float.
    case double(Double)
    /// A Boolean.
    case bool(Bool)
    /// A string.
    case string(String)
    /// A date.
    case date(Date)
    /// Binary data, or the JSON that a transformable is kept as.
    case binary(Data)
    /// A UUID.
    case uuid(UUID)
    /// A URL.
    indirect case url(URL)
    /// A decimal number. It is boxed because it would widen every other case.
    indirect case decimal(Decimal)
    /// The members of a composite by name, less those that have no value.
    case composite([String: StoredValue])

    /// Whether there is no value.
    @inlinable public var isNull: Bool {
        if case .null = self { true } else { false }
    }
}

extension StoredValue {
    /// This value as an attribute of `type` holds it, or nil where it is of another kind or out of range.
    ///
    /// Numbers convert among themselves as long as no whole part or fraction is dropped.
    package func converted(to type: AttributeType) -> StoredValue? {
        switch (self, type) {
        case (.null, _), (_, .undefined), (.string, .string), (.bool, .bool), (.date, .date), (.binary, .binary),
            (.binary, .transformable), (.uuid, .uuid), (.url, .url), (.decimal, .decimal), (.double, .double),
            (.composite, .composite):
            return self
        case (_, .int16), (_, .int32), (_, .int64):
            guard let whole = wholeNumber, type.integerRange?.contains(whole) == true else { return nil }
            return .integer(whole)
        case (_, .double):
            return approximateNumber.map(StoredValue.double)
        case (_, .float):
            guard let number = approximateNumber, Float(number).isFinite == number.isFinite else { return nil }
            return .double(Double(Float(number)))
        case (.integer(let whole), .decimal):
            return .decimal(Decimal(whole))
        case (.double(let number), .decimal):
            // By way of the shortest digits, so that 0.1 does not become 0.1000000000000000055.
            return number.isFinite ? Decimal(string: number.description).map(StoredValue.decimal) : nil
        default:
            return nil
        }
    }

    /// The nearest double, for any kind of number.
    package var approximateNumber: Double? {
        switch self {
        case .integer(let whole): Double(whole)
        case .double(let number): number
        case .decimal(let number): Double(number.description)
        default: nil
        }
    }

    private var wholeNumber: Int64? {
        switch self {
        case .integer(let whole): whole
        case .double(let number): Int64(exactly: number)
        case .decimal(let number): Int64(number.description)
        default: nil
        }
    }

    /// Whether this sorts before `other`; nil unless both are numbers or both are dates.
    package func isLess(than other: StoredValue) -> Bool? {
        switch (self, other) {
        case (.integer(let lhs), .integer(let rhs)): return lhs < rhs
        case (.decimal(let lhs), .decimal(let rhs)): return lhs < rhs
        case (.date(let lhs), .date(let rhs)): return lhs < rhs
        default:
            guard let lhs = approximateNumber, let rhs = other.approximateNumber else { return nil }
            return lhs < rhs
        }
    }
}

extension StoredValue: CustomStringConvertible {
    /// The value as a message would quote it.
    public var description: String {
        switch self {
        case .null: "nil"
        case .integer(let value): value.description
        case .double(let value): value.description
        case .bool(let value): value.description
        case .string(let value): value.debugDescription
        // Foundation traps on describing a NaN.
        case .date(let value): value.timeIntervalSinceReferenceDate.isNaN ? "nan" : value.description
        case .binary(let value): "\(value.count) bytes"
        case .uuid(let value): value.uuidString
        case .url(let value): value.absoluteString
        case .decimal(let value): value.description
        case .composite(let members):
            "(" + members.sorted { $0.key < $1.key }.map { "\($0.key): \($0.value)" }.joined(separator: ", ") + ")"
        }
    }
}
