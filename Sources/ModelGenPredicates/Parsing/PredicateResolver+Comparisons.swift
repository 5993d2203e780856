import Foundation

extension PredicateResolver {
    private typealias Side = (expression: Expression, stored: (operand: Operand, kind: Kind)?)

    /// The meaning of a test whose left side is one value.
    mutating func comparison(_ test: PredicateSyntax.Test) throws(ModelError) -> Condition {
        // Resolved once, since a subquery that was resolved for each bound would take time exponential in its nesting.
        let left: Side = (test.left, try operand(for: test.left))
        switch (test.operation, test.right) {
        case (.plain(let comparison), _):
            return try compare(left, comparison, test.right, test.options)
        case (.notEqual, _):
            return .not(try compare(left, .equal, test.right, test.options))
        case (.between, .list(let bounds)) where bounds.count == 2:
            return try between(left, bounds, test.options)
        case (.between, .path(let name?, let keys)) where keys.isEmpty && !isLocal(name):
            guard let kind = left.stored?.kind ?? left.expression.literalKind else {
                throw ModelError("a variable after BETWEEN needs a key path before it")
            }
            try check(.less, appliesTo: kind)
            let bounds = try variables.bounds(name, as: kind)
            return try between(left, bounds.map(Expression.literal), test.options)
        case (.between, _):
            throw ModelError("BETWEEN needs two bounds, as in {1, 10}, or a variable that holds them")
        case (.isIn, _):
            return try membership(left, in: test.right, test.options)
        }
    }

    private mutating func between(
        _ left: Side, _ bounds: [Expression], _ options: TextOptions
    ) throws(ModelError) -> Condition {
        .and([
            try compare(left, .greaterOrEqual, bounds[0], options), try compare(left, .lessOrEqual, bounds[1], options),
        ])
    }

    private mutating func membership(
        _ left: Side, in list: Expression, _ options: TextOptions
    ) throws(ModelError) -> Condition {
        var values: [Constant] = []
        var others: [Condition] = []
        if case .list(let items) = list {
            for item in items {
                let test: Condition = try compare(left, .equal, item, options)
                if left.stored != nil, case .compare(_, _, .constant(let value), _) = test, value != .value(.null) {
                    values.append(value)
                } else {
                    others.append(test)
                }
            }
        } else if let kind = left.stored?.kind {
            try check(.equal, appliesTo: kind)
            values = try constants(list, as: kind, isList: true)
        } else {
            throw ModelError("a list variable after IN needs a key path before it")
        }
        if let (operand, kind) = left.stored { others.insert(.isIn(operand, values, kind.filter(options)), at: 0) }
        return others.count == 1 ? others[0] : .or(others)
    }

    private mutating func compare(
        _ left: Side, _ comparison: Comparison, _ other: Expression, _ options: TextOptions
    ) throws(ModelError) -> Condition {
        // A variable on the left appears before any in a subquery on the right.
        if left.stored == nil { _ = try constants(left.expression, as: nil, isList: false) }
        let right: Side = (other, try operand(for: other))
        if let first = left.stored?.kind, let second = right.stored?.kind, !first.isComparable(with: second) {
            throw ModelError("\(first) cannot be compared with \(second)")
        }
        var kind: Kind? = (left.stored ?? right.stored)?.kind ?? left.expression.literalKind ?? other.literalKind
        if let kind, !other.isNil, !left.expression.isNil { try check(comparison, appliesTo: kind) }
        // Part of a text is a plain string, even where the attribute has a type of the user's.
        if comparison.mirrored == nil, kind?.type == .string || kind == nil { kind = .plain(.string) }
        let first: Operand = try operand(left, as: kind)
        let second: Operand = try operand(right, as: kind)
        let options: TextOptions = kind?.filter(options) ?? options
        if variables.isChecking, comparison == .matches, case .constant(.value(.string(let pattern))) = second {
            // A fetch takes the accents off a pattern before it compiles it, which can turn a range around.
            let ignoresMarks = options.contains(.diacriticInsensitive)
            _ = try WholePattern(ignoresMarks ? pattern.withoutDiacritics : pattern)
        }
        if left.stored == nil, right.stored != nil, let mirrored = comparison.mirrored {
            return .compare(second, mirrored, first, options)
        }
        return Condition.folding(first, comparison, second, options)
    }

    private func check(_ comparison: Comparison, appliesTo kind: Kind) throws(ModelError) {
        if kind.type == .transformable || kind.type == .composite {
            throw ModelError("\(kind) can be compared only with nil")
        }
        if comparison.mirrored == nil, kind.type != .string { throw ModelError("\(kind) is not text") }
        if comparison != .equal, kind.type == nil { throw ModelError("\(kind) has no order") }
    }

    private mutating func operand(_ side: Side, as kind: Kind?) throws(ModelError) -> Operand {
        if let stored = side.stored { return stored.operand }
        return .constant(try constants(side.expression, as: kind, isList: false).first ?? .value(.null))
    }

    private mutating func constants(
        _ expression: Expression, as kind: Kind?, isList: Bool
    ) throws(ModelError) -> [Constant] {
        let given: [Constant]
        switch expression {
        case .literal(let value) where !isList:
            given = [.value(value)]
        case .path(let name?, let keys) where keys.isEmpty || name == PredicateVariables.sourceName:
            given = try variables.use(([name] + keys).joined(separator: "."), as: kind, isList: isList)
        case .path(let name?, _):
            throw ModelError("a key path can start at $FETCH_SOURCE or a SUBQUERY's variable, but not at $\(name)")
        default:
            throw ModelError(isList ? "expected a list after IN" : "a list can only follow IN or BETWEEN")
        }
        guard let kind else { return given }
        return try given.map { (constant) throws(ModelError) in try kind.convert(constant) }
    }
}

extension ParsedPredicate.Kind {
    /// Core Data ignores text options on anything but text.
    fileprivate func filter(_ options: TextOptions) -> TextOptions { type == .string ? options : [] }

    fileprivate func convert(_ constant: Constant) throws(ModelError) -> Constant {
        guard case .value(let value) = constant, !value.isNull else {
            if case .object = constant, type != nil { throw ModelError("\(self) cannot be compared with an object") }
            return constant
        }
        var converted: StoredValue? = type.flatMap(value.converted(to:))
        // The format has no literal for a UUID or a URL, and Xcode writes a Boolean as 0 or 1.
        switch (value, type) {
        case (.string(let text), .uuid): converted = UUID(uuidString: text).map(StoredValue.uuid)
        case (.string(let text), .url): converted = URL(string: text).map(StoredValue.url)
        case (.integer(0), .bool), (.integer(1), .bool): converted = .bool(value == .integer(1))
        case (.bool(let flag), let type?) where type.isNumber:
            converted = StoredValue.integer(flag ? 1 : 0).converted(to: type)
        case (_, let type?) where type.isNumber && converted == nil:
            // `count > 2.5` has a meaning although no integer is 2.5.
            converted = value.converted(to: .int64) ?? value.converted(to: .double)
        default: break
        }
        guard let converted else { throw ModelError("\(self) cannot be compared with \(value)") }
        return .value(converted)
    }
}

extension PredicateSyntax.Expression {
    fileprivate var isNil: Bool {
        if case .literal(.null) = self { true } else { false }
    }

    fileprivate var literalKind: ParsedPredicate.Kind? {
        switch self {
        case .literal(.string): .plain(.string)
        case .literal(.bool): .plain(.bool)
        case .literal(.integer): .plain(.int64)
        case .literal(.double), .literal(.decimal): .plain(.double)
        case .literal(.date): .plain(.date)
        default: nil
        }
    }
}

extension Comparison {
    /// The comparison that says the same with its sides swapped; nil for those on text.
    fileprivate var mirrored: Comparison? {
        switch self {
        case .equal: .equal
        case .less: .greater
        case .lessOrEqual: .greaterOrEqual
        case .greater: .less
        case .greaterOrEqual: .lessOrEqual
        case .contains, .hasPrefix, .hasSuffix, .like, .matches: nil
        }
    }
}

extension Condition {
    /// A comparison, or its result where two constants decide it without the store's rules for text.
    package static func folding(
        _ left: Operand, _ comparison: Comparison, _ right: Operand, _ options: TextOptions
    ) -> Condition {
        let unfolded: Condition = .compare(left, comparison, right, options)
        guard case .constant(let first) = left, case .constant(let second) = right else { return unfolded }
        let hasNil: Bool = first == .value(.null) || second == .value(.null)
        guard case .value(let lhs) = first, case .value(let rhs) = second, let isLess = lhs.isLess(than: rhs),
            let isGreater = rhs.isLess(than: lhs)
        else {
            let isDecided: Bool = hasNil || (comparison == .equal && options.isEmpty)
            return isDecided ? .constant(comparison == .equal && first == second) : unfolded
        }
        let passing: [Comparison] =
            isLess
            ? [.less, .lessOrEqual]
            : isGreater ? [.greater, .greaterOrEqual] : [.equal, .lessOrEqual, .greaterOrEqual]
        return .constant(passing.contains(comparison))
    }
}
