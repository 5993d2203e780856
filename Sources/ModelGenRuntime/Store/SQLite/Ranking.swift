/// An order that SQLite does not know. A statement first notes all its values, and then sorts by their ranks.
protocol Ranking: AnyObject {
    func note(_ cell: SQLCell)

    /// The first call settles the ranks.
    func rank(of cell: SQLCell) -> Int?
}

/// The places of one statement's values in the order of a user's type. A value that the type does not know has none.
final class ValueRanking: Ranking {
    private let order: ValueOrder
    private let type: AttributeType
    private var values: Set<StoredValue> = []
    private lazy var ranks: [StoredValue: Int] = order.ranks(of: values)

    init(order: ValueOrder, type: AttributeType) {
        self.order = order
        self.type = type
    }

    func note(_ cell: SQLCell) { values.insert(cell.value(type)) }

    func rank(of cell: SQLCell) -> Int? { ranks[cell.value(type)] }
}
