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

extension PropertyPath {
    fileprivate var rest: PropertyPath { PropertyPath(Array(keys.dropFirst())) }
}
