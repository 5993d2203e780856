/// An attribute of `Root`, or of an object that its to-ones lead to, as filters and sorts see it.
///
/// `Value` is never optional: any field can be compared with nil, since a to-one on the way to it can be empty.
public struct Field<Root: ManagedEntity, Value>: Sendable {
    package let operand: Operand
    package let encode: @Sendable (Value) -> Constant
    package let decode: @Sendable (StoredValue) -> Value?
    /// Nil where the values are in the order of what is stored.
    package var order: ValueOrder?

    /// False for a type of the user's, which may have an order of its own, and may not know every stored value.
    package var isPlain: Bool { Value.self is any AttributeValue.Type }

    /// The same field, reached from another entity through the to-ones of `path`.
    func prefixed<Start>(by path: PropertyPath) -> Field<Start, Value> {
        Field<Start, Value>(operand: operand.mappingPaths(path.prefixing), encode: encode, decode: decode, order: order)
    }

    private func compare(_ comparison: Comparison, _ value: Value?, _ options: TextOptions = []) -> Filter<Root> {
        var constant = value.map(encode) ?? .value(.null)
        if comparison != .equal, (value as? any AttributeValue)?._wraps == true { constant = .value(.double(0x1p64)) }
        if let (lower, upper) = constant.literalBounds {
            if comparison == .equal { return Filter(.isIn(operand, [lower, upper], [])) }
            constant = comparison == .less || comparison == .greaterOrEqual ? lower : upper
        }
        return Filter(.compare(operand, comparison, .constant(constant), options.forMatching))
    }

    /// Passes objects whose field equals the value, or is nil where that is.
    public static func == (field: Field, value: Value?) -> Filter<Root> { field.compare(.equal, value) }

    /// Passes all other objects, those whose field is nil too.
    public static func != (field: Field, value: Value?) -> Filter<Root> { !field.compare(.equal, value) }

    /// Passes objects whose field is one of `values`, of which there can be any number.
    public func isIn(_ values: some Sequence<Value>) -> Filter<Root> {
        let constants = values.map(encode)
        let literals = constants.compactMap(\.literalBounds).flatMap { [$0.lower, $0.upper] }
        return Filter(.isIn(operand, constants + literals, []))
    }
}

extension Field where Value: AttributeValue {
    /// The attribute called `key` in the model. A wrong name or type makes the fetch throw.
    public init(key: String) {
        self.init(key: key, in: nil)
    }

    /// For generated code.
    @_spi(Generated) public init(key: String, in scope: _Scope?) {
        self.init(.path(PropertyPath([key], in: scope)))
    }

    init(_ operand: Operand) {
        self.init(operand: operand, encode: { .value($0.storedValue) }, decode: { Value(storedValue: $0) })
    }
}

extension Field where Value: RawRepresentable & SendableMetatype, Value.RawValue: AttributeValue {
    /// For generated code: an attribute with a `swiftType`.
    @_spi(Generated) public init(_rawKey key: String, in scope: _Scope?) {
        self.init(
            operand: .path(PropertyPath([key], in: scope)), encode: { .value($0.rawValue.storedValue) },
            decode: { Value(storedRawValue: $0) }, order: ValueOrder(of: Value.self))
    }

    /// The raw value, to compare or sort by in place of the type's own order.
    public var rawValue: Field<Root, Value.RawValue> { Field<Root, Value.RawValue>(operand) }
}

extension Field where Value: Comparable & AttributeValue {
    /// Passes objects whose field is less than the value; nil is not.
    public static func < (field: Field, value: Value) -> Filter<Root> { field.compare(.less, value) }

    /// Passes objects whose field is at most the value; nil is not.
    public static func <= (field: Field, value: Value) -> Filter<Root> { field.compare(.lessOrEqual, value) }

    /// Passes objects whose field is greater than the value; nil is not.
    public static func > (field: Field, value: Value) -> Filter<Root> { field.compare(.greater, value) }

    /// Passes objects whose field is at least the value; nil is not.
    public static func >= (field: Field, value: Value) -> Filter<Root> { field.compare(.greaterOrEqual, value) }
}

// A store cannot call an enum's own `<`, so these ask it for the cases that pass.
extension Field where Value: Comparable & CaseIterable {
    /// Passes objects whose case comes before the value; nil does not.
    public static func < (field: Field, value: Value) -> Filter<Root> { field.isCase { $0 < value } }

    /// Passes objects whose case is the value or comes before it; nil does not.
    public static func <= (field: Field, value: Value) -> Filter<Root> { field.isCase { $0 <= value } }

    /// Passes objects whose case comes after the value; nil does not.
    public static func > (field: Field, value: Value) -> Filter<Root> { field.isCase { $0 > value } }

    /// Passes objects whose case is the value or comes after it; nil does not.
    public static func >= (field: Field, value: Value) -> Filter<Root> { field.isCase { $0 >= value } }

    private func isCase(where passes: (Value) -> Bool) -> Filter<Root> { isIn(Value.allCases.filter(passes)) }
}

extension Field where Value == Bool {
    /// For generated code: the filter that a bare Boolean stands for.
    ///
    /// The Boolean has a second property of that type. Overloads of `&&` and `||` for fields would need no generated
    /// code, but each would double, for every clause, the time that the compiler takes to report a mistake.
    @_spi(Generated) public var _filter: Filter<Root> { self == true }
}

extension Field where Value == String {
    /// `==` with options.
    public func equals(_ text: String, options: TextOptions) -> Filter<Root> { compare(.equal, text, options) }

    /// `isIn(_:)` with options.
    public func isIn(_ values: some Sequence<String>, options: TextOptions) -> Filter<Root> {
        Filter(.isIn(operand, values.map { .value(.string($0)) }, options.forMatching))
    }

    /// Passes objects whose field contains `text`.
    public func contains(_ text: String, options: TextOptions = []) -> Filter<Root> {
        compare(.contains, text, options)
    }

    /// Passes objects whose field starts with `text`.
    public func hasPrefix(_ text: String, options: TextOptions = []) -> Filter<Root> {
        compare(.hasPrefix, text, options)
    }

    /// Passes objects whose field ends with `text`.
    public func hasSuffix(_ text: String, options: TextOptions = []) -> Filter<Root> {
        compare(.hasSuffix, text, options)
    }
}

extension TextOptions {
    /// What the options mean in a filter.
    fileprivate var forMatching: TextOptions {
        contains(.localizedStandard) ? [.caseInsensitive, .diacriticInsensitive] : self
    }
}
