import Testing

@_spi(Generated) @testable import ModelGenRuntime

/// Records each save of itself in an `Entry`.
private class Logged: ManagedObject {
    /// Runs once, inside the hook, and stands for what another thread does at that moment.
    var interruption: (() throws -> Void)?

    override func willSave() {
        let text = (isDeleted ? "-" : isInserted ? "+" : "~") + (_get("uid") as String)
        #expect(throws: Never.self) {
            try managedObjectContext?.make("Entry", ["text": text])
            try interruption.take()?()
        }
    }
}

private final class Prepared: Logged, PreparesForDeletion {
    func prepareForDeletion() {}
}

/// Saves that have to merge: with what a rival has saved, or two objects that share a unique key.
@Suite struct MergedSaveTests {
    private func container(articles: ManagedObject.Type = Logged.self, contentKey: String = "article") throws
        -> PersistentContainer
    {
        let entities = """
            {"name": "Feed", "relationships": [
                {"name": "articles", "destination": "Article", "inverse": "feed", "toMany": true, "deleteRule": "cascade"}]},
            {"name": "Article", "unique": [["uid"]],
             "attributes": [{"name": "uid", "type": "string"}, {"name": "title", "type": "string", "optional": true},
                {"name": "note", "type": "string", "optional": true}, {"name": "stars", "type": "int16", "default": 0}],
             "relationships": [{"name": "feed", "destination": "Feed", "inverse": "articles", "optional": true},
                {"name": "content", "destination": "Content", "inverse": "article", "optional": true, "deleteRule": "cascade"}]},
            {"name": "Content", "unique": [["\(contentKey)"]], "attributes": [{"name": "html", "type": "string"}],
             "relationships": [{"name": "article", "destination": "Article", "inverse": "content"}]},
            {"name": "Entry", "attributes": [{"name": "text", "type": "string"}]}
            """
        let json = #"{"version": 1, "name": "Test", "entities": [\#(entities)]}"#
        return try PersistentContainer(
            model: ManagedObjectModel(_schema: _Schema(modelJSON: json, classes: ["Article": articles])))
    }

    /// Deletes a feed. Returns its articles, and a rival's save that moves the first away and adds another.
    private func deleteFeed(in context: ManagedObjectContext, of container: PersistentContainer) throws
        -> (articles: [ManagedObject], rivalSave: () throws -> Void)
    {
        let articles = try ["moved", "stays"].map { try context.make("Article", ["uid": $0]) }
        let feed = try context.make("Feed", ["articles": articles])
        try context.save()
        context.delete(feed)
        let rival = container.newContext()
        try rival.make("Article", ["uid": "added", "feed": rival.all("Feed")[0]])
        try rival.all("Article")[0].setValue(rival.make("Feed"), forKey: "feed")
        return (articles, rival.save)
    }

    @Test(arguments: [MergePolicy.objectWins, .storeWins], [true, false])
    func willSaveRecordsTheDeletesThatAreCommitted(policy: MergePolicy, isOvertaken: Bool) throws {
        let container = try container()
        let context = container.newContext()
        context.mergePolicy = policy
        let (articles, rivalSave) = try deleteFeed(in: context, of: container)
        if isOvertaken { (articles[1] as? Logged)?.interruption = rivalSave } else { try rivalSave() }
        try context.save()
        #expect(try context.column("Article", "uid") == ["moved"])
        #expect(try context.column("Entry", "text").filter { $0.hasPrefix("-") }.sorted() == ["-added", "-stays"])
    }

    @Test func anObjectThatWasPreparedForDeletionIsNotSparedInSilence() throws {
        let container = try container(articles: Prepared.self)
        let context = container.newContext()
        context.mergePolicy = .objectWins
        let (articles, rivalSave) = try deleteFeed(in: context, of: container)
        try rivalSave()
        let error = #expect(throws: ConflictError.self) { try context.save() }
        #expect(error?.conflicts.map(\.objectID) == [articles[0].objectID])
    }

    @Test func aDuplicateChangesOnlyWhatWasSetAndItsHookSeesAnUpdate() throws {
        let container = try container()
        try container.write { try $0.make("Article", ["uid": "a", "title": "old", "note": "old", "stars": 5]) }
        let context = container.newContext()
        context.mergePolicy = .objectWins
        try context.make("Article", ["uid": "a", "title": nil])
        try context.save()
        #expect(try ["title", "note", "stars"].flatMap { try context.column("Article", $0) } == ["nil", "old", "5"])
        #expect(try context.column("Entry", "text") == ["+a", "~a"])
    }

    @Test func aWideDuplicateChangesOnlyWhatWasSet() throws {
        let attributes = (0..<70).map { #"{"name": "a\#($0 + 10)", "type": "int16", "optional": true}"# }
        let entity = #"{"name": "Row", "unique": [["a10"]], "attributes": [\#(attributes.joined(separator: ","))]}"#
        let context = try PersistentContainer(model: ManagedObjectModel(entities: entity)).newContext()
        context.mergePolicy = .objectWins
        try context.make("Row", ["a10": 1, "a78": 1, "a79": 1])
        try context.make("Row", ["a10": 1, "a79": nil])
        try context.save()
        #expect(try ["a78", "a79"].flatMap { try context.column("Row", $0) } == ["1", "nil"])
    }

    private func importTwice(into container: PersistentContainer, policy: MergePolicy) throws -> [String] {
        try ["stored", "new"].flatMap { html in
            let context = container.newContext()
            context.mergePolicy = policy
            try context.make("Article", ["uid": "a", "content": context.make("Content", ["html": html])])
            return try context.refusals()
        }
    }

    @Test(arguments: [(MergePolicy.objectWins, "new"), (.storeWins, "stored")])
    func aOneToOneChildIsFoldedWithItsOwner(policy: MergePolicy, html: String) throws {
        let container = try container()
        #expect(try importTwice(into: container, policy: policy) == [])
        #expect(try container.newContext().column("Article", "content.html") == [html])
        #expect(try container.newContext().column("Content", "article.uid") == ["a"])
    }

    @Test func childrenWithDifferentKeysLeaveTheRepeatedKeyAsTheFailure() throws {
        #expect(try importTwice(into: container(contentKey: "html"), policy: .objectWins) == ["Article.uid unique"])
    }
}
