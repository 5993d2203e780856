import ModelGenTestSupport
import Testing

@_spi(Generated) @testable import ModelGenRuntime

/// Writes down each insert and delete of itself, in the save that makes it.
private final class Journaled: ManagedObject {
    override func willSave() {
        guard isInserted || isDeleted else { return }
        #expect(throws: Never.self) {
            try managedObjectContext?.make("Entry", ["subject": key, "isInsert": isInserted])
        }
    }
}

/// Two contexts that merge automatically edit one graph, with observers that read it and hooks that write.
@MainActor @Suite(.timeLimit(.minutes(10))) struct MergingContentionTests {
    private static let model = ManagedObjectModel(
        _schema: _Schema(
            modelJSON: """
                {"version": 1, "name": "Test", "entities": [\(ReferenceGraph.entities),
                    {"name": "Entry",
                     "attributes": [{"name": "subject", "type": "int64"}, {"name": "isInsert", "type": "bool"}]}]}
                """, classes: ["Node": Journaled.self, "Tag": Journaled.self]))

    /// A context, and all the objects that it has ever shown.
    @MainActor private final class Side {
        let editor: RandomEditor
        var context: ManagedObjectContext { editor.context }
        private var held: [Int64: ManagedObject] = [:]

        init(_ editor: RandomEditor) { self.editor = editor }

        /// What its objects show. Only those that it has not had yet are fetched.
        func shown() throws -> ReferenceGraph {
            let ids = try ["Node", "Tag"].flatMap { try context.fetchIDs(EntityRequest(entityName: $0)) }
            for id in ids where held[id.key] == nil { held[id.key] = try editor.object(id.key) }
            return ReferenceGraph(ids.compactMap { held[$0.key] })
        }

        /// The links of the objects at hand that have no way back, but for objects that a rival may have deleted.
        func disagreements(among stored: ReferenceGraph) -> [String] {
            let objects = held.values.filter { !$0.isDeleted && ($0.isInserted || stored.nodes[$0.key] != nil) }
            return ReferenceGraph(objects).disagreements
        }
    }

    @Test(arguments: testSeeds)
    func everyStepKeepsLinksOrdersAndTheJournal(seed: UInt64) async throws {
        let policy = [MergePolicy.error, .objectWins, .storeWins][Int(seed % 3)]
        let container = try PersistentContainer(model: Self.model)
        let sides = [container.viewContext, container.newContext()].enumerated().map {
            $1.mergesChangesAutomatically = true
            $1.mergePolicy = policy
            return Side(RandomEditor(seed: seed * 2 + UInt64($0), context: $1))
        }
        let dice = sides[0].editor
        for _ in 0..<40 { try dice.edit() }
        try dice.context.save()
        var stored = try ReferenceGraph(container.newContext())
        var comment: Comment = "start"
        var drawings = 0
        for side in sides { side.editor.reference = try side.shown() }
        let screens = sides.map { side in
            Screen {
                drawings += 1
                #expect(side.disagreements(among: stored) == [], comment)
            }
        }
        defer { for screen in screens { screen.close() } }

        func save(_ side: Side, isCurrent: Bool) throws {
            let hadDeletes = !side.context.graph.deletions.isEmpty
            do {
                try side.context.save()
            } catch is ConflictError where policy == .error {
                return side.context.rollback()
            }
            stored = try ReferenceGraph(container.newContext())
            // Otherwise the policy or a delete rule has had its say.
            guard isCurrent, policy != .storeWins, !hadDeletes else { return }
            try #require(stored.normalized == side.editor.reference.normalized, comment)
        }

        for step in 0..<30 {
            comment = "step \(step)"
            let (side, rival) = dice.number(0..<2) == 0 ? (sides[0], sides[1]) : (sides[1], sides[0])
            let before = stored
            switch dice.number(0..<12) {
            case 0: side.context.rollback()
            case 1, 2, 3: try save(side, isCurrent: true)
            case 4:
                try save(side, isCurrent: true)
                try save(rival, isCurrent: false)
            default:
                for _ in 0..<dice.number(1..<6) { try side.editor.edit() }
                try #require(side.shown().normalized == side.editor.reference.normalized, comment)
            }
            // Lets the automatic merges run, and then makes sure of them.
            await Task.yield()
            for side in sides {
                try side.context.mergeChanges()
                let shown = try side.shown()
                try #require(shown.disagreements == [], comment)
                if side.context.hasChanges {
                    try checkOrders(shown, were: side.editor.reference, as: before, became: stored, comment)
                } else {
                    try #require(shown.normalized == stored.normalized, comment)
                }
                side.editor.reference = shown
            }
            try #require(stored.disagreements == [], comment)
            let journal = try container.viewContext.sql(
                "SELECT subject FROM Entry GROUP BY 1 HAVING sum(2 * isInsert - 1) != 0 ORDER BY 1")
            try #require(journal == stored.nodes.keys.sorted().map(String.init), comment)
        }
        #expect(drawings > screens.count)
    }

    /// A list that a context has not edited has the store's order. One that the store has not reordered keeps its own.
    private func checkOrders(
        _ shown: ReferenceGraph, were old: ReferenceGraph, as before: ReferenceGraph, became stored: ReferenceGraph,
        _ comment: Comment
    ) throws {
        for key in shown.nodes.keys {
            for name in ["items", "tags"] {
                let (list, oldList) = (shown.members(key, name), old.members(key, name))
                let (base, saved) = (before.members(key, name), stored.members(key, name))
                if oldList == base {
                    try #require(list.filter(base.contains).agreesInOrder(with: saved), comment)
                } else if saved.agreesInOrder(with: base) {
                    try #require(list.filter(base.contains).agreesInOrder(with: oldList), comment)
                }
            }
        }
    }
}
