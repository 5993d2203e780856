import Foundation
import ModelGenTestSupport
import Testing

@testable import ModelGenRuntime

/// Five versions of an app, which split an attribute, move one to a new entity, rescale a value and add a key.
@Suite struct MigrationStepTests {
    final class Volume: ManagedObject {
        override func willSave() { try? setValue("edited", forKey: "title") }
        override func validate() throws { throw CancellationError() }
    }

    static let first = entity("Book", "", "title string", "house string?", "rating int16")

    static func versions() throws -> [ModelVersion] {
        func split(_ keys: String) -> String {
            entity(
                "Book", keys, "title string", "name string", "city string?", "rating int16",
                #"notes >>Note "inverse": "book", "deleteRule": "cascade""#)
                + entity("Note", "", "text string", #"book >Book "inverse": "notes""#)
        }
        return try [
            version(first),
            version(
                entity(
                    "Book", "", "title string", #"publisher string? "renamedFrom": "house""#, "rating int16",
                    "notes string?")),
            version(split("")).withStep("split", replacing: ["Book.publisher", "Book.notes", "Book.name"]) { step in
                try step.forEach("Book") { old, book in
                    let parts = try old.value("publisher", as: String.self)?.components(separatedBy: ", ") ?? []
                    try book.setValue(parts.first ?? "unknown", forKey: "name")
                    try book.setValue(parts.last, forKey: "city")
                    guard let text = try old.value("notes", as: String.self) else { return }
                    let note = try step.insert("Note")
                    try note.setValue(text, forKey: "text")
                    try note.setValue(book, forKey: "book")
                }
            },
            version(split("")).withStep("rescale") { step in
                try step.forEach("Book") { old, book in
                    try book.setValue(old.value("rating", as: Int16.self).map { $0 * 2 }, forKey: "rating")
                }
            },
            version(split(#""unique": [["title"]]"#)).withStep("deduplicate", replacing: ["Book.title"]) { step in
                try step.forEach("Book") { old, book in
                    let title = try old.value("title", as: String.self) ?? ""
                    if try step.find("Book", by: ["title": title]) != book { step.delete(book) }
                }
            },
        ]
    }

    func store(version: Int, copies: Int = 1) throws -> EvolvingStore {
        try EvolvingStore(release(Self.versions()[...version])) { context in
            let publisher = version == 0 ? "house" : "publisher"
            let first = try context.make("Book", ["title": "a", publisher: "Faber, London", "rating": 4])
            try context.make("Book", ["title": "b", "rating": 1])
            for _ in 0..<copies { try context.make("Book", ["title": "a", "rating": 5]) }
            if version == 1 { try first.setValue("signed", forKey: "notes") }
        }
    }

    @Test(arguments: [0, 1]) func stepsServeEachEarlierVersionOnce(version: Int) throws {
        let store = try store(version: version, copies: 300)
        for _ in 0..<2 {
            let context = try store.open(release(Self.versions()))
            #expect(try context.column("Book", "title") == ["a", "b"])
            #expect(try context.column("Book", "name") == ["Faber", "unknown"])
            #expect(try context.column("Book", "city") == ["London", "nil"])
            #expect(try context.column("Book", "rating") == ["8", "2"])
            #expect(try context.column("Book", "notes.text") == [version == 1 ? "signed" : "", ""])
            try context.make("Book", ["title": "a", "name": "", "rating": 0])
            #expect(try context.refusals() == ["Book.title unique"])
        }
    }

    @Test func aStepRunsOnAnUnchangedModel() throws {
        let store = try store(version: 0)
        let clearing = try version(Self.first).withStep("clear") { try $0.forEach(new: "Book", $0.delete) }
        let model = try release([version(Self.first), clearing])
        let readOnly = StoreOptions(isReadOnly: true)
        #expect(storeError { try PersistentContainer(model: model, url: store.url, options: readOnly) } == .readOnly)
        let earlier = try store.open(release([version(Self.first)]))
        #expect(try store.open(model).all("Book").isEmpty)
        #expect(storeError { try earlier.all("Book") } == .modelChanged)
        let twice = ManagedObjectModel(
            try describe(Self.first), versions: [try version(Self.first), clearing, clearing])
        #expect(try store.refusal(twice) == ["clear"])
    }

    @Test func requiredValuesAndUniqueKeysAreJudgedAfterTheLastHop() throws {
        let store = try store(version: 0)
        let strict = entity("Book", #""unique": [["title"]]"#, "title string", "house string?", "rating int16")
        let renamed = strict.replacing(#""name": "rating""#, with: #""name": "stars", "renamedFrom": "rating""#)
        var versions = try [
            version(Self.first),
            version(strict).withStep("add", replacing: ["Book.title"]) {
                try $0.insert("Book").setValue("c", forKey: "title")
            },
            version(renamed),
        ]
        #expect(try store.refusal(release(versions)) == ["Book.stars"])
        versions.append(
            try version(renamed).withStep("fill") { step in
                try step.forEach("Book") { old, book in
                    try book.setValue(old.value("stars", as: Int.self) ?? 3, forKey: "stars")
                }
            })
        #expect(try store.refusal(release(versions)) == ["Book.title"])
        let failing = try version(renamed).withStep("fail") { _ in throw CancellationError() }
        #expect(throws: CancellationError.self) { try store.open(release(versions + [failing])) }
        versions.append(
            try version(renamed).withStep("mend") { step in
                try step.forEach("Book") { old, book in
                    if try old.value("stars", as: Int.self) == 5 { try book.setValue("d", forKey: "title") }
                }
            })
        #expect(try store.open(release(versions)).column("Book", "stars") == ["4", "1", "5", "3"])
    }

    @Test func aRequiredAttributeThatAStepReplacesMustGetItsValues() throws {
        let retyped = entity("Book", "", "title int32", "house string?", "rating int16")
        let versions = try [version(Self.first), version(retyped).withStep("idle", replacing: ["Book.title"]) { _ in }]
        #expect(try store(version: 0).refusal(release(versions)) == ["Book.title"])
    }

    @Test func aUniqueKeyMayCollideBetweenBatches() throws {
        let model = entity("Seat", #""unique": [["number"]]"#, "number int32")
        let store = try EvolvingStore(model) { for number in 0..<600 { try $0.make("Seat", ["number": number]) } }
        func renumbering(_ change: @escaping @Sendable (Int) -> Int) throws -> ManagedObjectModel {
            let renumber = try version(model).withStep("renumber") { step in
                try step.forEach("Seat") { old, seat in
                    try seat.setValue(old.value("number", as: Int.self).map(change), forKey: "number")
                }
            }
            return try release([version(model), renumber])
        }
        #expect(try store.refusal(renumbering { $0 / 2 }) == ["Seat.number"])
        let context = try store.open(renumbering { $0 + 1 })
        #expect(try context.column("Seat", "number") == (1...600).map(String.init))
        try context.make("Seat", ["number": 1])
        #expect(try context.refusals() == ["Seat.number unique"])
    }

    @Test func aStepSeesNoneOfTodaysClassesAndOldDataNeedNotPassTheRules() throws {
        let store = try store(version: 0)
        _ = try store.open(Self.first).sql("UPDATE Book SET rating = NULL WHERE title = 'b'")
        let strict = try describe(entity("Book", "", #"title string "min": 5"#, "house string?", "rating int16"))
        let housing = ModelVersion(strict).withStep("house") { step in
            try step.forEach("Book") { _, book in
                #expect(!(book is Volume))
                try book.setValue("x", forKey: "house")
            }
        }
        let context = try store.open(
            ManagedObjectModel(strict, classes: ["Book": Volume.self], versions: [version(Self.first), housing]))
        #expect(try context.column("Book", "title") == ["a", "b", "a"])
        #expect(try context.column("Book", "house") == ["x", "x", "x"])
    }

    static let lists =
        entity("List", "", "name string", #"tags >>Tag "inverse": "list", "ordered": true"#)
        + entity("Tag", "", "word string", #"list >List? "inverse": "tags""#)

    func listStore() throws -> EvolvingStore {
        try EvolvingStore(Self.lists) { context in
            let tags = try ["x", "y", "z"].map { try context.make("Tag", ["word": $0]) }
            try context.make("List", ["name": "a", "tags": [tags[2], tags[0]]])
        }
    }

    @Test func oldRowsGiveTheirRelationshipsAndARemovedEntity() throws {
        let new = entity("Shelf", #""renamedFrom": "List""#, #"label string "renamedFrom": "name""#, "words string")
        let inline = try version(new).withStep("inline", replacing: ["Tag", "List.tags", "Shelf.words"]) { step in
            try step.forEach("Shelf") { old, shelf in
                let words = try old.members("tags").compactMap { try $0.value("word", as: String.self) }
                try shelf.setValue(words.joined(), forKey: "words")
                #expect(old.entityName == "List")
                #expect(old.objectID == shelf.objectID)
                #expect(try step.find(for: old) == shelf)
                #expect(throws: ModelError.self) { try old.value("name", as: Int.self) }
                #expect(throws: ModelError.self) { try old.value("label", as: String.self) }
                #expect(throws: ModelError.self) { try old.related("tags") }
            }
            try step.forEach(old: "Tag") { tag in
                guard try tag.related("list") == nil else { return }
                let shelf = try step.insert("Shelf")
                try shelf.setValue("loose", forKey: "label")
                try shelf.setValue(tag.value("word", as: String.self), forKey: "words")
            }
            #expect(throws: ModelError.self) { try step.forEach(old: "Tga") { _ in } }
        }
        let store = try listStore()
        let context = try store.open(release([version(Self.lists), inline]))
        #expect(try context.column("Shelf", "words") == ["zx", "y"])
        #expect(try context.all("Shelf").allSatisfy { $0.key < 1 << 40 })
    }

    @Test func oldRowsStayAsTheyWereWhateverTheStepHasSaved() throws {
        let emptying = try version(Self.lists).withStep("empty") { step in
            try step.forEach(new: "List") { try $0.setValue([ManagedObject](), forKey: "tags") }
            try step.forEach(new: "Tag", step.delete)
            try step.forEach("List") { old, list in
                let words = try old.members("tags").compactMap { try $0.value("word", as: String.self) }
                try list.setValue(words.joined(), forKey: "name")
            }
        }
        let store = try listStore()
        #expect(try store.open(release([version(Self.lists), emptying])).column("List", "name") == ["zx"])
    }

    @Test func aStepCopiesNoTableThatItLeavesAlone() throws {
        let (store, log) = (try listStore(), SQLLog())
        let naming = try version(Self.lists).withStep("name") { step in
            try step.forEach("List") { _, list in try list.setValue("b", forKey: "name") }
        }
        let statements = try log.during {
            _ = try PersistentContainer(
                model: release([version(Self.lists), naming]), url: store.url, options: log.options)
        }
        #expect(statements.contains { $0.contains(#"FROM main."List""#) })
        #expect(!statements.contains { $0.contains(#"FROM main."Tag""#) })
    }

    @Test func aContextThatOutlivesItsStepSavesNothing() throws {
        final class Box: @unchecked Sendable { var context: ManagedObjectContext? }
        let (store, box) = (try store(version: 0), Box())
        let leak = try version(Self.first).withStep("leak") { step in
            try step.forEach(new: "Book") { box.context = $0.managedObjectContext }
        }
        let context = try store.open(release([version(Self.first), leak]))
        try box.context?.make("Book")
        #expect(storeError { try box.context?.save() } == .closed)
        #expect(try context.all("Book").count == 3)
    }

    @MainActor @Test func aMigrationIsAwaitedReportsProgressAndCanBeCancelled() async throws {
        let store = try store(version: 1, copies: 1200)
        let (model, url) = (try release(Self.versions()[...3]), store.url)
        let (started, signal) = AsyncStream.makeStream(of: Void.self)
        let resume = DispatchSemaphore(value: 0)
        let waiting = MigrationPolicy.inferred.reportingProgress { progress in
            guard progress.fractionCompleted == 0 else { return }
            signal.yield()
            resume.wait()
        }
        let task = Task { try await PersistentContainer.open(model: model, url: url, migration: waiting) }
        for await _ in started { break }
        task.cancel()
        resume.signal()
        await #expect(throws: CancellationError.self) { try await task.value }

        let (reports, sink) = AsyncStream.makeStream(of: MigrationProgress.self)
        let policy = MigrationPolicy.inferred.reportingProgress { sink.yield($0) }
        let container = try await PersistentContainer.open(model: model, url: url, migration: policy)
        sink.finish()
        #expect(try container.viewContext.column("Book", "rating").prefix(2) == ["8", "2"])
        var all: [MigrationProgress] = []
        for await report in reports { all.append(report) }
        let fractions = all.map(\.fractionCompleted)
        #expect(fractions == fractions.sorted())
        #expect(fractions.first == 0)
        #expect(fractions.last == 1)
        #expect(Set(all.filter { $0.step == "rescale" }.map(\.fractionCompleted)).count == 2)
    }

    @Test(arguments: [false, true]) func stepsInsertDeleteAndRelinkAcrossRenames(hasEachRelease: Bool) throws {
        func model(_ list: String, renaming: String = "") -> String {
            entity(
                list, renaming, "name string",
                #"items >>Item "inverse": "list", "ordered": true, "deleteRule": "cascade""#)
                + entity("Item", "", "code string", #"list >\#(list)? "inverse": "items""#)
                + entity("Pin", "", "item >Item?", "seen >>Item", "was string?")
        }
        let shelves = model("Shelf", renaming: #""renamedFrom": "List""#)
        let versions = try [
            version(model("List")),
            version(model("List")).withStep("move") { step in
                let list = try step.insert("List")
                try list.setValue("new", forKey: "name")
                try step.forEach("Item") { old, item in
                    if try old.value("code", as: String.self) != "a" { try item.setValue(list, forKey: "list") }
                }
            },
            version(shelves).withStep("prune") { step in
                try step.forEach("Shelf") { old, shelf in
                    if try old.value("name", as: String.self) == "old" { step.delete(shelf) }
                }
                try step.forEach("Pin") { old, pin in
                    let items = try old.members("item") + old.members("seen")
                    let names = try items.compactMap { try $0.related("list")?.value("name", as: String.self) }
                    try pin.setValue(names.joined(separator: " "), forKey: "was")
                }
            },
        ]
        let store = try EvolvingStore(release(versions[...0])) { context in
            let items = try ["a", "b", "c"].map { try context.make("Item", ["code": $0]) }
            try context.make("List", ["name": "old", "items": Array(items.reversed())])
            try context.make("Pin", ["item": items[0], "seen": Set(items[...1])])
        }
        if hasEachRelease { _ = try store.open(release(versions[...1])) }
        let context = try store.open(release(versions))
        #expect(try context.column("Shelf", "items.code") == ["b,c"])
        #expect(try context.column("Item", "list.name") == ["new", "new"])
        #expect(try context.column("Pin", "item") == ["nil"])
        #expect(try context.column("Pin", "seen.code") == ["b"])
        #expect(try context.column("Pin", "was") == ["old old new"])
    }
}
