import Foundation
import Testing

@Suite struct LiveExampleTests {
    private let folder: TemporaryFolder
    private let program = Project.executable("LiveShelf")
    private var store: String { folder["shelf.sqlite"].path }

    init() throws { folder = try TemporaryFolder() }

    @Test func theListFollowsTheImportAndAnotherProcess() throws {
        let pipe = Pipe()
        let watcher = Process()
        watcher.executableURL = URL(fileURLWithPath: program)
        // It ends by itself, and its output with it, should it never show what is waited for.
        watcher.arguments = [store, "watch", "90"]
        watcher.standardOutput = pipe
        try watcher.run()
        defer { if watcher.isRunning { kill(watcher.processIdentifier, SIGKILL) } }
        var output = ""
        func wait(for text: String) throws {
            while !output.contains(text) {
                let data = pipe.fileHandleForReading.availableData
                try #require(!data.isEmpty, "\(output)")
                output += String(decoding: data, as: UTF8.self)
            }
        }
        try wait(for: "1000 books\n")
        #expect(try Subprocess.run(program, [store, "add", "Kites"]).status == 0)
        try wait(for: "1001 books\n  Kites\n")
    }

    @Test func itEndsByItselfAndReportsWhatIsRefused() throws {
        #expect(try Subprocess.run(program, [store, "watch", "0"]).status == 0)
        let refused = try Subprocess.run(program, [store, "add", ""])
        #expect(refused.status == 1 && refused.errors.contains("title"))
        #expect(try Subprocess.run(program, [store, "watch", "long"]).status == 2)
    }
}
