import Foundation
import ModelGenTestSupport
import Testing

@testable import ModelGenRuntime

@MainActor @Suite(.timeLimit(.minutes(5))) struct ObserverTests {
    private let container: PersistentContainer
    private let ann: Author
    private let bob: Author
    private let book: Book
    private var view: ManagedObjectContext { container.viewContext }

    init() throws {
        container = try PersistentContainer(model: LibrarySchema.model)
        let view = container.viewContext
        (ann, bob) = (Author(context: view, email: "ann"), Author(context: view, email: "bob"))
        book = Book(context: view, title: "a")
        book.author = ann
        try view.save()
    }

    private func moveInAnotherContext() throws {
        try container.edit("a") { $0.author = try Author.find(email: "bob", in: #require($0.managedObjectContext)) }
    }

    enum Move: CaseIterable { case setter, adder, merge, mergeAfterRefresh }

    @Test(arguments: Move.allCases) func anObserverThatReadsSeesBothDirectionsChanged(move: Move) throws {
        var seen: Set<String> = []
        let screen = Screen { seen.insert("\(ann.books.count) \(bob.books.count) \(book.author?.email ?? "nil")") }
        switch move {
        case .setter: book.author = bob
        case .adder: bob.addToBooks(book)
        case .merge, .mergeAfterRefresh:
            try moveInAnotherContext()
            if move == .mergeAfterRefresh { try view.refresh(book) }
            try view.mergeChanges()
        }
        screen.close()
        #expect(seen == ["1 0 ann", "0 1 bob"])
    }

    @Test func anObserverCanSaveWhatItIsToldOf() throws {
        let screen = Screen {
            _ = ann.isDeleted
            #expect(throws: Never.self) { try view.save() }
        }
        view.delete(ann)
        screen.close()
        #expect(try container.newContext().count(Book.all()) == 0)
    }

    @Test func anObserverOfAListSeesItsNewRows() throws {
        let books = try LiveResults(Book.all(), in: view)
        var counts: [Int] = []
        let screen = Screen { counts.append(books.count) }
        try container.add("b")
        try view.mergeChanges()
        screen.close()
        #expect(counts == [1, 2])
    }

    @Test(arguments: [true, false]) func aMemberThatIsDeletedNoLongerIsTold(saves: Bool) throws {
        view.mergePolicy = .objectWins
        view.delete(ann)
        try moveInAnotherContext()
        try view.mergeChanges()
        #expect(bob.books.isEmpty)
        let members = Watcher { bob.books }
        if saves { try view.save() } else { view.rollback() }
        #expect(members.isTold)
        #expect(bob.books == [book])
    }

    @Test func listenersHearOfAStoreThatIsDestroyedDuringASave() async throws {
        let folder = try TemporaryFolder()
        let file = folder["store.sqlite"]
        let options = StoreOptions(logSQL: {
            if $0.hasPrefix("DELETE FROM main.") { try? PersistentContainer.destroyStore(at: file) }
        })
        let container = try PersistentContainer(model: LibrarySchema.model, url: file, options: options)
        try container.add("a")
        let books = try LiveResults(Book.all(), in: container.viewContext)
        let values = Counter()
        let observing = Task { for try await _ in container.observe({ try $0.count(Book.all()) }) { values.raise() } }
        try await eventually { values.value == 1 }
        #expect(storeError { try container.write { try $0.deleteAll(Book.all()) } } == .replaced)
        try await eventually { books.error != nil }
        await #expect(throws: StoreError.self) { try await observing.value }
    }
}
