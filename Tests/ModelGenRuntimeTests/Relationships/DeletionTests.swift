import Testing

@_spi(Generated) @testable import ModelGenRuntime

/// Tells what it saw when it was prepared, and moves away the children called "pinned".
private final class Hooked: ManagedObject, PreparesForDeletion {
    @TaskLocal static var log = Log()

    final class Log: @unchecked Sendable { var lines: [String] = [] }

    func prepareForDeletion() {
        let children: Set<Hooked> = _getSet("children")
        let parent: Hooked? = _getObject("parent")
        Self.log.lines.append("\(name) in \(parent?.name ?? "-") with \(children.count)")
        for child in children where child.name == "pinned" { child._setObject("parent", parent) }
        if name == "eager" { managedObjectContext?.delete(self) }
    }

    var name: String { _get("name") }
}

@Suite struct DeletionTests {
    static let policies: [MergePolicy] = [.error, .objectWins, .storeWins]

    private func container(rule: String = "cascade", hooked: Bool = false) throws -> PersistentContainer {
        let node = entity(
            "Node", "", "name string", #"parent >Node? "inverse": "children""#,
            #"children >>Node "inverse": "parent", "deleteRule": "\#(rule)""#,
            #"files >>Node "ordered": true, "deleteRule": "cascade""#, #"cover >Node? "deleteRule": "cascade""#)
        let json = #"{"version": 1, "name": "Test", "entities": [\#(node)]}"#
        return try PersistentContainer(
            model: ManagedObjectModel(_schema: _Schema(modelJSON: json, classes: hooked ? ["Node": Hooked.self] : [:])))
    }

    private func node(_ name: String, in context: ManagedObjectContext) throws -> ManagedObject {
        try #require(try context.all("Node").first { try $0.value(forKey: "name") as? String == name })
    }

    @Test(arguments: policies, [true, false])
    func aCascadeSparesWhatARivalHasMovedAway(policy: MergePolicy, deletesFirst: Bool) throws {
        let container = try container()
        let (context, rival) = (container.newContext(), container.newContext())
        context.mergePolicy = policy
        let pages = try ["c", "a", "b"].map { try context.make("Node", ["name": $0]) }
        let files = [
            try context.make("Node", ["name": "moved", "files": pages]), try context.make("Node", ["name": "left"]),
        ]
        let old = try context.make("Node", ["name": "old", "files": files])
        try context.save()
        #expect(try context.column("Node", "files.name").last == "moved,left")

        if deletesFirst { context.delete(old) }
        try rival.make("Node", ["name": "new", "files": [node("moved", in: rival)]])
        try node("old", in: rival)._remove("files", [node("moved", in: rival)])
        try rival.save()
        if !deletesFirst { context.delete(old) }
        #expect(files[0].isDeleted == deletesFirst)
        try context.save()

        for context in [context, container.newContext()] {
            #expect(try context.column("Node", "name") == ["c", "a", "b", "moved", "new"])
            #expect(try context.column("Node", "files.name").suffix(2) == ["c,a,b", "moved"])
        }
    }

    @Test(arguments: ["cascade", "nullify", "noAction", "deny"], [MergePolicy.objectWins, .storeWins])
    func noRuleUndoesARivalsMove(rule: String, policy: MergePolicy) throws {
        let container = try container(rule: rule)
        let (context, rival) = (container.newContext(), container.newContext())
        context.mergePolicy = policy
        let old = try context.make("Node", ["name": "old", "cover": context.make("Node", ["name": "cover"])])
        try context.make("Node", ["name": "note", "parent": old])
        try context.save()
        context.delete(old)
        try node("note", in: rival).setValue(rival.make("Node", ["name": "new"]), forKey: "parent")
        try node("old", in: rival).setValue(rival.make("Node", ["name": "later cover"]), forKey: "cover")
        try rival.save()
        try context.save()
        #expect(try container.newContext().column("Node", "name") == ["cover", "note", "new"])
        #expect(try container.newContext().column("Node", "parent.name") == ["nil", "new", "nil"])
    }

    @Test func aSaveThatFailsKeepsTheDeletesForTheNext() throws {
        let container = try container()
        let (context, rival) = (container.newContext(), container.newContext())
        let files = try ["spared", "unwanted"].map { try context.make("Node", ["name": $0]) }
        let old = try context.make("Node", ["name": "old", "files": files])
        try context.save()
        context.delete(old)
        context.delete(files[1])
        let invalid = try context.make("Node")
        try node("old", in: rival).setValue(nil, forKey: "files")
        try rival.save()
        #expect(try context.refusals() == ["Node.name required"])
        #expect(context.deletedObjects == Set(files + [old]))
        context.delete(invalid)
        try context.save()
        #expect(try container.newContext().column("Node", "name") == ["spared"])
    }

    @Test func hooksRunOnceWhileRelationshipsAreWhole() throws {
        let container = try container(hooked: true)
        let (context, rival) = (container.newContext(), container.newContext())
        let top = try context.make("Node", ["name": "top"])
        let folder = try context.make("Node", ["name": "folder", "parent": top])
        try context.make("Node", ["name": "pinned", "parent": folder])
        try context.make(
            "Node", ["name": "leaf", "parent": context.make("Node", ["name": "eager", "parent": folder])])
        try context.save()
        try Hooked.$log.withValue(Hooked.Log()) {
            context.delete(folder)
            let lines = ["folder in top with 2", "eager in folder with 1", "leaf in eager with 0"]
            #expect(Hooked.log.lines == lines)
            try rival.make("Node", ["name": "late", "parent": node("folder", in: rival)])
            try rival.save()
            try context.validate()
            #expect(Hooked.log.lines == lines)
            try context.save()
            #expect(Hooked.log.lines == lines + ["late in folder with 0"])
        }
        #expect(try container.newContext().column("Node", "parent.name") == ["nil", "top"])
    }

    @Test func aHookRunsAgainAfterARollback() throws {
        let context = try container(hooked: true).newContext()
        let node = try context.make("Node", ["name": "a"])
        try context.save()
        Hooked.$log.withValue(Hooked.Log()) {
            context.delete(node)
            context.rollback()
            context.delete(node)
            #expect(Hooked.log.lines.count == 2)
        }
    }
}
