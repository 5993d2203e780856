import Foundation

/// A Swift type that an attribute can have. The standard types conform, as do generated composites.
public protocol AttributeValue: SendableMetatype {
    /// Fails where the stored value is nil, of another kind or out of range.
    init?(storedValue: StoredValue)

    /// The value as it is stored.
    var storedValue: StoredValue { get }

    /// What a required attribute reads as until it is set.
    static var _empty: Self { get }

    /// For generated code: the attributes that a property of this type can stand for.
    static var _access: _Access { get }

    /// For the back ends: whether it is an unsigned number so large that its stored value is negative.
    var _wraps: Bool { get }
}

extension AttributeValue {
    /// For the back ends.
    @inlinable public var _wraps: Bool { false }
}

extension RawRepresentable where RawValue: AttributeValue {
    /// An option set's raw value is bits and no number, so it may use all 64.
    @inlinable package var _rawValueWraps: Bool { rawValue._wraps && !(self is any OptionSet) }
}

extension StoredValue {
    /// Why a value that wraps is not written.
    package static let wrappingReason: String = "cannot hold a number above \(Int64.max)"

    /// Whether writing one over the other is no edit. Unlike `==`, it compares a text's bytes, and NaN is NaN.
    package func isSame(as other: StoredValue) -> Bool {
        switch (self, other) {
        case (.string(let text), .string(let otherText)):
            text.hasSameBytes(as: otherText)
        case (.composite(let members), .composite(let others)):
            members.count == others.count && members.allSatisfy { others[$0.key]?.isSame(as: $0.value) == true }
        default:
            self == other || (self != self && other != other)
        }
    }
}

extension String {
    /// By `memcmp`, since comparing the two `utf8` views costs 4% of an import that updates objects.
    package func hasSameBytes(as other: String) -> Bool {
        var (text, other) = (self, other)
        return text.withUTF8 { bytes in
            other.withUTF8 { otherBytes in
                guard let start = bytes.baseAddress, let otherStart = otherBytes.baseAddress else {
                    return bytes.count == otherBytes.count
                }
                return bytes.count == otherBytes.count && memcmp(start, otherStart, bytes.count) == 0
            }
        }
    }
}

extension Optional: AttributeValue where Wrapped: AttributeValue {
    @inlinable public init?(storedValue: StoredValue) { self = Wrapped(storedValue: storedValue) }
    @inlinable public var storedValue: StoredValue { self?.storedValue ?? .null }
    @inlinable public static var _empty: Wrapped? { nil }
    @inlinable public var _wraps: Bool { self?._wraps ?? false }
}

extension AttributeValue where Self: FixedWidthInteger {
    /// Fails unless the stored value is an integer that fits.
    @inlinable public init?(storedValue: StoredValue) {
        guard case .integer(let value) = storedValue else { return nil }
        self.init(exactly: value)
    }

    /// The value as it is stored.
    @inlinable public var storedValue: StoredValue { .integer(Int64(self)) }

    /// Zero.
    @inlinable public static var _empty: Self { 0 }
}

// The widths that no attribute has are here as raw values of users' enums. Half of the values of `UInt` and `UInt64` do
// not fit a stored integer, and are refused. Option sets and older stores hold such bit patterns, so those are read.
extension Int: AttributeValue {}
extension Int8: AttributeValue {}
extension Int16: AttributeValue {}
extension Int32: AttributeValue {}
extension Int64: AttributeValue {}
extension UInt8: AttributeValue {}
extension UInt16: AttributeValue {}
extension UInt32: AttributeValue {}

extension UInt64: AttributeValue {
    @inlinable public init?(storedValue: StoredValue) {
        guard let value = Int64(storedValue: storedValue) else { return nil }
        self.init(bitPattern: value)
    }
    @inlinable public var storedValue: StoredValue { .integer(Int64(bitPattern: self)) }
    @inlinable public var _wraps: Bool { self > Int64.max }
}

extension UInt: AttributeValue {
    @inlinable public init?(storedValue: StoredValue) {
        guard let value = UInt64(storedValue: storedValue) else { return nil }
        self.init(exactly: value)
    }
    @inlinable public var storedValue: StoredValue { UInt64(self).storedValue }
    @inlinable public var _wraps: Bool { UInt64(self)._wraps }
}

extension Float: AttributeValue {
    @inlinable public init?(storedValue: StoredValue) {
        guard case .double(let value) = storedValue else { return nil }
        self.init(value)
    }
    @inlinable public var storedValue: StoredValue { .double(Double(self)) }
    @inlinable public static var _empty: Float { 0 }
}

extension Double: AttributeValue {
    @inlinable public init?(storedValue: StoredValue) {
        guard case .double(let value) = storedValue else { return nil }
        self = value
    }
    @inlinable public var storedValue: StoredValue { .double(self) }
    @inlinable public static var _empty: Double { 0 }
}

extension Decimal: AttributeValue {
    @inlinable public init?(storedValue: StoredValue) {
        guard case .decimal(let value) = storedValue else { return nil }
        self = value
    }
    @inlinable public var storedValue: StoredValue { .decimal(self) }
    @inlinable public static var _empty: Decimal { 0 }
}

extension Bool: AttributeValue {
    @inlinable public init?(storedValue: StoredValue) {
        guard case .bool(let value) = storedValue else { return nil }
        self = value
    }
    @inlinable public var storedValue: StoredValue { .bool(self) }
    @inlinable public static var _empty: Bool { false }
}

extension String: AttributeValue {
    @inlinable public init?(storedValue: StoredValue) {
        guard case .string(let value) = storedValue else { return nil }
        self = value
    }
    @inlinable public var storedValue: StoredValue { .string(self) }
    @inlinable public static var _empty: String { "" }
}

extension Date: AttributeValue {
    @inlinable public init?(storedValue: StoredValue) {
        guard case .date(let value) = storedValue else { return nil }
        self = value
    }
    @inlinable public var storedValue: StoredValue { .date(self) }
    @inlinable public static var _empty: Date { Date(timeIntervalSinceReferenceDate: 0) }
}

extension Data: AttributeValue {
    @inlinable public init?(storedValue: StoredValue) {
        guard case .binary(let value) = storedValue else { return nil }
        self = value
    }
    @inlinable public var storedValue: StoredValue { .binary(self) }
    @inlinable public static var _empty: Data { Data() }
}

extension UUID: AttributeValue {
    @inlinable public init?(storedValue: StoredValue) {
        guard case .uuid(let value) = storedValue else { return nil }
        self = value
    }
    @inlinable public var storedValue: StoredValue { .uuid(self) }
    @inlinable public static var _empty: UUID { UUID(uuid: (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)) }
}

extension URL: AttributeValue {
    @inlinable public init?(storedValue: StoredValue) {
        guard case .url(let value) = storedValue else { return nil }
        self = value
    }
    @inlinable public var storedValue: StoredValue { .url(self) }
    @inlinable public static var _empty: URL { URL(string: "about:blank") ?? URL(fileURLWithPath: "/") }
}
