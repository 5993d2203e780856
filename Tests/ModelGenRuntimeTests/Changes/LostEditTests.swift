import Foundation
import Testing

@testable import ModelGenRuntime

/// No edit is taken that nothing will save.
@Suite struct LostEditTests {
    #if os(Linux) || os(macOS)
        private func message(of result: ExitTest.Result?) -> String {
            String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
        }

        @Test func anEditAfterAResetStopsTheProgram() async {
            let result = await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) {
                let library = try Library()
                let book = library.book("a")
                try library.context.save()
                library.context.reset()
                book.title = "b"
            }
            #expect(message(of: result).contains("Book.title was changed after the object's context had been reset"))
        }

        @Test func aLinkWithoutAContextStopsTheProgram() async {
            let result = await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) {
                let library = try Library()
                let book = try library.saved(library.book("a")).object
                book.addToRelated(book)
            }
            #expect(message(of: result).contains("Book.related was changed after the object's context"))
        }
    #endif

    @Test func anObjectWithoutAContextTakesWhatNeedsNoSave() throws {
        let library = try Library()
        let book = try library.saved(library.book("a")).object
        (book.title, book.note) = ("a", "transient")
        #expect(book.note == "transient")
    }

    @Test func anEditOfAnObjectThatIsGoneFailsOneSave() throws {
        let library = try Library()
        let (deleted, rolledBack) = (library.book("a"), library.book("b"))
        library.context.rollback()
        deleted.title = "c"
        #expect(try library.context.refusals() == ["Book.title link"])
        rolledBack.author = library.author("Ann")
        #expect(try library.context.refusals() == ["Book.author link"])
        #expect(try library.context.refusals() == [])
    }
}
