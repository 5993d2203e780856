import ModelGenTestSupport
import Testing

@testable import ModelGenRuntime

@Suite struct OrderedEditTests {
    /// The first has a to-one for its inverse, and the second a to-many.
    @Test(arguments: testSeeds, [("items", "Node"), ("tags", "Tag")])
    func editsByIndexAgreeWithAnArray(seed: UInt64, list: (name: String, entity: String)) throws {
        var random = SeededGenerator(seed: seed)
        let container = try PersistentContainer(model: ReferenceGraph.model)
        let context = container.newContext()
        let owner = try context.make("Node")
        let pool = try (0..<14).map { _ in try context.make(list.entity) }
        try context.save()
        let key: StaticString = list.name == "items" ? "items" : "tags"
        let slot = try owner.resolvedEntity.requireProperty(named: list.name).slot
        var (expected, saved): ([ManagedObject], [ManagedObject]) = ([], [])
        func splice(_ index: Int, _ count: Int, _ new: [ManagedObject]) {
            let others = { (part: ArraySlice<ManagedObject>) in part.filter { !new.contains($0) } }
            expected = others(expected[..<index]) + new + others(expected[(index + count)...])
        }
        for step in 0..<400 {
            let some = Array(pool.shuffled(using: &random).prefix(.random(in: 1...3, using: &random)))
            let index = Int.random(in: 0...expected.count, using: &random)
            switch Int.random(in: 0..<24, using: &random) {
            case 0:
                try context.save()
                saved = expected
                let stored: [ManagedObject]? = try container.newContext().object(with: owner.objectID)?._getArray(key)
                try #require(stored?.map(\.key) == expected.map(\.key), "step \(step)")
            case 1:
                context.rollback()
                expected = saved
            case 2..<6:
                owner._remove(key, some)
                expected.removeAll(where: some.contains)
            case 6..<9:
                let new = some.filter { !expected.contains($0) }
                owner._add(key, new)
                expected += new
            case 9..<11 where index < expected.count:
                owner._remove(key, at: index)
                splice(index, 1, [])
            case 11..<14 where index < expected.count:
                owner._replace(key, at: index, with: some[0])
                splice(index, 1, [some[0]])
            case 20...:
                try #require(owner._getArray(key) == expected, "step \(step)")
                try #require(try context.graph.toManys.keys(of: owner, via: owner.link(slot)!) == expected.map(\.key))
            default:
                owner._insert(key, some, at: index)
                splice(index, 0, some)
            }
        }
    }

    /// Each insertion halves the room between two ranks, so these run out of it again and again.
    @Test(arguments: [0, 1, 2]) func insertingAtOnePlaceChangesFewRanks(place: Int) throws {
        let context = try PersistentContainer(model: ReferenceGraph.model).newContext()
        let owner = try context.make("Node")
        let link = try #require(owner.link(owner.resolvedEntity.requireProperty(named: "items").slot))
        var expected: [Int64] = []
        var changes = 0
        for count in 0..<600 {
            let (member, index) = (try context.make("Node"), [0, count / 2, min(count, 1)][place])
            let before = context.graph.toManys.edits(of: owner, via: link)?.edits ?? [:]
            owner._insert("items", [member], at: index)
            changes += context.graph.toManys.edits(of: owner, via: link)?.edits.count { before[$0] != $1 } ?? 0
            expected.insert(member.key, at: index)
        }
        #expect(try context.graph.toManys.keys(of: owner, via: link) == expected)
        #expect(changes < 600 * 20)
    }
}
