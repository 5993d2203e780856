/// One key of a sort, as a value to keep, pass and choose at run time.
///
///     let order: [SortKey<Book>] = [SortKey(\.author.name, options: .localizedStandard), SortKey(\.year, .descending)]
///     let request = Book.all().sorted(by: order)
public struct SortKey<Root: ManagedEntity>: Sendable, Hashable {
    package var key: FetchSpecification.SortKey

    /// Sorts by a field. An enum sorts by its own `<`, or by its raw value if it has none.
    public init<Value>(
        _ field: Field<Root, Value>, _ direction: SortDirection = .ascending, options: TextOptions = []
    ) {
        key = .init(
            operand: field.operand, isDescending: direction == .descending, options: options, order: field.order)
    }

    /// The direction, which a table's header can flip.
    public var direction: SortDirection {
        get { key.isDescending ? .descending : .ascending }
        set { key.isDescending = newValue == .descending }
    }
}

extension EntityRequest {
    /// Sorts by each of `keys` in turn, where earlier sort keys tie.
    public func sorted(by keys: [SortKey<Root>]) -> Self {
        var copy = self
        copy.specification.sortKeys += keys.map(\.key)
        return copy
    }

    /// Sorts by `key` where earlier sort keys tie.
    public func sorted(by key: SortKey<Root>) -> Self { sorted(by: [key]) }

    /// Sorts by `field` where earlier sort keys tie. An enum sorts by its own `<`, if it has one.
    public func sorted<Value>(
        by field: Field<Root, Value>, _ direction: SortDirection = .ascending, options: TextOptions = []
    ) -> Self {
        sorted(by: SortKey(field, direction, options: options))
    }

    /// Here for its message, since a key path into the class has no name that a store could sort by.
    @available(*, unavailable, message: "leave the class out of the key path: write \\.title, not \\Book.title")
    public func sorted<Object: ManagedEntity, Value>(
        by key: KeyPath<Object, Value>, _ direction: SortDirection = .ascending, options: TextOptions = []
    ) -> Self { self }
}
