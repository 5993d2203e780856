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

/// A condition that holds exactly where some object at the other end of a link meets another.
struct RelatedTest {
    let link: Link
    /// In the scope of the related object, and of no other.
    let condition: Condition

    /// Nil for any other condition. A comparison with nil is one, since an empty to-one passes it too.
    init?(_ whole: Condition, on entity: EntityLayout) {
        let path: PropertyPath
        switch whole {
        case .compare(.path(let start), let comparison, .constant(let value), let options)
        where start.keys.count > 1 && value != .value(.null):
            path = start
            condition = .compare(.path(start.rest), comparison, .constant(value), options)
        case .isIn(.path(let start), let values, let options)
        where start.keys.count > 1 && !values.contains(.value(.null)):
            path = start
            condition = .isIn(.path(start.rest), values, options)
        case .any(let start, let inner) where inner != .constant(true) && !inner.reach.leavesScope:
            path = start
            condition = start.keys.count > 1 ? .any(start.rest, inner) : inner
        default:
            return nil
        }
        guard path.scope == 0, let property = path.keys.first.flatMap(entity.resolved.property(named:)),
            let link = entity.linkBySlot[property.slot], link.edges != nil, link.inverse.edges != nil,
            (link.toOneSlot != nil) == (path.keys.count > 1)
        else { return nil }
        self.link = link
    }
}

extension Condition {
    /// How many properties its longest path passes, and whether any path starts outside it.
    var reach: (steps: Int, leavesScope: Bool) {
        var reach = (steps: 0, leavesScope: false)
        var steps = [0]
        // A to-many's path comes before the paths inside it.
        _ = mappingPaths { path, depth in
            steps = steps[...depth] + [steps[depth] + path.keys.count]
            reach = (max(reach.steps, steps[depth + 1]), reach.leavesScope || path.scope > depth)
            return path
        }
        return reach
    }
}

extension Comparison {
    var isRange: Bool { [.less, .lessOrEqual, .greater, .greaterOrEqual].contains(self) }
}

extension PropertyPath {
    fileprivate var rest: PropertyPath { PropertyPath(Array(keys.dropFirst())) }
}

extension EntityLayout {
    /// The column of the entity's own that a path names, if it does.
    func column(at path: PropertyPath) -> Column? {
        guard path.scope == 0, path.keys.count == 1 else { return nil }
        return resolved.property(named: path.keys[0]).flatMap { columnBySlot[$0.slot] }
    }
}
