import Foundation
import ModelGenTestSupport
import Testing

@testable import ModelGenRuntime

/// Three releases of an app. The third splits an attribute, moves one to a new entity, rescales a value and adds a key.
@Suite struct MigrationStepTests {
    final class Volume: ManagedObject {
        override func willSave() { try? setValue("edited", forKey: "title") }
        override func validate() throws { throw CancellationError() }
    }

    /// The first release has no notes, and another name for the publisher.
    static let releases = [
        entity("Book", "", "title string", "house string?", "rating int16"),
        entity(
            "Book", "", "title string", #"publisher string? "renamedFrom": "house""#, "rating int16", "notes string?"),
        entity(
            "Book", #""unique": [["title"]]"#, "title string", "name string", "city string?", "rating int16",
            #"notes >>Note "inverse": "book", "deleteRule": "cascade""#)
            + entity("Note", "", "text string", #"book >Book "inverse": "notes""#),
    ]
    static let books = EntityRequest(entityName: "Book")

    static let policy = MigrationPolicy.inferred
        .step("split", replacing: ["Book.publisher", "Book.house"]) { step in
            try step.forEach(books) { old, book in
                let text = try old.value("publisher", as: String.self) ?? old.value("house", as: String.self)
                let parts = text?.components(separatedBy: ", ") ?? []
                try book.setValue(parts.first ?? "unknown", forKey: "name")
                try book.setValue(parts.last, forKey: "city")
            }
        }
        .step("move", replacing: ["Book.notes"]) { step in
            try step.forEach(books) { old, book in
                guard let text = try old.value("notes", as: String.self) else { return }
                try step.context.make("Note", ["text": text, "book": book])
            }
        }
        .step("rescale") { step in
            try step.forEach(books) { _, book in
                try book.setValue((book.value(forKey: "rating") as? Int16 ?? 0) * 2, forKey: "rating")
            }
        }
        .step("deduplicate") { step in
            var seen: Set<String?> = []
            try step.forEach(books) { old, book in
                if !seen.insert(try old.value("title", as: String.self)).inserted { step.context.delete(book) }
            }
        }

    func store(release: Int, copies: Int = 1) throws -> EvolvingStore {
        try EvolvingStore(Self.releases[release]) { context in
            let publisher = release == 0 ? "house" : "publisher"
            let first = try context.make("Book", ["title": "a", publisher: "Faber, London", "rating": 4])
            try context.make("Book", ["title": "b", "rating": 1])
            for _ in 0..<copies { try context.make("Book", ["title": "a", "rating": 5]) }
            if release == 1 { try first.setValue("signed", forKey: "notes") }
        }
    }

    @Test(arguments: [0, 1]) func stepsServeEachEarlierReleaseOnce(release: Int) throws {
        let store = try store(release: release, copies: 600)
        for _ in 0..<2 {
            let context = try store.open(Self.releases[2], Self.policy)
            #expect(try context.column("Book", "title") == ["a", "b"])
            #expect(try context.column("Book", "name") == ["Faber", "unknown"])
            #expect(try context.column("Book", "city") == ["London", "nil"])
            #expect(try context.column("Book", "rating") == ["8", "2"])
            #expect(try context.column("Book", "notes.text") == [release == 1 ? "signed" : "", ""])
            try context.make("Book", ["title": "a", "name": "", "rating": 0])
            #expect(try context.refusals() == ["Book.title unique"])
        }
    }

    @Test func aNewStoreRecordsStepsUnrun() throws {
        let folder = try TemporaryFolder()
        func open(_ policy: MigrationPolicy) throws -> ManagedObjectContext {
            let model = ManagedObjectModel(entities: Self.releases[2])
            return try PersistentContainer(model: model, url: folder["store"], migration: policy).newContext()
        }
        let context = try open(Self.policy)
        try context.make("Book", ["title": "a", "name": "", "rating": 9])
        try context.save()
        #expect(try open(Self.policy).column("Book", "rating") == ["9"])
        let error = #expect(throws: MigrationError.self) { try open(.inferred) }
        #expect(error?.subjects == ["deduplicate", "move", "rescale", "split"])
    }

    @Test func aStepRunsOnAnUnchangedModelAndThenBarsTheReleaseBefore() throws {
        let store = try store(release: 0)
        let policy = MigrationPolicy.inferred.step("clear") { try $0.context.deleteAll(Self.books) }
        let model = ManagedObjectModel(entities: Self.releases[0])
        let readOnly = StoreOptions(isReadOnly: true)
        #expect(
            storeError { try PersistentContainer(model: model, url: store.url, migration: policy, options: readOnly) }
                == .readOnly)
        do {
            let earlier = try store.open(Self.releases[0])
            #expect(try store.open(Self.releases[0], policy).all("Book").isEmpty)
            #expect(storeError { try earlier.all("Book") } == .modelChanged)
        }
        #expect(try store.refusal(Self.releases[0]) == ["clear"])
        #expect(try store.refusal(Self.releases[0], policy.step("clear") { _ in }) == ["clear"])
    }

    @Test func replacingAcceptsALossOnlyWhenTheStepRuns() throws {
        let store = try store(release: 0)
        let policy = MigrationPolicy.inferred.step("move", replacing: ["Book.notes"]) { _ in Issue.record("it ran") }
        _ = try store.open(Self.releases[1], policy)
        let without = entity("Book", "", "title string", "publisher string?", "rating int16")
        #expect(try store.refusal(without, policy) == ["Book.notes"])
    }

    @Test func whatTheLastStepLeavesWrongIsRefused() throws {
        let store = try store(release: 0)
        func policy(_ body: @escaping @Sendable (ManagedObjectContext) throws -> Void) -> MigrationPolicy {
            .inferred.step("first") { try body($0.context) }
        }
        let keyed = entity("Book", #""unique": [["title"]]"#, "title string", "house string?", "rating int16")
        #expect(try store.refusal(keyed, policy { _ in }) == ["Book.title"])
        let incomplete = policy { try $0.make("Book", ["title": "c"]) }
        #expect(try store.refusal(Self.releases[0], incomplete) == ["Book.rating"])
        #expect(throws: CancellationError.self) {
            try store.open(Self.releases[0], incomplete.step("second") { _ in throw CancellationError() })
        }
        let completed = incomplete.step("second") { step in
            try step.forEach(Self.books) { old, book in
                try book.setValue(old.value("rating", as: Int.self) ?? 3, forKey: "rating")
            }
        }
        #expect(try store.open(Self.releases[0], completed).column("Book", "rating") == ["4", "1", "5", "3"])
    }

    @Test func aUniqueKeyMayCollideBetweenBatches() throws {
        let model = entity("Seat", #""unique": [["number"]]"#, "number int32")
        let store = try EvolvingStore(model) { for number in 0..<600 { try $0.make("Seat", ["number": number]) } }
        func renumbering(_ change: @escaping @Sendable (Int) -> Int) -> MigrationPolicy {
            .inferred.step("renumber") { step in
                try step.forEach(EntityRequest(entityName: "Seat")) { old, seat in
                    try seat.setValue(old.value("number", as: Int.self).map(change), forKey: "number")
                }
            }
        }
        #expect(try store.refusal(model, renumbering { $0 / 2 }) == ["Seat.number"])
        let context = try store.open(model, renumbering { $0 + 1 })
        #expect(try context.column("Seat", "number") == (1...600).map(String.init))
        try context.make("Seat", ["number": 1])
        #expect(try context.refusals() == ["Seat.number unique"])
    }

    @Test func oldDataThatTodaysRulesRefuseIsCarriedOverWithoutHooks() throws {
        let store = try store(release: 0)
        _ = try store.open(Self.releases[0]).sql("UPDATE Book SET rating = NULL WHERE title = 'b'")
        let strict = entity("Book", "", #"title string "min": 5"#, "house string?", "rating int16")
        let description = try ManagedObjectModel(entities: strict).schema.model.get().description
        let policy = MigrationPolicy.inferred.step("house") { step in
            try step.forEach(Volume.self) { _, book in try book.setValue("x", forKey: "house") }
        }
        let model = ManagedObjectModel(description, classes: ["Book": Volume.self])
        let context = try PersistentContainer(model: model, url: store.url, migration: policy).newContext()
        #expect(
            try context.column("Book", "title") + context.column("Book", "house") == ["a", "b", "a", "x", "x", "x"])
    }

    @Test func oldRowsGiveTheirRelationshipsAndARemovedEntity() throws {
        let old =
            entity("List", "", "name string", #"tags >>Tag "inverse": "list", "ordered": true"#)
            + entity("Tag", "", "word string", #"list >List? "inverse": "tags""#)
        let store = try EvolvingStore(old) { context in
            let tags = try ["x", "y", "z"].map { try context.make("Tag", ["word": $0]) }
            try context.make("List", ["name": "a", "tags": [tags[2], tags[0]]])
        }
        let policy = MigrationPolicy.inferred.step("inline", replacing: ["Tag", "List.tags", "Gone"]) { step in
            try step.forEach(EntityRequest(entityName: "Shelf")) { old, shelf in
                let words = try old.members("tags").compactMap { try $0.value("word", as: String.self) }
                try shelf.setValue(words.joined(), forKey: "words")
                #expect(old.entityName == "List" && old.objectID == shelf.objectID)
                #expect(try old.value("label", as: String.self) == "a" && old.storedValue("words").isNull)
                #expect(throws: ModelError.self) { try old.value("name", as: Int.self) }
                #expect(throws: ModelError.self) { try old.value("nmae", as: String.self) }
                #expect(throws: ModelError.self) { try old.related("tags") }
            }
            try step.forEachRow(of: "Tag") { tag in
                guard try tag.related("list") == nil else { return }
                try step.context.make("Shelf", ["label": "loose", "words": tag.value("word", as: String.self)])
            }
            try step.forEachRow(of: "Gone") { _ in Issue.record("there is no such row") }
            #expect(throws: ModelError.self) { try step.forEachRow(of: "Tga") { _ in } }
        }
        let new = entity("Shelf", #""renamedFrom": "List""#, #"label string "renamedFrom": "name""#, "words string")
        let context = try store.open(new, policy)
        #expect(try context.column("Shelf", "words") == ["zx", "y"])
        #expect(try context.all("Shelf").allSatisfy { $0.key < 1 << 40 })
    }

    @Test func aContextThatOutlivesItsStepSavesNothing() throws {
        final class Box: @unchecked Sendable { var context: ManagedObjectContext? }
        let (store, box) = (try store(release: 0), Box())
        let context = try store.open(Self.releases[0], .inferred.step("leak") { box.context = $0.context })
        try box.context?.make("Book")
        #expect(storeError { try box.context?.save() } == .closed)
        #expect(try context.all("Book").count == 3)
    }

    @MainActor @Test func aMigrationIsAwaitedReportsProgressAndCanBeCancelled() async throws {
        let store = try store(release: 1, copies: 1200)
        let (model, url) = (ManagedObjectModel(entities: Self.releases[2]), store.url)
        let (started, signal) = AsyncStream.makeStream(of: Void.self)
        let resume = DispatchSemaphore(value: 0)
        let waiting = Self.policy.reportingProgress { progress in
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
        let policy = Self.policy.reportingProgress { sink.yield($0) }
        let container = try await PersistentContainer.open(model: model, url: url, migration: policy)
        sink.finish()
        #expect(try container.viewContext.column("Book", "rating") == ["8", "2"])
        var all: [MigrationProgress] = []
        for await report in reports { all.append(report) }
        let fractions = all.map(\.fractionCompleted)
        #expect(fractions == fractions.sorted() && fractions.first == 0 && fractions.last == 1)
        #expect(Set(all.filter { $0.step == "rescale" }.map(\.fractionCompleted)).count == 2)
    }
}
