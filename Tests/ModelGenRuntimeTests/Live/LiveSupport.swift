import Foundation
import ModelGenTestSupport
import Observation
import Testing

@testable import ModelGenRuntime

/// Waits for a condition. The limit is far beyond what it should take, so that a busy machine fails nothing.
@MainActor
func eventually(
    _ comment: Comment? = nil, sourceLocation: SourceLocation = #_sourceLocation, _ condition: () throws -> Bool
) async throws {
    var attempts = 0
    while try !condition() {
        attempts += 1
        try #require(attempts < 10_000, comment, sourceLocation: sourceLocation)
        try await Task.sleep(for: .milliseconds(2))
    }
}

/// A count that any thread can raise.
final class Counter: @unchecked Sendable {
    private let lock = NSLock()
    private var count = 0

    var value: Int { lock.withLock { count } }

    func raise() { lock.withLock { count += 1 } }
}

/// Stands for a view: it reads once, and records whether Observation tells it of a change.
struct Watcher {
    private let calls = Counter()

    var isTold: Bool { calls.value > 0 }

    init(_ read: () throws -> some Any) {
        guard #available(macOS 14, iOS 17, tvOS 17, watchOS 10, *) else { return }
        withObservationTracking {
            #expect(throws: Never.self) { try read() }
        } onChange: { [calls] in
            calls.raise()
        }
    }
}

/// Stands for a view that is drawn again from inside each call of its observer.
@MainActor final class Screen {
    private var draw: (() -> Void)?

    init(_ draw: @escaping () -> Void) {
        self.draw = draw
        show()
    }

    func close() { draw = nil }

    private func show() {
        guard #available(macOS 14, iOS 17, tvOS 17, watchOS 10, *), let draw else { return }
        withObservationTracking(draw) { [weak self] in MainActor.assumeIsolated { self?.show() } }
    }
}

/// Two containers on one file of the library model.
struct SharedLibrary {
    let folder: TemporaryFolder
    let container: PersistentContainer
    let other: PersistentContainer

    init(options: StoreOptions = StoreOptions()) throws {
        folder = try TemporaryFolder()
        container = try PersistentContainer(model: LibrarySchema.model, url: folder["store.sqlite"], options: options)
        other = try PersistentContainer(model: LibrarySchema.model, url: folder["store.sqlite"])
    }
}

extension PersistentContainer {
    /// Saves what `body` does in a new context, before it returns.
    @discardableResult
    func write<Result>(_ body: (ManagedObjectContext) throws -> Result) throws -> Result {
        let context = newContext()
        let result = try body(context)
        try context.save()
        return result
    }

    func add(_ titles: String...) throws {
        try write { for title in titles { _ = Book(context: $0, title: title) } }
    }

    func edit(_ title: String, _ change: (Book) throws -> Void) throws {
        try write { try change($0.book(title)) }
    }
}

extension ManagedObjectContext {
    func book(_ title: String) throws -> Book { try #require(try first(Book.all().filter { $0.title == title })) }
}
