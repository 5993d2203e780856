import Foundation
import ModelGenTestSupport
import Testing

@testable import ModelGenQuery
@testable import ModelGenRuntime

@MainActor @Suite(.timeLimit(.minutes(10))) struct LiveRandomizedTests {
    /// The latest value of an observation.
    @MainActor private final class Latest {
        let body: @Sendable (ManagedObjectContext) throws -> [String]
        let runs = Counter()
        private(set) var value: [String]?
        private(set) var task: Task<Void, any Error>?

        init(_ container: PersistentContainer, _ body: @escaping @Sendable (ManagedObjectContext) throws -> [String]) {
            self.body = body
            let values = container.observe { [runs] context in
                runs.raise()
                return try body(context)
            }
            task = Task { for try await value in values { self.value = value } }
        }
    }

    private func text(of property: ResolvedProperty, in object: ManagedObject) throws -> String {
        switch try object.value(forKey: property.name) {
        case let target as ManagedObject: "\(target.key)"
        case let members as [ManagedObject] where (property as? ResolvedRelationship)?.isOrdered == true:
            "\(members.map(\.key))"
        case let members as Set<ManagedObject>: "\(members.map(\.key).sorted())"
        default: "\(object.values[property.slot])"
        }
    }

    private func randomRequest(_ editor: RandomEditor) -> EntityRequest<ManagedObject> {
        let entity = ReferenceGraph.entity(editor.pick(["Node", "Node", "Leaf", "Tag"])!)
        var request = EntityRequest(entityName: entity.name).filter(Filter(editor.condition(for: entity)))
        request.specification.sortKeys = [
            .init(operand: editor.attribute(of: entity).operand, isDescending: editor.number(0..<2) == 0, options: [])
        ]
        return editor.number(0..<4) == 0 ? request.limit(3) : request
    }

    @Test(arguments: testSeeds) func allThatIsObservedEqualsAFreshFetch(seed: UInt64) async throws {
        let folder = try TemporaryFolder()
        let container = try PersistentContainer(model: ReferenceGraph.model, url: folder["store.sqlite"])
        let other = try PersistentContainer(model: ReferenceGraph.model, url: folder["store.sqlite"])
        let view = container.viewContext
        view.mergesChangesAutomatically = true
        let editors = [view, container.newContext(), container.newContext(), other.newContext()].enumerated().map {
            RandomEditor(seed: seed * 4 + UInt64($0), context: $1)
        }
        let dice = editors[1]
        for _ in 0..<70 { try dice.edit() }
        try dice.context.save()

        let lists = try (0..<5).map { _ in try LiveResults(randomRequest(dice), in: view) }
        let nodes = EntityRequest(entityName: "Node").sorted(by: Field<ManagedObject, String>(key: "text"))
        let number = Field<ManagedObject, Int64>(key: "number")
        let sections = try LiveSections(nodes, by: number, in: view)
        let amounts = Latest(container) { try $0.column("Tag", "amount") }
        let observations =
            [amounts, Latest(container) { try $0.column("Node", "parent.text") }]
            + (0..<3).map { _ in
                let request = randomRequest(dice)
                return Latest(container) { try $0.fetch(request).map { "\($0.key)" } }
            }
        defer { for observation in observations { observation.task?.cancel() } }
        func listsAgree(with context: ManagedObjectContext) throws -> Bool {
            let all = try context.fetch(
                EntityRequest(entityName: "Node").sorted(by: number).sorted(
                    by: Field<ManagedObject, String>(key: "text")))
            return try lists.allSatisfy { try $0.map(\.key) == context.fetch($0.request).map(\.key) }
                && sections.flatMap { section in section.map { "\(section.value.storedValue) \($0.key)" } }
                    == all.map {
                        "\((try $0.value(forKey: "number") as? any AttributeValue)?.storedValue ?? .null) \($0.key)"
                    }
        }
        // The first run, and one for each container's keys.
        var allowedRuns = 2

        for step in 0..<25 {
            let comment: Comment = "step \(step)"
            let watched = try (view.all("Node") + view.all("Tag")).flatMap { object in
                try object.resolvedEntity.properties.map { property in
                    let watcher = Watcher { try text(of: property, in: object) }
                    return (
                        object: object, property: property, old: try text(of: property, in: object), watcher: watcher
                    )
                }
            }
            let shown = lists.map { list in (list: list, old: list.objectIDs, watcher: Watcher { list.count }) }

            let editor = dice.pick(editors)!
            let context = editor.context
            if context !== view { try context.mergeChanges() }
            editor.reference = try ReferenceGraph(context)
            for _ in 0..<dice.number(1..<5) { try editor.edit() }
            if context === view {
                try await eventually(comment) { try listsAgree(with: view) }
                if dice.number(0..<3) == 0 { view.rollback() }
            }
            let touchesAmounts = context.graph.changes.touched.contains {
                $0.layout.name == "Tag"
                    && ($0.isInserted || $0.isDeleted || context.changedProperties(of: $0).contains("amount"))
            }
            if touchesAmounts || editor === editors[3] { allowedRuns += 1 }
            try context.save()
            // Rather than wait for the timer each time.
            container.store.feed.poll()

            let fresh = container.newContext()
            let expected = try watched.map { entry in
                try fresh.object(with: entry.object.objectID).map { try text(of: entry.property, in: $0) }
            }
            // Before anything is read again, which could itself bring it up to date.
            try await eventually(comment) {
                zip(watched, expected).allSatisfy { entry, new in
                    new == nil ? entry.object.record.isDeleted : new == entry.old || entry.watcher.isTold
                }
            }
            try await eventually(comment) { try listsAgree(with: fresh) }
            for (entry, new) in zip(watched, expected) where new != nil {
                try #require(try text(of: entry.property, in: entry.object) == new, comment)
                // The view's own edits are told as they are made, even where a later one takes them back.
                if context !== view {
                    #expect(entry.watcher.isTold == (new != entry.old), "\(comment) \(entry.property.name)")
                }
            }
            for entry in shown where context !== view {
                #expect(entry.watcher.isTold == (entry.list.objectIDs != entry.old), comment)
            }
            try await eventually(comment) { try observations.allSatisfy { try $0.value == $0.body(fresh) } }
        }
        #expect(amounts.runs.value <= allowedRuns)
    }

    /// Merging in the middle of unsaved edits must leave a save as sound as it is without.
    @Test(arguments: testSeeds, [MergePolicy.error, .objectWins, .storeWins])
    func mergingAmidEditsLeavesTheStoreConsistent(seed: UInt64, policy: MergePolicy) throws {
        let container = try PersistentContainer(model: ReferenceGraph.model)
        let editors = [0, 1, 2].map { RandomEditor(seed: seed * 3 + $0, context: container.newContext()) }
        editors[0].context.mergesChangesAutomatically = true
        var held: [ManagedObject] = []
        for round in 0..<40 {
            let editor = editors[0].pick(editors)!
            editor.context.mergePolicy = policy
            try editor.context.mergeChanges()
            editor.reference = try ReferenceGraph(editor.context)
            held += try editor.context.all("Node")
            for _ in 0..<editor.number(1..<10) { try editor.edit() }
            guard editor.number(0..<2) == 0 else { continue }
            do { try editor.context.save() } catch is ConflictError where policy == .error { editor.context.rollback() }
            try editor.context.mergeChanges()
            let fresh = container.newContext()
            for object in Set(held) where object.graph === editor.context.graph {
                let stored = try fresh.object(with: object.objectID)
                try #require(object.isDeleted == (stored == nil), "round \(round)")
                guard let stored else { continue }
                for property in object.resolvedEntity.properties {
                    let (mine, theirs) = (try text(of: property, in: object), try text(of: property, in: stored))
                    try #require(
                        mine == theirs,
                        "round \(round) \(property.name)")
                    guard let link = stored.link(property.slot) else { continue }
                    for key in try fresh.graph.relationships.keys(of: stored, via: link) {
                        let member = try #require(try fresh.object(with: editor.id(key)), "round \(round) dangles")
                        let back = try fresh.graph.relationships.keys(of: member, via: link.inverse)
                        try #require(back.contains(stored.key), "round \(round) \(property.name)")
                    }
                }
            }
        }
    }
}
