/// The direction of a sort. Nil comes before every value in an ascending one.
public enum SortDirection: Sendable {
    case ascending, descending
}

/// Says which objects to fetch. It is a value: each method returns a refined copy, and none touches a store.
///
/// Start one with `Commit.all()`. The generated code adds `filter { }`, `sorted(by:)`, `prefetching(_:)` and
/// `values(of:)` over the entity's own fields. Whatever the order of the calls, a fetch filters, then sorts, then
/// applies the offset and the limit.
public struct EntityRequest<Root: ManagedEntity>: Sendable, Hashable {
    package var specification: FetchSpecification

    package init(_ specification: FetchSpecification) {
        self.specification = specification
    }

    /// Keeps the objects that also pass `filter`.
    public func filter(_ filter: Filter<Root>) -> Self {
        with { $0.condition = (Filter($0.condition) && filter).condition }
    }

    /// Keeps at most `count` objects.
    public func limit(_ count: Int) -> Self { with { $0.limit = max(0, count) } }

    /// Skips the first `count` objects.
    public func offset(_ count: Int) -> Self { with { $0.offset = max(0, count) } }

    private func with(_ change: (inout FetchSpecification) -> Void) -> Self {
        var copy: Self = self
        change(&copy.specification)
        return copy
    }
}

extension EntityRequest {
    /// For generated code: one of the model's fetch requests.
    public init(_predicate format: String, _ arguments: [String: _Argument] = [:]) {
        self.init(FetchSpecification())
        specification.condition = .predicate(format, arguments.mapValues(\.argument))
    }

    /// For generated code.
    @_spi(Generated) public func _prefetching(_ field: some RelationshipField) -> Self {
        with { $0.prefetchPaths.append(field._keys) }
    }

    /// For generated code.
    @_spi(Generated) public func _values<Value>(of field: Field<Root, Value>) -> FieldValues<Root, Value> {
        FieldValues(request: self, field: field)
    }
}

/// One field of the objects that a request finds: what a context's `fetch`, `distinct`, `counts`, `min`, `max`, `sum`
/// and `average` take.
public struct FieldValues<Root: ManagedEntity, Value>: Sendable {
    package let request: EntityRequest<Root>
    package let field: Field<Root, Value>

    /// Decodes sorted groups. What does not decode, such as a case that an enum has lost, joins the group of nil.
    package func tally(_ groups: [(value: StoredValue, count: Int)]) -> [(value: Value?, count: Int)] {
        var groups = groups
        if let ranks = field.order?.ranks(of: groups.map(\.value)) {
            groups.sort { ranks[$0.value, default: 0] < ranks[$1.value, default: 0] }
        }
        let decoded = groups.map { (value: field.decode($0.value), count: $0.count) }
        let missing = decoded.reduce(0) { $0 + ($1.value == nil ? $1.count : 0) }
        return (missing > 0 ? [(nil, missing)] : []) + decoded.filter { $0.value != nil }
    }
}
