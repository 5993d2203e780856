import Foundation
import ModelGenTestSupport
import Testing

@testable import ModelGenRuntime

extension Author.Fields {
    /// A property with the name of `ToOneField.matches(_:)`.
    fileprivate var matches: Field<Author, String> { name }
}

/// Typed filters, sorts and values, against the same in plain Swift.
@Suite struct QueryFormTests {
    let library: Library
    var context: ManagedObjectContext { library.context }

    init() throws { library = try Library() }

    /// Books in which much is nil. With an even seed they are saved, and with a multiple of 4 then changed.
    private func fill(seed: UInt64) throws -> (books: [Book], authors: [Author]) {
        var random = SeededGenerator(seed: seed)
        func pick<Value>(_ values: [Value]) -> Value { values.randomElement(using: &random)! }
        let authors = ["Ann", "bob", "Émile"].map(library.author)
        let books = (0..<24).map { _ in library.book("x") }
        func shuffle(_ book: Book) {
            book.title = pick(["Vol 2", "Vol 10", "vol 1", "Ærø", "Zoo", "apple", "_a", "a-b", "a b", "007", "Éa"])
            (book.pages, book.isAvailable) = (pick([nil, 1, 2, 3]), pick([true, false]))
            (book.author, book.sequel) = (pick(authors + [nil]), pick([nil, pick(books)]))
            (book.related, book.genre) = ([pick(books), pick(books)], pick([nil, .novel, .poetry]))
            book.price = pick([nil, 9, 10, -3])
        }
        books.forEach(shuffle)
        if seed.isMultiple(of: 2) { try context.save() }
        if seed.isMultiple(of: 4) { books.prefix(8).forEach(shuffle) }
        return (books, authors)
    }

    @Test(arguments: testSeeds) func filtersAgreeWithSwift(seed: UInt64) throws {
        let (books, authors) = try fill(seed: seed)
        func less(_ lhs: Int32?, _ rhs: Int32?) -> Bool { lhs.flatMap { lhs in rhs.map { lhs < $0 } } ?? false }
        let (hidden, ids) = (books.prefix(9).map(\.objectID), authors.prefix(2).map(\.objectID))
        let busy = Filter<Author> { $0.books.count > 5 || $0.name != "Ann" }
        let forms: [(Filter<Book>, (Book) -> Bool)] = [
            (Filter { $0.isAvailable }, { $0.isAvailable }),
            (
                Filter { !$0.isAvailable || $0.sequel.isAvailable },
                { !$0.isAvailable || $0.sequel?.isAvailable == true }
            ),
            (Filter { !$0.sequel.isAvailable }, { $0.sequel?.isAvailable != true }),
            (Filter { $0.related.all { $0.isAvailable } }, { $0.related.allSatisfy(\.isAvailable) }),
            (Filter { $0.pages < $0.sequel.pages }, { less($0.pages, $0.sequel?.pages) }),
            (Filter { $0.pages > $0.sequel.pages }, { less($0.sequel?.pages, $0.pages) }),
            (Filter { $0.pages == $0.sequel.pages }, { $0.pages == $0.sequel?.pages }),
            (Filter { $0.title != $0.sequel.title }, { $0.title != $0.sequel?.title }),
            (Filter { $0.price <= $0.sequel.price }, { ($0.price ?? 99) <= ($0.sequel?.price ?? -99) }),
            (Filter { $0.price >= $0.sequel.price }, { ($0.price ?? -99) >= ($0.sequel?.price ?? 99) }),
            (Filter { $0.objectID.isIn(hidden) }, { hidden.contains($0.objectID) }),
            (Filter { $0.objectID != hidden[0] }, { $0 !== books[0] }),
            (Filter { $0.author.objectID == $0.sequel.author.objectID }, { $0.author === $0.sequel?.author }),
            (Filter { $0.author.isIn(ids) }, { $0.author != nil && $0.author !== authors[2] }),
            (Filter { $0.author.matches(busy) }, { $0.author.map { $0.books.count > 5 || $0.name != "Ann" } ?? false }),
            (Filter { $0.author.matches == "Ann" }, { $0.author?.name == "Ann" }),
            (Filter { $0.title.contains("EA", options: .localizedStandard) }, { $0.title == "Éa" }),
            (
                Filter { book in book.related.any { $0.pages > book.pages } },
                { book in book.related.contains { less(book.pages, $0.pages) } }
            ),
            (
                Filter { book in book.related.any { $0.pages == 1 && book.pages == 2 } },
                { $0.related.contains { $0.pages == 1 } && $0.pages == 2 }
            ),
            (
                Filter { book in book.sequel.matches(Filter { next in next.related.any { $0.title == book.title } }) },
                { book in book.sequel?.related.contains { $0.title == book.title } ?? false }
            ),
        ]
        var random = SeededGenerator(seed: seed)
        for (index, (filter, holds)) in forms.enumerated() {
            let (other, otherHolds) = forms.randomElement(using: &random)!
            func found(_ filter: Filter<Book>) throws -> [Book] { try context.fetch(Book.all().filter(filter)) }
            #expect(try found(filter) == books.filter(holds), "form \(index)")
            #expect(try found(!filter || other) == books.filter { !holds($0) || otherHolds($0) }, "form \(index)")
            #expect(try found(filter && other) == books.filter { holds($0) && otherHolds($0) }, "form \(index)")
            let reused = Filter<Book> { $0.sequel.matches(filter) }
            #expect(try found(reused) == books.filter { $0.sequel.map(holds) ?? false }, "form \(index)")
        }
    }

    @Test(arguments: testSeeds) func sortsAndValuesAgreeWithSwift(seed: UInt64) throws {
        let all = try fill(seed: seed).books
        var order: [SortKey<Book>] = [SortKey(\.title, options: .localizedStandard), SortKey(\.pages)]
        order[1].direction = .descending
        let request = Book.all().filter { $0.pages != 3 }.sorted(by: order).offset(1).limit(15)
        let sorted = all.filter { $0.pages != 3 }.sorted {
            $0.title == $1.title
                ? $0.pages ?? 0 > $1.pages ?? 0 : $0.title.localizedStandardCompare($1.title) == .orderedAscending
        }
        let books = Array(sorted.dropFirst().prefix(15))
        #expect(try context.fetch(request) == books)
        #expect(try context.fetchIDs(request) == books.map(\.objectID))
        #expect(try context.fetch(request.values(of: \.genre)) == books.map(\.genre))
        #expect(try context.fetch(request.values(of: \.author.objectID)) == books.map(\.author?.objectID))
        let prices = Set(books.map(\.price)).sorted { $0 ?? -99 < $1 ?? -99 }
        #expect(try context.distinct(request.values(of: \.price)) == prices)
        let counts = prices.map { price in books.count { $0.price == price } }
        #expect(try context.counts(request.values(of: \.price)).map(\.count) == counts)
    }

    @Test func aSubentityTakesItsParentsFilters() throws {
        let shorts = ["a", "b", "c"].map { Short(context: context, code: $0) }
        (shorts[0].length, Film(context: context, code: "d").length) = (5, 5)
        let (medium, film) = (Filter<Medium> { $0.code != "b" }, Filter<Film> { $0.length > 10 })
        #expect(try context.fetch(Short.all().filter(medium).filter(film)) == [shorts[2]])
        let either = Short.all().filter(!Filter<Short>(medium) || !Filter<Short>(film))
        #expect(try context.fetch(either.sorted(by: [SortKey(\.code, .descending)])) == [shorts[1], shorts[0]])
    }

    @Test func aDecimalLiteralMeansTheNumberAsWritten() throws {
        library.book("text") { $0.price = Decimal(string: "19.99") }
        library.book("literal") { $0.price = 19.99 }
        #expect(try library.titles { $0.price == 19.99 && $0.price.isIn([19.99]) } == "text literal")
        #expect(try library.titles { $0.price <= 19.99 && $0.price >= 19.99 } == "text literal")
        #expect(try library.titles { $0.price < 19.99 || $0.price > 19.99 || $0.price != 19.99 } == "")
        #expect(try library.titles { $0.price == Decimal(string: "19.99") } == "text")
    }

    @Test func aLongChainBecomesOneList() throws {
        library.book("a") { $0.pages = 4000 }
        let chain = (Int32(0)..<8000).reduce(Filter<Book>.nothing) { chain, number in
            chain || Filter { $0.pages == number }
        }
        var count = 0
        let statements = try library.log.during { count = try context.count(Book.all().filter(chain)) }
        #expect(count == 1)
        #expect(try #require(statements.last).count < 2000)
    }
}
