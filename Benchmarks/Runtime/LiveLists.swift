import ModelGenRuntime
import SQLiteC

/// What a sorted `LiveResults` costs: to open, and on the main actor after a save that moves nothing.
@MainActor
struct LiveLists {
    static let name: String = "Live list"

    private let file: URL
    private let container: PersistentContainer
    private let size: Int
    private let request: EntityRequest<Item> = Item.all().sorted(by: \.name)

    static func run(size: Int, times: Int) throws {
        let folder = FileManager.default.temporaryDirectory.appendingPathComponent("modelgen-benchmark-\(UUID())")
        defer { try? FileManager.default.removeItem(at: folder) }
        let file = folder.appendingPathComponent("store.sqlite")
        let runtime = try Runtime(file: file)
        try runtime.insert((0..<size).map { Record($0 * 7919 % size) })
        let lists = LiveLists(file: file, container: runtime.container, size: size)
        report("open and read 50 rows, against SQL for the sorted IDs", try (0..<times).map { _ in try lists.open() })
        let saves: KeyValuePairs<String, @Sendable (Item) -> Void> = [
            "another attribute": { $0.a += 1 }, "the sort key": { $0.name += "+" },
        ]
        for (property, change) in saves {
            var pairs: [(baseline: Double, live: Double)] = []
            for _ in 0..<times { pairs.append(try lists.follow(change)) }
            report("main actor after a save of \(property), against fetching again", pairs)
        }
    }

    private static func report(_ work: String, _ pairs: [(baseline: Double, live: Double)]) {
        printRow(
            "\(name): \(work)", rounded(median(pairs.map(\.baseline)), digits: 1),
            rounded(median(pairs.map(\.live)), digits: 2),
            rounded(median(pairs.map { $0.live / $0.baseline }), digits: 4))
    }

    /// Each side opens its connections inside the timing, so neither has pages in its cache.
    private func open() throws -> (baseline: Double, live: Double) {
        var expected: [Int64] = []
        let baseline = try cpuTime { expected = try sortedKeys() }
        let context = try Runtime(file: file).container.newContext()
        var rows: [Item] = []
        var count = 0
        let live = try cpuTime {
            let list = try LiveResults(request, in: context)
            count = list.count
            rows = list.prefix(50).filter { $0.checksum > 0 }
        }
        // An ID's text ends in its row's key.
        let areExpected = rows.elementsEqual(expected.prefix(50)) { $0.objectID.description.hasSuffix("#\($1)") }
        guard count == size, areExpected else {
            throw WrongResult(description: "\(Self.name): other rows than SQL finds")
        }
        return (baseline, live)
    }

    private func sortedKeys() throws -> [Int64] {
        var database: OpaquePointer?
        var statement: OpaquePointer?
        defer {
            sqlite3_finalize(statement)
            sqlite3_close_v2(database)
        }
        guard sqlite3_open_v2(file.path, &database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nil) == SQLITE_OK,
            sqlite3_exec(database, "PRAGMA cache_size = -16384", nil, nil, nil) == SQLITE_OK,
            sqlite3_prepare_v2(database, "SELECT _id FROM Item ORDER BY name, _id", -1, &statement, nil) == SQLITE_OK
        else { throw RawSQLite.Failure(message: String(cString: sqlite3_errmsg(database))) }
        var keys: [Int64] = []
        while sqlite3_step(statement) == SQLITE_ROW { keys.append(sqlite3_column_int64(statement, 0)) }
        return keys
    }

    /// Saves a change to a visible row in the background, and counts all that the main thread does for a second.
    private func follow(_ change: @escaping @Sendable (Item) -> Void) throws -> (baseline: Double, live: Double) {
        let list = try LiveResults(request, in: container.newContext())
        let visible = Array(list.prefix(50))
        let (id, old) = (visible[25].objectID, (visible[25].name, visible[25].a))
        // A run loop keeps the main actor on this thread, which `await` does not on Linux.
        RunLoop.main.run(until: Date(timeIntervalSinceNow: 0.05))
        let start = threadTime()
        Task.detached { [container] in
            try await container.perform { try $0.object(with: id, as: Item.self).map(change) }
        }
        RunLoop.main.run(until: Date(timeIntervalSinceNow: 1))
        let live = threadTime() - start
        guard list[25] === visible[25], (list[25].name, list[25].a) != old else {
            throw WrongResult(description: "\(Self.name): the row has moved or is stale")
        }
        let context = container.newContext()
        var fetched = try context.fetch(request)
        let baseline = try cpuTime { fetched = try context.fetch(request) }
        guard fetched.count == size else { throw WrongResult(description: "\(Self.name): rows are missing") }
        return (baseline, live)
    }

    private func threadTime() -> Double { cpuClock(CLOCK_THREAD_CPUTIME_ID) }
}
