import ModelGenRuntime

/// `container.deleteAll` against one `DELETE`, in time and in memory.
enum BulkDeletion {
    static let name: String = "Delete in the store"

    /// Fills a store for each side, and has another process delete from copies of them.
    static func run(size: Int) throws {
        try withScratchFile { file in
            for start in stride(from: 0, to: size, by: 50_000) {
                let records = (start..<min(size, start + 50_000)).map { Record($0) }
                try Runtime(file: file).insert(records)
                try RawSQLite(file: file.appendingPathExtension("raw")).insert(records)
            }
            try Runtime(file: file).container.close()
            #if os(Linux) || os(macOS)
                let arguments = ["--delete", file.path, "--size", "\(size)"]
                try Process.run(URL(fileURLWithPath: CommandLine.arguments[0]), arguments: arguments).waitUntilExit()
            #endif
        }
    }

    /// Peak memory is a whole process's, so this has one to itself.
    static func measure(on file: URL, size: Int) async throws {
        printHeader(name, "SQLite, ms", "Runtime, ms", "Ratio")
        let cases = [
            ("Delete all \(size)", "", Item.all()),
            ("Delete \(size) by a filter", " WHERE a >= 0", Item.all().filter { $0.a >= 0 }),
        ]
        for (name, filter, request) in cases {
            let raw = try RawSQLite(file: copy(file.appendingPathExtension("raw")))
            let baseline = try cpuTime { try raw.execute("DELETE FROM item" + filter) }
            let container = try Runtime(file: copy(file)).container
            let start = cpuClock(CLOCK_PROCESS_CPUTIME_ID)
            let count = try await container.deleteAll(request)
            let time = cpuClock(CLOCK_PROCESS_CPUTIME_ID) - start
            guard count == size, try container.newContext().count(Item.all()) == 0 else {
                throw WrongResult(description: "\(name): \(count) were deleted")
            }
            try container.close()
            printRow(name, rounded(baseline, digits: 0), rounded(time, digits: 0), rounded(time / baseline, digits: 2))
        }
        print("\nDeleting in the store: \(try peakMemory()) MB at the peak.")
    }

    private static func copy(_ file: URL) throws -> URL {
        let copy = file.appendingPathExtension(UUID().uuidString)
        try FileManager.default.copyItem(at: file, to: copy)
        // Or the first sync would pay for writing the copy out.
        try FileHandle(forWritingTo: copy).synchronize()
        return copy
    }
}
