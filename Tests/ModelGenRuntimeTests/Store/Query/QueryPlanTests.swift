import Foundation
import ModelGenTestSupport
import Testing

@_spi(Generated) @testable import ModelGenRuntime

@Suite struct QueryPlanTests {
    private static let model = ManagedObjectModel(
        entities: """
            {"name": "Item", "unique": [["shop", "code"]],
             "attributes": [
               {"name": "shop", "type": "string", "optional": true}, {"name": "code", "type": "int64", "optional": true},
               {"name": "isSold", "type": "bool", "default": false}, {"name": "size", "type": "int64", "optional": true},
               {"name": "price", "type": "decimal", "optional": true}],
             "indexes": [{"name": "a", "properties": ["isSold"]}, {"name": "b", "properties": ["size"]},
               {"name": "c", "properties": ["price"]}]},
            {"name": "Rarity", "parent": "Item"}
            """)

    private let log = SQLLog()

    /// The steps of the last statement that `body` runs.
    private func plan(_ context: ManagedObjectContext, _ log: SQLLog, _ body: () throws -> Void) throws -> [String] {
        let query = try #require(try log.during(body).last)
        var steps: [String] = []
        try context.graph.session.withConnection {
            try $0.run(SQL("EXPLAIN QUERY PLAN " + query)) { steps.append($0[3].text) }
        }
        return steps
    }

    @Test func relationshipsAreFollowedBackwardsByTheirIndexes() throws {
        let library = try Library()
        let (book, topic) = (library.book("a"), Topic(context: library.context, name: "x"))
        let chapter = Chapter(context: library.context, title: "c", book: book)
        try library.context.save()
        func scans<Root: ManagedObject>(_ request: EntityRequest<Root>) throws -> [String] {
            try plan(library.context, library.log) { _ = try library.context.fetch(request) }
                .filter { $0.hasPrefix("SCAN") && !$0.contains("_n") && !$0.contains("CONSTANT") }
        }
        let filters: [Filter<Book>] = [
            Filter { $0.author.email == "a" }, Filter { $0.sequel.author.email.isIn(["a", "b"]) },
            Filter { $0.tags.contains(topic) }, Filter { $0.tags.any { $0.name == "x" } && $0.pages > 3 },
            Filter { $0.chapters.contains(chapter) }, Filter { $0.related.contains(book) || $0.isbn == "1" },
            Filter { $0.author.matches(Filter { $0.email == "a" }) }, Filter { $0.shelf.isIn([book.objectID]) },
            Filter { $0.author.books.any { $0.isbn == "1" } }, Filter { $0.objectID.isIn([book.objectID]) },
            Filter { $0.isbn == "1" && $0.author.name.contains("a") },
        ]
        for filter in filters {
            #expect(try scans(Book.all().filter(filter)) == [], "\(filter)")
            #expect(try scans(Book.all().filter(filter).sorted(by: \.title).limit(5)) == [], "\(filter)")
        }
        #expect(try scans(Topic.all().filter { $0.books.contains(book) }) == [])
        #expect(try scans(Author.all().filter { $0.books.any { $0.published > .now } }) == [])
        // No index holds the name, so the authors are read, but not their books.
        #expect(try scans(Book.all().filter { $0.author.name == "Ann" }).map { $0.hasSuffix("t1") } == [true])
    }

    @Test func theDeepestFilterThatLeadsStillParses() throws {
        let library = try Library()
        let book = library.book("a") { $0.related = [$0] }
        var filter = Filter<Book> { $0.title.isIn(["a"]) }
        for _ in 0..<3 {
            let inner = filter
            filter = Filter { $0.related.any { $0.pages == 1 || inner } && $0.edition == 1 }
            book.title = "a"
            #expect(try library.context.count(Book.all().filter(filter)) == 1)
            try library.context.save()
            #expect(try library.context.count(Book.all().filter(filter)) == 1)
            book.related = []
            try library.context.save()
            (book.related, book.rating) = ([book], .random(in: 0...1))
        }
    }

    @Test func flagsDecimalsSubentitiesAndPartsOfKeysHaveIndexes() throws {
        let context = try PersistentContainer(model: Self.model, options: log.options).newContext()
        let (items, price) = (EntityRequest(entityName: "Item"), Field<ManagedObject, Decimal>(key: "price"))
        let (isSold, size) = (Field<ManagedObject, Bool>(key: "isSold"), Field<ManagedObject, Int>(key: "size"))
        let requests: [(EntityRequest<ManagedObject>, String)] = [
            (items.filter(isSold == true && size > 5), "index:Item.b"),
            (items.filter(size == 5 && isSold == true), "index:Item.b"),
            (items.filter(isSold == true && size == 5), "index:Item.b"),
            (items.filter(!(isSold == true)), "index:Item.a"),
            (items.filter(price > 5), "order:"), (items.sorted(by: price, .descending).limit(3), "order:"),
            (items.filter(Field<ManagedObject, Int>(key: "code") == 1), "part:Item.code"),
            (EntityRequest(entityName: "Rarity"), "entity:Rarity"),
            (EntityRequest(entityName: "Rarity").filter(size > 5), "index:Item.b"),
        ]
        for (request, index) in requests {
            let steps = try plan(context, log) { _ = try context.fetch(request) }
            #expect(steps[0].contains(index), "\(steps)")
        }
    }

    @Test(arguments: [false, true]) func aLookUpOfManyKeysUsesAllTheirParts(isSaved: Bool) throws {
        let context = try PersistentContainer(model: Self.model, options: log.options).newContext()
        let items = try (0..<3).map { try context.make("Item", ["shop": "a", "code": $0]) }
        try context.save()
        if !isSaved { try items[1].setValue(7, forKey: "code") }
        let entity = items[0].layout
        let keys: [Constant] = [0, 1].flatMap { [.value(.string("a")), .value(.integer($0))] }
        let steps = try plan(context, log) {
            let found = try context.graph.fetcher.objects(
                of: entity, where: entity.resolved.ownUniqueKeys[0], isIn: keys)
            #expect(Set(found) == Set(items.prefix(isSaved ? 2 : 1)))
        }
        // An index has a string as an expression.
        #expect(steps.contains { $0.contains("<expr>=? AND code=?") })
        #expect(!steps.contains { $0.contains("(<expr>=?)") })
    }

    @Test(arguments: [false, true]) func anIndexOrdersDecimalsExactly(isSaved: Bool) throws {
        let context = try PersistentContainer(model: Self.model).newContext()
        let texts = "-100 -99.5 -10 -9 -1.55 -1.5 -1 -0.25 0 0.1 0.10000000000000000000001 1 9 10 10.5 1e40"
        let numbers = texts.split(separator: " ").map { Decimal(string: String($0))! }
        for number in numbers.reversed() { try context.make("Item", ["price": number]) }
        try context.make("Item")
        if isSaved { try context.save() }
        let (items, price) = (EntityRequest(entityName: "Item"), Field<ManagedObject, Decimal>(key: "price"))
        #expect(try context.fetch(items.sorted(by: price)._values(of: price)) == [nil] + numbers)
        for (index, number) in numbers.enumerated() {
            #expect(try context.count(items.filter(price < number)) == index)
            #expect(try context.count(items.filter(price >= number)) == numbers.count - index)
        }
    }

    @Test func aStoreGainsTheIndexesThatItLacks() throws {
        let file = FileManager.default.temporaryDirectory.appendingPathComponent(UUID().uuidString)
        defer { try? PersistentContainer.destroyStore(at: file) }
        let first = try PersistentContainer(model: Self.model, url: file)
        let query = "SELECT name FROM sqlite_master WHERE type = 'index' ORDER BY 1"
        let all = try first.newContext().sql(query)
        let added = all.filter { name in ["entity:", "part:", "order:"].contains(where: name.hasPrefix) }
        #expect(added.count == 3)
        for name in added { _ = try first.newContext().sql("DROP INDEX \"\(name)\"") }
        let second = try PersistentContainer(model: Self.model, url: file)
        // That is no migration, so the first container goes on working.
        #expect(try first.newContext().sql(query) == all)
        try first.close()
        try second.close()
    }
}
