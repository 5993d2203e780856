import Foundation
import ModelGenTestSupport
import Testing

@testable import ModelGenQuery
@testable import ModelGenRuntime

@Suite struct RandomizedTests {
    struct Abandoned: Error {}

    @Test(arguments: testSeeds) func aContextAgreesWithThePlainReference(seed: UInt64) throws {
        let container = try PersistentContainer(model: ReferenceGraph.model)
        let editor = RandomEditor(seed: seed, context: container.newContext())
        let context = editor.context
        var saved = editor.reference
        for step in 0..<400 {
            switch editor.number(0..<40) {
            case 0, 1, 2:
                try context.save()
                saved = editor.reference
                #expect(!context.hasChanges)
                try #require(ReferenceGraph(container.newContext()).normalized == saved.normalized, "step \(step)")
            case 3:
                if editor.number(0..<3) == 0 { context.reset() } else { context.rollback() }
                editor.reference = saved
            case 4:
                let before = editor.reference
                try? context.graph.undo.atomically {
                    for _ in 0..<6 { try editor.edit() }
                    if editor.number(0..<2) == 0 { try checkRequest(editor) }
                    throw Abandoned()
                }
                editor.reference = before
            case 5:
                let invalid = try context.make("Node", ["number": 99])
                #expect(try context.refusals() == ["Node.number bounds"])
                context.delete(invalid)
            case 6, 7, 8:
                try #require(ReferenceGraph(context).normalized == editor.reference.normalized, "step \(step)")
            case 9..<16:
                try checkRequest(editor)
            default:
                try editor.edit()
            }
        }
    }

    private func checkRequest(_ editor: RandomEditor) throws {
        let entity = ReferenceGraph.entity(editor.pick(["Node", "Node", "Leaf", "Tag"])!)
        let reference = editor.reference
        var request = EntityRequest(entityName: entity.name).filter(Filter(editor.condition(for: entity)))
        var expected = reference.keys(of: entity).filter { reference.holds(request.specification.condition, for: $0) }
        if editor.number(0..<2) == 0 {
            let (operand, isDescending) = (editor.attribute(of: entity).operand, editor.number(0..<2) == 0)
            let field = Field<ManagedObject, Int>(operand)
            request = request.sorted(by: field, isDescending ? .descending : .ascending)
            expected.sort {
                let (lhs, rhs) = (reference.value(operand, $0), reference.value(operand, $1))
                return lhs == rhs ? $0 < $1 : ReferenceGraph.precedes(lhs, rhs) != isDescending
            }
        }
        if editor.number(0..<3) == 0 {
            let (offset, limit) = (editor.number(0..<3), editor.number(0..<5))
            request = request.offset(offset).limit(limit)
            expected = Array(expected.dropFirst(offset).prefix(limit))
        }
        #expect(try editor.context.fetch(request).map(\.key) == expected, "\(request.specification)")
        #expect(try editor.context.count(request) == expected.count)
    }

    /// One context moves and deletes objects that it read before a rival changed anything at all. The store must end as
    /// if the rival had gone first: a rule reaches the members that are there then, and no others.
    @Test(arguments: testSeeds, [MergePolicy.error, .objectWins, .storeWins])
    func movesAndDeletesMeetWhatARivalHasSaved(seed: UInt64, policy: MergePolicy) throws {
        let container = try PersistentContainer(model: ReferenceGraph.model)
        let parent = try #require(ReferenceGraph.entity("Node").relationships.first { $0.name == "parent" })
        let rival = RandomEditor(seed: seed, context: container.newContext())
        func moveAtRandom() throws {
            let keys = rival.reference.keys(of: parent.owner)
            guard let child = rival.pick(keys), let target = rival.pick(keys) else { return }
            try rival.object(child)?.setTarget(rival.object(target), at: parent.slot)
            rival.reference.set(child, parent, [target])
        }
        for round in 0..<12 {
            while rival.reference.keys(of: parent.owner).count < 10 {
                rival.reference.nodes[try rival.context.make("Node").key] = .init(entity: "Node")
            }
            for _ in 0..<20 { try rival.edit() }
            for _ in 0..<5 { try moveAtRandom() }
            try rival.context.save()
            let before = rival.reference

            let context = container.newContext()
            context.mergePolicy = policy
            let nodes = try context.all("Node").shuffled(using: &rival.random)
            _ = try ReferenceGraph(context)
            let moves = nodes.prefix(rival.number(0..<3)).map { (child: $0, target: rival.pick(nodes)!) }
                .filter { before.members($0.child.key, "parent") != [$0.target.key] }
            for move in moves { move.child.setTarget(move.target, at: parent.slot) }
            let (early, late) = (nodes.suffix(rival.number(0..<3)), nodes.dropFirst(2).prefix(rival.number(0..<2)))
            early.forEach(context.delete)

            for _ in 0..<rival.number(0..<8) { try rival.edit() }
            for _ in 0..<rival.number(1..<5) { try moveAtRandom() }
            try rival.context.save()
            late.forEach(context.delete)

            var expected = rival.reference
            var doomed = (early + late).map(\.key)
            for (child, target) in moves where expected.nodes[child.key] != nil {
                let isContested = expected.members(child.key, "parent") != before.members(child.key, "parent")
                guard policy != .storeWins || !isContested else { continue }
                let isTargetGone = expected.nodes[target.key] == nil
                expected.set(child.key, parent, isTargetGone ? [] : [target.key])
                if isTargetGone { doomed.append(child.key) }
            }
            for key in doomed { expected.delete(key) }
            do {
                try context.save()
                try #require(ReferenceGraph(context).normalized == expected.normalized, "round \(round)")
            } catch is ConflictError where policy == .error {
                expected = rival.reference
            }
            try #require(ReferenceGraph(container.newContext()).normalized == expected.normalized, "round \(round)")
            rival.context.reset()
            rival.reference = expected
        }
    }

    /// Whoever wins, both directions of every link must agree, and no link may lead to a row that is gone.
    @Test(arguments: testSeeds, [MergePolicy.error, .objectWins, .storeWins])
    func rivalContextsLeaveTheStoreConsistent(seed: UInt64, policy: MergePolicy) throws {
        let container = try PersistentContainer(model: ReferenceGraph.model)
        let editors = [0, 1, 2].map { RandomEditor(seed: seed * 3 + $0, context: container.newContext()) }
        var held: [ManagedObject] = []
        var saves = 0
        for round in 0..<40 {
            let editor = editors[0].pick(editors)!
            editor.context.mergePolicy = policy
            if editor.number(0..<2) == 0 {
                editor.reference = try ReferenceGraph(editor.context)
                held += try editor.context.all("Node")
            }
            for _ in 0..<editor.number(1..<14) { try editor.edit() }
            guard editor.number(0..<2) == 0 else { continue }
            do {
                try editor.context.save()
                saves += 1
            } catch is ConflictError where policy == .error {
                editor.context.rollback()
            }
            let observer = container.newContext()
            let stored = try ReferenceGraph(observer)
            for (key, node) in stored.nodes {
                for relationship in ReferenceGraph.entity(node.entity).relationships {
                    let object = try #require(try observer.object(with: editor.id(key)))
                    let raw = try observer.graph.relationships.keys(of: object, via: object.link(relationship.slot)!)
                    try #require(
                        raw.sorted() == stored.members(key, relationship.name).sorted(),
                        "round \(round): \(relationship.name) dangles")
                    guard let inverse = relationship.inverse else { continue }
                    try #require(
                        raw.allSatisfy { stored.members($0, inverse.name).contains(key) },
                        "round \(round): \(relationship.name)")
                }
            }
            editor.reference = try ReferenceGraph(editor.context)
            try #require(editor.reference.normalized == stored.normalized, "round \(round)")
        }
        #expect(saves > 0)
    }
}
