/// The order of a user's `Comparable` type, such as an enum, where that may not be the order of its raw values.
package struct ValueOrder: Sendable, Hashable {
    private let type: ObjectIdentifier
    private let decode: @Sendable (StoredValue) -> (any Comparable)?

    /// Nil where the stored order will do: the type has no other, or all its cases are known to agree with it.
    init?<Value: RawRepresentable & SendableMetatype>(of type: Value.Type) where Value.RawValue: AttributeValue {
        guard type is any Comparable.Type else { return nil }
        self.type = ObjectIdentifier(type)
        decode = { Value(storedRawValue: $0).flatMap { $0 as? any Comparable } }
        guard let iterable = type as? any CaseIterable.Type else { return }
        let cases: [StoredValue] = Self.cases(of: iterable).compactMap { ($0 as? Value)?.rawValue.storedValue }
        let ranks = ranks(of: cases)
        let stored: [StoredValue] = cases.sorted { lhs, rhs in
            if case .string(let lhs) = lhs, case .string(let rhs) = rhs {
                lhs < rhs
            } else {
                lhs.isLess(than: rhs) == true
            }
        }
        if stored.map({ ranks[$0] }) == Array(cases.indices) { return nil }
    }

    private static func cases(of type: (some CaseIterable).Type) -> [Any] { Array(type.allCases) }

    /// The place of each value that the type knows. Those of which neither comes first have the same.
    package func ranks(of values: some Sequence<StoredValue>) -> [StoredValue: Int] {
        let known: [(stored: StoredValue, value: any Comparable)] = values.compactMap { stored in
            decode(stored).map { (stored, $0) }
        }
        let sorted = known.sorted { $0.value.precedes($1.value) }
        var ranks: [StoredValue: Int] = [:]
        var rank = 0
        for index in sorted.indices {
            if index > 0, sorted[index - 1].value.precedes(sorted[index].value) { rank += 1 }
            ranks[sorted[index].stored] = rank
        }
        return ranks
    }

    package static func == (lhs: Self, rhs: Self) -> Bool { lhs.type == rhs.type }

    package func hash(into hasher: inout Hasher) { hasher.combine(type) }
}

extension Comparable {
    fileprivate func precedes(_ other: Any) -> Bool { (other as? Self).map { self < $0 } ?? false }
}

extension RawRepresentable where RawValue: AttributeValue {
    /// Nil for a stored value that the type does not know.
    init?(storedRawValue: StoredValue) {
        guard let rawValue = RawValue(storedValue: storedRawValue) else { return nil }
        self.init(rawValue: rawValue)
    }
}
