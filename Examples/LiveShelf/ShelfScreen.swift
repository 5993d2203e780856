import ModelGenRuntime
import Observation

/// Shows the number of books and the newest five.
@available(macOS 14, iOS 17, tvOS 17, watchOS 10, *)
@MainActor
struct ShelfScreen {
    private let books: LiveResults<Book>

    init(container: PersistentContainer) throws {
        books = try LiveResults(Book.all().sorted(by: \.added, .descending), in: container.viewContext)
    }

    /// Draws the screen, and again whenever something that it shows changes, until the task is cancelled.
    func run() async throws {
        let (changes, changed) = AsyncStream<Void>.makeStream(bufferingPolicy: .bufferingNewest(1))
        changed.yield()
        for await _ in changes {
            let (text, error) = withObservationTracking {
                (render(), books.error)
            } onChange: {
                changed.yield()
            }
            if let error { throw error }
            let clear = isatty(STDOUT_FILENO) == 1 ? "\u{1B}[H\u{1B}[2J" : ""
            try FileHandle.standardOutput.write(contentsOf: Data((clear + text).utf8))
        }
    }

    private func render() -> String {
        "\(books.count) books\n" + books.prefix(5).map { "  \($0.title)\n" }.joined()
    }
}
