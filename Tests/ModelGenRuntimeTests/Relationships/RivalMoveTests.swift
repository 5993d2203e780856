import Foundation
import Testing

@testable import ModelGenRuntime

/// What a context shows, and then saves, when another has moved the same links or changed the same list.
@Suite struct RivalMoveTests {
    private let container: PersistentContainer
    private let context: ManagedObjectContext
    private let rival: ManagedObjectContext
    private let mine: [Character: ManagedObject]
    private let theirs: [Character: ManagedObject]

    init() throws {
        container = try PersistentContainer(model: ReferenceGraph.model)
        let (context, rival) = (container.newContext(), container.newContext())
        mine = Dictionary(
            uniqueKeysWithValues: try "LMNabcXY".map { ($0, try context.make("Node", ["text": "\($0)"])) })
        try context.save()
        theirs = try mine.compactMapValues { try rival.object(with: $0.objectID) }
        (self.context, self.rival) = (context, rival)
    }

    private func setList(_ names: String, in nodes: [Character: ManagedObject]) throws {
        try nodes["L"]?.setValue(names.compactMap { nodes[$0] }, forKey: "items")
    }

    private func startList() throws {
        try setList("abc", in: mine)
        try context.save()
        try rival.mergeChanges()
    }

    private func list(in context: ManagedObjectContext) throws -> String {
        try context.column("Node", "items.text")[0].replacingOccurrences(of: ",", with: "")
    }

    @Test(arguments: ["parent", "list", "left", "spouse"], [MergePolicy.error, .objectWins, .storeWins])
    func aMemberThatBothMovedHasOneOwner(name: String, policy: MergePolicy) throws {
        for merges in [true, false] {
            context.mergePolicy = policy
            try mine["a"]?.setValue(mine["L"], forKey: name)
            try context.save()
            try rival.mergeChanges()
            try mine["a"]?.setValue(mine["M"], forKey: name)
            try theirs["a"]?.setValue(theirs["N"], forKey: name)
            try rival.save()
            if merges { try context.mergeChanges() } else { _ = try context.count(EntityRequest(entityName: "Tag")) }
            #expect(ReferenceGraph(Array(mine.values)).disagreements == [])
            #expect(try mine["a"]?.value(forKey: name) as? ManagedObject === mine["M"])
            if policy == .error {
                #expect(throws: ConflictError.self) { try context.save() }
                context.rollback()
            }
            try context.save()
            let stored = try ReferenceGraph(container.newContext())
            #expect(stored.members(mine["a"]!.key, name) == [mine[policy == .objectWins ? "M" : "N"]!.key])
            #expect(stored.disagreements == [])
            #expect(ReferenceGraph(Array(mine.values)).normalized == stored.normalized)
        }
    }

    @Test func aMergeLetsNoDeleteRuleUndoAMove() throws {
        try startList()
        context.delete(mine["L"]!)
        try theirs["a"]?.setValue(theirs["N"], forKey: "list")
        try rival.save()
        try context.mergeChanges()
        try context.save()
        #expect(try container.newContext().column("Node", "list.text").filter { $0 != "nil" } == ["N"])
    }

    @Test(
        arguments: [
            ("Yabc", "abcX", "YabcX"), ("abcY", "Xabc", "XabcY"), ("Yabc", "aXbc", "YaXbc"), ("cba", "abcX", "cbaX"),
            ("abYc", "Xabc", "XabYc"), ("Yabc", "bcX", "YbcX"),
        ], [true, false])
    func membersThatBothAddedKeepTheirPlaces(lists: (mine: String, theirs: String, both: String), merges: Bool) throws {
        try startList()
        try setList(lists.mine, in: mine)
        try setList(lists.theirs, in: theirs)
        try rival.save()
        if merges {
            try context.mergeChanges()
            #expect(try list(in: context) == lists.both)
        }
        try context.save()
        #expect(try list(in: container.newContext()) == lists.both)
    }

    enum Detour: CaseIterable { case assigned, byIndex, lastRemoved, visitor, byInverse }

    @Test(arguments: Detour.allCases) func aListThatIsPutBackHasNotChanged(detour: Detour) throws {
        try startList()
        let (owner, a, c, visitor) = (mine["L"]!, mine["a"]!, mine["c"]!, mine["Y"]!)
        let saved: [ManagedObject] = owner._getArray("items")
        switch detour {
        case .assigned:
            owner._setMembers("items", Array(saved.reversed()))
            owner._setMembers("items", saved)
        case .byIndex:
            owner._remove("items", at: 0)
            owner._insert("items", [a], at: 0)
        case .lastRemoved:
            owner._remove("items", [c])
            owner._add("items", [c])
        case .visitor:
            owner._insert("items", [visitor], at: 0)
            try visitor.setValue(nil, forKey: "list")
        case .byInverse:
            try c.setValue(nil, forKey: "list")
            try c.setValue(owner, forKey: "list")
        }
        #expect(!context.hasChanges)
        try setList("bac", in: theirs)
        try rival.save()
        try context.save()
        #expect(try list(in: container.newContext()) == "bac")
    }
}
