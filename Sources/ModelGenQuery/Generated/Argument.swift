/// For generated code: an argument of `find` or of one of the model's fetch requests.
public struct _Argument: Sendable {
    package let argument: PredicateArgument

    /// An attribute's value.
    public init(_ value: some AttributeValue) {
        argument = .single(.value(value.storedValue))
    }

    /// The value of an attribute with a `swiftType`.
    public init<Value: RawRepresentable>(raw value: Value) where Value.RawValue: AttributeValue {
        self.init(value.rawValue)
    }

    /// An attribute's value as it is stored; nil where a to-one on the way to it is empty.
    public init(stored value: StoredValue?) {
        argument = .single(.value(value ?? .null))
    }

    /// An object, or an empty to-one.
    public init(object: (some ManagedEntity)?) {
        argument = .single(object.map { .object($0._objectID) } ?? .value(.null))
    }

    /// The list after `IN`.
    public init(list: [_Argument]) {
        argument = .list(list.flatMap(\.constants))
    }

    /// The bounds after `BETWEEN`.
    public init<Value: AttributeValue & Comparable>(range: ClosedRange<Value>) {
        self.init(list: [_Argument(range.lowerBound), _Argument(range.upperBound)])
    }

    package var constants: [Constant] {
        switch argument {
        case .single(let constant): [constant]
        case .list(let constants): constants
        }
    }
}
