/// Reads the defaults, expressions and predicates of a cached model, as far as a description can say the same.
extension ArchivedValue {
    /// Nil for nil, and for what an attribute of this type cannot hold.
    func value(of type: AttributeType) throws(ArchiveError) -> StoredValue? {
        guard case .scalar(let value)? = try PlainValue(self) else { return nil }
        switch (value, type) {
        case (.integer(let whole), .bool): return .bool(whole != 0)
        case (.bool(let flag), _) where type.isNumber: return StoredValue.integer(flag ? 1 : 0).converted(to: type)
        case (.double(let seconds), .date): return .date(Date(timeIntervalSinceReferenceDate: seconds))
        default: return value.converted(to: type)
        }
    }

    /// The expression of a derived attribute as a model spells it; nil for any form that no model can have.
    var derivation: String? {
        get throws(ArchiveError) {
            if let path = try keyPath { return path }
            let function = try self["NSSelectorName"].string
            if function == "now" || function == "now:" { return "now()" }
            guard let function, let path = try self["NSArguments"].members.first?.keyPath else { return nil }
            switch function {
            case "count:", "sum:", "min:", "max:": return "\(path).@\(function.dropLast())"
            case "canonical:", "uppercase:", "lowercase:": return "\(function)(\(path))"
            default: return nil
            }
        }
    }

    /// The keys of an expression that follows them from the object itself.
    fileprivate var keyPath: String? {
        get throws(ArchiveError) {
            guard try self["NSOperand"].className == "NSSelfExpression" else { return nil }
            return try self["NSArguments"].members.first?["NSKeyPath"].string
        }
    }
}

extension AttributeDescription {
    /// The raw values of `NSComparisonPredicate.Operator`.
    private enum Operator: Int64 {
        case lessOrEqual = 1
        case greaterOrEqual = 3
        case matches = 6
    }

    /// Takes a validation predicate that is a bound or a pattern. A model that was built in code can have others.
    mutating func adoptRule(_ predicate: ArchivedValue) throws(ArchiveError) {
        let isConjunction = try predicate["NSCompoundPredicateType"].integer == 1
        for comparison in isConjunction ? try predicate["NSSubpredicates"].members : [predicate] {
            let left = try comparison["NSLeftExpression"]
            let subject = try left.className == "NSSelfExpression" ? "SELF" : left.keyPath
            let constant = try comparison["NSRightExpression"]["NSConstantValue"]
            let kind = try comparison["NSPredicateOperator"]["NSOperatorType"].integer.flatMap(Operator.init)
            if kind == .matches, type == .string, subject == "SELF" { pattern = try constant.string }

            let isBounded =
                type == .string ? subject == "length" : subject == "SELF" || subject == "timeIntervalSinceReferenceDate"
            guard isBounded, let boundType = type.boundType else { continue }
            if kind == .greaterOrEqual { minimum = try constant.value(of: boundType) }
            if kind == .lessOrEqual { maximum = try constant.value(of: boundType) }
        }
    }
}
