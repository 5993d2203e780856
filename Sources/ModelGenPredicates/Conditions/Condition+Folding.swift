extension Condition {
    /// A comparison, or its result where two constants decide it without the store's rules for text.
    package static func folding(
        _ left: Operand, _ comparison: Comparison, _ right: Operand, _ options: TextOptions
    ) -> Condition {
        let unfolded: Condition = .compare(left, comparison, right, options)
        guard case .constant(let first) = left, case .constant(let second) = right else { return unfolded }
        let hasNil = first == .value(.null) || second == .value(.null)
        guard case .value(let lhs) = first, case .value(let rhs) = second, let isLess = lhs.isLess(than: rhs),
            let isGreater = rhs.isLess(than: lhs)
        else {
            let isDecided = hasNil || (comparison == .equal && options.isEmpty)
            return isDecided ? .constant(comparison == .equal && first == second) : unfolded
        }
        let passing: [Comparison] =
            isLess
            ? [.less, .lessOrEqual]
            : isGreater ? [.greater, .greaterOrEqual] : [.equal, .lessOrEqual, .greaterOrEqual]
        return .constant(passing.contains(comparison))
    }
}
