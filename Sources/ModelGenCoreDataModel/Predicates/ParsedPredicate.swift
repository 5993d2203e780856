import ModelGenPredicates

/// Text in Core Data's predicate format whose key paths and types have been checked against a model.
package struct ParsedPredicate {
    /// A value that the caller supplies.
    package struct Variable {
        /// Without the `$`. A path from the owner of a fetched property is one variable, `FETCH_SOURCE.key`.
        package let name: String
        package internal(set) var kind: PredicateType
        /// Whether it stands for several values: those after `IN`, or the two bounds after `BETWEEN`.
        package let isList: Bool
        /// Whether it is a list that only ever follows `BETWEEN`, and holds numbers, dates or strings, so that a
        /// `ClosedRange` can give it.
        package internal(set) var isRange: Bool = false
        /// For `$FETCH_SOURCE`, the properties that lead from the owner to the value; nil for any other variable.
        package let sourcePath: [ResolvedProperty]?
    }

    /// Each distinct variable, in order of appearance.
    package let variables: [Variable]
    /// Its meaning, with nil for each variable.
    package let condition: Condition
    /// Where the keys stand that have no `#` before them, counted in Unicode scalars.
    package let bareKeys: [Range<Int>]

    /// `fetchSource` is the owner, where the predicate is a fetched property's.
    package init(format: String, entity: ResolvedEntity, fetchSource: ResolvedEntity? = nil) throws(ModelError) {
        let inference = VariableInference(source: fetchSource)
        (condition, bareKeys) = try PredicateResolver.resolve(format, on: entity, variables: inference)
        variables = try inference.inferred()
    }
}
