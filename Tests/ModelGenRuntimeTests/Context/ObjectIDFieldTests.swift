import ModelGenRuntime
import Testing

/// Where an object's ID stands for it: as its `id`, and as the value of a to-one.
@Suite struct ObjectIDFieldTests {
    @Test func aRowHasOneIDBeforeItsSaveAndInEveryContext() throws {
        func identifier(of value: some Identifiable) -> AnyHashable { value.id }
        let library = try Library()
        let book = library.book("a")
        let unsaved = identifier(of: book)
        #expect(try identifier(of: library.saved(book).object) == unsaved)
        #expect(identifier(of: library.book("b")) != unsaved)
    }

    @MainActor @Test func aToOneGivesIDsAsValuesAndSections() throws {
        let library = try Library()
        let ann = library.author("ann")
        library.book("a") { $0.author = ann }
        library.book("b")
        #expect(try library.context.fetch(Book.all().values(of: \.author)) == [ann.objectID, nil])
        #expect(try LiveSections(Book.all(), by: \.author, in: library.context).map(\.value) == [nil, ann.objectID])
    }
}
