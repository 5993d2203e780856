import ModelGenRuntime

let usage: String = """
    usage: LiveShelf STORE watch SECONDS    import books in the background, and show the newest
           LiveShelf STORE add TITLE        add one book
    """

func fail(_ message: String, status: Int32) -> Never {
    FileHandle.standardError.write(Data((message + "\n").utf8))
    exit(status)
}

/// Saves 1,000 books, 50 at a time, as a sync with a server would. It knows nothing of the screen.
func importBooks(into container: PersistentContainer) async throws {
    for first in stride(from: 1, to: 1000, by: 50) {
        try await container.perform { context in
            for number in first..<first + 50 { _ = Book(context: context, title: "Volume \(number)", added: Date()) }
        }
        try await Task.sleep(for: .milliseconds(100))
    }
}

@available(macOS 14, iOS 17, tvOS 17, watchOS 10, *)
func watch(_ container: PersistentContainer, seconds: Int) async throws {
    try await withThrowingTaskGroup(of: Void.self) { group in
        group.addTask { try await ShelfScreen(container: container).run() }
        group.addTask {
            async let time: Void = Task.sleep(for: .seconds(seconds))
            try await importBooks(into: container)
            try await time
        }
        try await group.next()
        group.cancelAll()
    }
}

let arguments: [String] = Array(CommandLine.arguments.dropFirst())
guard arguments.count == 3, arguments[1] == "add" || (arguments[1] == "watch" && Int(arguments[2]) != nil) else {
    fail(usage, status: 2)
}
do {
    let container = try PersistentContainer(model: ShelfSchema.model, url: URL(fileURLWithPath: arguments[0]))
    if arguments[1] == "add" {
        try await container.perform { [title = arguments[2]] in _ = Book(context: $0, title: title, added: Date()) }
    } else if #available(macOS 14, iOS 17, tvOS 17, watchOS 10, *) {
        try await watch(container, seconds: Int(arguments[2]) ?? 0)
    } else {
        fail("error: watching needs Observation, which came with macOS 14", status: 1)
    }
    try container.close()
} catch {
    fail("error: \(error)", status: 1)
}
