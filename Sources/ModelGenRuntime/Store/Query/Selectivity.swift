/// How well a condition narrows its rows, as far as the model tells.
///
/// A test of related objects can be made for each row, or can find the related objects first and go back along the
/// link's index. The second is right unless something beside it narrows the rows better, which is what this decides.
enum Selectivity: Comparable {
    case none
    /// A Boolean that an index holds.
    case flag
    /// Equality on a column without an index.
    case equality
    case indexedRange
    case indexedEquality
    /// Equality on a unique column.
    case unique

    init(of condition: Condition, on entity: EntityLayout, layout: StoreLayout) {
        if let step = RelatedTest(condition, on: entity) {
            // One related object can still lead to many rows.
            self = min(Self(of: step.condition, on: step.link.destination, layout: layout), .indexedEquality)
            return
        }
        switch condition {
        case .and(let terms): self = terms.map { Self(of: $0, on: entity, layout: layout) }.max() ?? .none
        case .or(let terms): self = terms.map { Self(of: $0, on: entity, layout: layout) }.min() ?? .none
        case .compare(.path(let path), .equal, .constant(.value(.null)), []):
            // Most rows may lack a value.
            self = min(Self(of: path, isRange: true, on: entity, layout: layout), .indexedRange)
        case .compare(.path(let path), .equal, .constant, []), .isIn(.path(let path), _, []):
            self.init(of: path, isRange: false, on: entity, layout: layout)
        case .compare(.path(let path), let comparison, .constant, []) where comparison.isRange:
            self.init(of: path, isRange: true, on: entity, layout: layout)
        default: self = .none
        }
    }

    private init(of path: PropertyPath, isRange: Bool, on entity: EntityLayout, layout: StoreLayout) {
        guard let column = entity.column(at: path) else {
            self = path == PropertyPath([]) ? .unique : .none
            return
        }
        let indexes = layout.indexes.filter { $0.table == entity.table.name && $0.columns[0] == column.name }
        if column.type == .bool {
            self = indexes.isEmpty ? .none : .flag
        } else if isRange {
            self = indexes.isEmpty ? .none : .indexedRange
        } else if indexes.contains(where: { $0.uniqueKey != nil && $0.columns.count == 1 }) {
            self = .unique
        } else {
            self = indexes.isEmpty ? .equality : .indexedEquality
        }
    }
}

extension Comparison {
    var isRange: Bool { [.less, .lessOrEqual, .greater, .greaterOrEqual].contains(self) }
}

extension EntityLayout {
    /// The column of the entity's own that a path names, if it does.
    func column(at path: PropertyPath) -> Column? {
        guard path.scope == 0, path.keys.count == 1 else { return nil }
        return resolved.property(named: path.keys[0]).flatMap { columnBySlot[$0.slot] }
    }
}
