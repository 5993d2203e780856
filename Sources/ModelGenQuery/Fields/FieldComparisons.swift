// Comparisons between two fields. They are free functions because, as members of `Field`, they made the compiler take
// half as long again to report a mistake anywhere in a long filter, and sometimes fail to say what it was.

/// Passes objects whose two fields are equal, or both nil.
public func == <Root, Value>(lhs: Field<Root, Value>, rhs: Field<Root, Value>) -> Filter<Root> {
    Filter(.compare(lhs.operand, .equal, rhs.operand, []))
}

/// Passes objects whose two fields differ, or of which only one is nil.
public func != <Root, Value>(lhs: Field<Root, Value>, rhs: Field<Root, Value>) -> Filter<Root> {
    !Filter(.compare(lhs.operand, .equal, rhs.operand, []))
}

/// Passes objects whose first field is less than their second, and neither is nil.
public func < <Root, Value: Comparable & AttributeValue>(lhs: Field<Root, Value>, rhs: Field<Root, Value>) -> Filter<
    Root
> {
    Filter(.compare(lhs.operand, .less, rhs.operand, []))
}

/// Passes objects whose first field is at most their second, and neither is nil.
public func <= <Root, Value: Comparable & AttributeValue>(lhs: Field<Root, Value>, rhs: Field<Root, Value>) -> Filter<
    Root
> {
    Filter(.compare(lhs.operand, .lessOrEqual, rhs.operand, []))
}

/// Passes objects whose first field is greater than their second, and neither is nil.
public func > <Root, Value: Comparable & AttributeValue>(lhs: Field<Root, Value>, rhs: Field<Root, Value>) -> Filter<
    Root
> {
    Filter(.compare(lhs.operand, .greater, rhs.operand, []))
}

/// Passes objects whose first field is at least their second, and neither is nil.
public func >= <Root, Value: Comparable & AttributeValue>(lhs: Field<Root, Value>, rhs: Field<Root, Value>) -> Filter<
    Root
> {
    Filter(.compare(lhs.operand, .greaterOrEqual, rhs.operand, []))
}
