import ModelGenImport
import Testing

@Suite struct MigrationTests {
    private let first = entity("Book", [attribute("name"), attribute("publisher"), attribute("stars", "int16")])
    private let rows = """
        CREATE TABLE ZBOOK (…, ZNAME VARCHAR, ZPUBLISHER VARCHAR, ZSTARS INTEGER);
        INSERT INTO ZBOOK VALUES (1, 1, 1, 'Emma', 'Murray, London', 4), (2, 1, 1, 'Emma', NULL, 2)
        """

    /// The second version split the publisher, and the third renamed the name and doubled the stars.
    private func third(firstVersionHas more: String = "", dropping: [String] = []) throws -> ManagedObjectModel {
        let second = entity("Book", [attribute("name"), attribute("city"), attribute("stars", "int16")])
        let third = try Fixture.describe(
            entity(
                "Book",
                [
                    attribute("title", "string", #""renamedFrom": "name""#), attribute("city"),
                    attribute("stars", "int32"),
                ]))
        let versions = [
            ModelVersion(try Fixture.describe(first + more)),
            ModelVersion(try Fixture.describe(second), dropping: dropping)
                .withStep("split-publisher", replacing: ["Book.publisher"]) { step in
                    try step.forEach("Book") { old, book in
                        let city = try old.value("publisher", as: String.self)?.components(separatedBy: ", ").last
                        try book.setValue(city, forKey: "city")
                    }
                },
            ModelVersion(third).withStep("out-of-ten") { step in
                try step.forEach("Book") { old, book in
                    try book.setValue(old.value("stars", as: Int32.self).map { $0 * 2 }, forKey: "stars")
                }
            },
        ]
        return ManagedObjectModel(third, versions: versions)
    }

    @Test func aStoreOfALaterVersionHasHadTheStepsUpToIt() throws {
        let fixture = try Fixture(
            entity("Book", [attribute("name"), attribute("city"), attribute("stars", "int16")]),
            sql: rows.replacing("ZPUBLISHER", with: "ZCITY"))
        let store = try fixture.imported(as: third())
        #expect(try store.values("Book", "city") == ["Murray, London", nil])
        #expect(try store.values("Book", "stars") == [Int32(8), 4])
    }

    @Test func aStoreTwoVersionsBehindArrivesThroughItsSteps() throws {
        let fixture = try Fixture(first, sql: rows)
        let store = try fixture.imported(as: third())
        #expect(try store.values("Book", "title") == ["Emma", "Emma"])
        #expect(try store.values("Book", "city") == ["London", nil])
        // Opening the copy did not run the step again.
        #expect(try store.values("Book", "stars") == [Int32(8), 4])
    }

    @Test func aRefusedMigrationLeavesNothing() throws {
        let fixture = try Fixture(first, sql: rows)
        let model = ManagedObjectModel(
            try Fixture.describe(entity("Book", [attribute("name"), attribute("stars", "int16")])))
        #expect(
            #expect(throws: MigrationError.self) { try fixture.imported(as: model) }?.subjects == ["Book.publisher"])
        #expect(try fixture.folder.list("new") == [])
    }

    @Test func aStoreWithoutACacheNeedsTheModelThatWroteIt() throws {
        let fixture = try Fixture(first + entity("Shelf"), isCached: false, sql: rows + "; CREATE TABLE ZSHELF (…)")
        try fixture.expectRefusal(.modelMismatch, naming: "Book, Shelf")
        let changed = ManagedObjectModel(try Fixture.describe(entity("Book") + entity("Shelf")))
        try fixture.expectRefusal(.modelMismatch, naming: "version of Book;") { _ = try fixture.imported(as: changed) }

        // Its entities are in two models, as when an app merges them.
        let earlier = [changed, ManagedObjectModel(try Fixture.describe(first))]
        let old = try CoreDataStore(url: fixture.url, earlierModels: earlier)
        let model = try third(firstVersionHas: entity("Shelf"), dropping: ["Shelf"])
        #expect(try old.copy(to: fixture.output, model: model).objectCount == 2)
    }

    @Test func aCacheThatIsNotTheStoresIsRefused() throws {
        let fixture = try Fixture(first, sql: rows)
        let other = try ResolvedModel(Fixture.describe(first.replacing("int16", with: "bool")))
        try fixture.run("UPDATE Z_MODELCACHE SET Z_CONTENT = \(Archiver.archive(of: other).deflated.literal)")
        try fixture.expectRefusal(.modelMismatch, naming: "differ in Book")
    }

    @Test func whatValidationWouldRefuseIsCarriedOver() throws {
        let strict = #"{"name": "name", "type": "string", "max": 2}, {"name": "publisher", "type": "string"}"#
        let fixture = try Fixture(entity("Book", [strict, attribute("stars", "int16", #""min": 3"#)]), sql: rows)
        let later = try Fixture.describe(
            entity("Book", [strict, attribute("stars", "int32", #""min": 3"#), attribute("new")]))
        let store = try fixture.imported(as: ManagedObjectModel(later))
        #expect(try store.values("Book", "name") == ["Emma", "Emma"])
        #expect(try store.values("Book", "publisher") == ["Murray, London", nil])
        #expect(try store.values("Book", "stars") == [Int32(4), 2])
    }

    @Test func duplicatesAreCopiedForAStepToRemove() throws {
        let fixture = try Fixture(
            first.replacing(#""attributes""#, with: #""unique": [["name"]], "attributes""#), sql: rows)
        let model = ManagedObjectModel(fixture.description)
        #expect(#expect(throws: MigrationError.self) { try fixture.imported(as: model) }?.subjects == ["Book.name"])
        let version = ModelVersion(fixture.description)
        let mending = version.withStep("one-of-each") { step in
            try step.forEach("Book") { old, book in
                if try old.value("publisher", as: String.self) == nil { step.delete(book) }
            }
        }
        let store = try fixture.imported(as: ManagedObjectModel(fixture.description, versions: [version, mending]))
        #expect(store.count(.duplicateKey) == ["Book.name": 1])
        #expect(try store.values("Book", "stars") == [Int16(4)])
    }

    @Test func objectsOfAnAbstractEntityAreNotLostInSilence() throws {
        let fixture = try Fixture(
            first.replacing(#""attributes""#, with: #""abstract": true, "attributes""#), sql: rows)
        #expect(#expect(throws: MigrationError.self) { try fixture.imported() }?.subjects == ["Book"])
        let store = try fixture.imported(as: ManagedObjectModel(Fixture.describe(first)))
        #expect(try store.objects("Book").count == 2)
        #expect(store.count(.abstractEntity) == ["Book": 1])
    }
}
