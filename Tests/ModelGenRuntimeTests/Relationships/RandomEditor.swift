import Foundation
import ModelGenTestSupport

@testable import ModelGenRuntime

/// Makes the same random changes to a context and to a reference.
final class RandomEditor {
    var random: SeededGenerator
    var reference = ReferenceGraph()
    let context: ManagedObjectContext

    init(seed: UInt64, context: ManagedObjectContext) {
        random = SeededGenerator(seed: seed)
        self.context = context
    }

    func number(_ range: Range<Int>) -> Int { Int.random(in: range, using: &random) }

    func pick<Element>(_ elements: [Element]) -> Element? { elements.randomElement(using: &random) }

    func id(_ key: Int64) -> ManagedObjectID { ManagedObjectID(store: context.graph.store.identifier, key: key) }

    /// Only sometimes by a query, so that objects that are stale, or whose changes no query has seen, get edited too.
    func object(_ key: Int64) throws -> ManagedObject? {
        try context.graph.registry[key] ?? context.object(with: id(key))
    }

    func value(for attribute: String) -> StoredValue {
        if number(0..<5) == 0 { return .null }
        switch attribute {
        case "number": return .integer(Int64(number(-3..<6)))
        case "text":
            return .string(pick(["", "a", "ab", "B", "café", "cafe\u{301}", "cafe", "é", "z\0z", "😀", "\u{FFFD}"])!)
        default:
            return .decimal(Decimal(string: pick(["9", "10", "1.0", "1.00", "-2.5", "-10", "0", "0.25", "-0.5"])!)!)
        }
    }

    func edit() throws {
        let choice = number(0..<20)
        guard choice > 2 || reference.nodes.count > 14, let key = pick(reference.nodes.keys.sorted()) else {
            let object = try context.make(pick(["Node", "Node", "Leaf", "Tag"])!)
            reference.nodes[object.key] = .init(entity: object.layout.name)
            return
        }
        guard let object = try object(key) else { return }
        if choice == 3 {
            context.delete(object)
            return reference.delete(key)
        }
        if choice < 9 {
            let attribute = pick(object.resolvedEntity.attributes)!
            let value = value(for: attribute.name)
            object.setStoredValue(value, at: attribute.slot)
            reference.nodes[key]?.values[attribute.name] = value
            return
        }
        let relationship = pick(object.resolvedEntity.relationships)!
        let candidates = reference.keys(of: relationship.destination).shuffled(using: &random)
        let others = try candidates.prefix(number(0..<(relationship.isToMany ? 4 : 2))).compactMap(self.object).filter {
            !$0.isDeleted
        }
        if !relationship.isToMany {
            object.setTarget(others.first, at: relationship.slot)
            reference.set(key, relationship, others.map(\.key))
        } else if choice < 13 {
            object.addMembers(others, at: relationship.slot)
            for other in others { reference.link(key, relationship, other.key) }
        } else if choice < 16 {
            object.removeMembers(others, at: relationship.slot)
            for other in others { reference.unlink(key, relationship, other.key) }
        } else {
            let kept = try reference.members(key, relationship.name).compactMap(self.object).filter {
                !others.contains($0) && !$0.isDeleted
            }
            let members = (others + kept.prefix(number(0..<5))).shuffled(using: &random)
            object.setMembers(members, at: relationship.slot)
            reference.set(key, relationship, members.map(\.key))
        }
    }

    /// A path through to-ones, and the entity that it ends at. It is short, to stay within the limit on nesting.
    private func path(from entity: ResolvedEntity, steps: Int = 3) -> (keys: [String], end: ResolvedEntity) {
        guard steps > 0, number(0..<3) == 0, let step = pick(entity.relationships.filter { !$0.isToMany }) else {
            return ([], entity)
        }
        let rest = path(from: step.destination, steps: steps - 1)
        return ([step.name] + rest.keys, rest.end)
    }

    func attribute(of entity: ResolvedEntity) -> (operand: Operand, name: String) {
        let name = pick(["number", "text", "amount"])!
        return (.path(PropertyPath(path(from: entity).keys + [name])), name)
    }

    func condition(for entity: ResolvedEntity, depth: Int = 0) -> Condition {
        let (operand, name) = attribute(of: entity)
        let (keys, end) = path(from: entity)
        let toMany = pick(end.relationships.filter(\.isToMany))!
        let members = PropertyPath(keys + [toMany.name])
        let small = Operand.constant(.value(.integer(Int64(number(0..<3)))))
        switch number(depth < 2 ? 0..<11 : 5..<11) {
        case 0: return .not(condition(for: entity, depth: depth + 1))
        case 1: return .and([condition(for: entity, depth: depth + 1), condition(for: entity, depth: depth + 1)])
        case 2: return .or([condition(for: entity, depth: depth + 1), condition(for: entity, depth: depth + 1)])
        case 3: return .any(members, condition(for: toMany.destination, depth: depth + 1))
        case 4:
            return .compare(
                .count(members, condition(for: toMany.destination, depth: 2)), pick([.equal, .greater])!, small, [])
        case 5: return .isIn(operand, (0..<number(0..<4)).map { _ in .value(value(for: name)) }, [])
        case 6:
            guard let toOne = pick(end.relationships.filter { !$0.isToMany }) else { return .constant(true) }
            let target = pick(reference.keys(of: toOne.destination)).flatMap {
                number(0..<3) == 0 ? nil : Constant.object(id($0))
            }
            return .compare(.path(PropertyPath(keys + [toOne.name])), .equal, .constant(target ?? .value(.null)), [])
        case 7: return .compare(.aggregate(.sum, members, attribute: "number"), .greater, small, [])
        default:
            let comparisons: [Comparison] = [.equal, .less, .lessOrEqual, .greater, .greaterOrEqual]
            let comparison = pick(comparisons + (name == "text" ? [.contains, .hasPrefix, .hasSuffix] : []))!
            return .compare(operand, comparison, .constant(.value(value(for: name))), [])
        }
    }
}
