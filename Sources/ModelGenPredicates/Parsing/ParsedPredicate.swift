/// Text in Core Data's predicate format whose key paths and types have been checked against a model.
package struct ParsedPredicate {
    /// A value that the caller supplies.
    package struct Variable {
        /// Without the `$`. A path from the owner of a fetched property is one variable, `FETCH_SOURCE.key`.
        package let name: String
        package internal(set) var kind: Kind
        /// Whether it stands for several values: those after `IN`, or the two bounds after `BETWEEN`.
        package let isList: Bool
        /// Whether it is a list that only ever follows `BETWEEN`, and holds numbers, dates or strings, so that a
        /// `ClosedRange` can give it.
        package internal(set) var isRange: Bool = false
        /// For `$FETCH_SOURCE`, the properties that lead from the owner to the value; nil for any other variable.
        package let sourcePath: [ResolvedProperty]?
    }

    /// The type of a variable, or of one side of a comparison.
    package enum Kind {
        case attribute(ResolvedAttribute)
        case entity(ResolvedEntity)
        case plain(AttributeType)
    }

    /// Each distinct variable, in order of appearance.
    package let variables: [Variable]
    /// Its meaning, with nil for each variable.
    package let condition: Condition
    /// Where the keys stand that have no `#` before them, counted in Unicode scalars.
    package let bareKeys: [Range<Int>]

    /// `fetchSource` is the owner, where the predicate is a fetched property's.
    package init(format: String, entity: ResolvedEntity, fetchSource: ResolvedEntity? = nil) throws(ModelError) {
        var resolver: PredicateResolver = .init(entity: entity, variables: PredicateVariables(source: fetchSource))
        let parsed = try PredicateParser.parse(format)
        self.condition = try resolver.condition(for: parsed.syntax)
        self.bareKeys = parsed.bareKeys
        self.variables = try resolver.variables.inferred()
    }
}

extension ParsedPredicate.Kind: CustomStringConvertible {
    /// Nil for an object.
    package var type: AttributeType? {
        switch self {
        case .attribute(let attribute): attribute.type
        case .entity: nil
        case .plain(let type): type
        }
    }

    package var description: String {
        switch self {
        case .attribute(let attribute): "\(attribute.qualifiedName) (\(attribute.type))"
        case .entity(let entity): "an object of \(entity.name)"
        case .plain(let type): "a value of type \(type)"
        }
    }

    func isComparable(with other: Self) -> Bool {
        if case .entity(let first) = self, case .entity(let second) = other { return first.root === second.root }
        return type == other.type || (type?.isNumber == true && other.type?.isNumber == true)
    }
}

extension Condition {
    /// The same condition on objects of `entity`, with the meaning of each `.predicate` in its place.
    package func expanded(for entity: ResolvedEntity) throws(ModelError) -> Condition {
        switch self {
        case .predicate(let format, let arguments):
            var resolver: PredicateResolver = .init(entity: entity, variables: PredicateVariables(arguments: arguments))
            return try resolver.condition(for: PredicateParser.parse(format).syntax)
        case .not(let inner):
            return .not(try inner.expanded(for: entity))
        case .and(let terms):
            return .and(try terms.map { (term) throws(ModelError) in try term.expanded(for: entity) })
        case .or(let terms):
            return .or(try terms.map { (term) throws(ModelError) in try term.expanded(for: entity) })
        case .constant, .compare, .isIn, .any:
            // A predicate starts a request and never becomes a filter, so none is inside a member's scope.
            return self
        }
    }
}
