import Foundation

let usage: String = """
    usage: CommitLog STORE import FILE    add the commits of a reply of GitHub's commits API
           CommitLog STORE log [NAME]     list the newest commits, or those of one author
           CommitLog STORE since DATE     list those after a date such as 2024-03-04T00:00:00Z
           CommitLog STORE authors        list the authors
    """

func fail(_ message: String, status: Int32) -> Never {
    FileHandle.standardError.write(Data((message + "\n").utf8))
    exit(status)
}

func run(_ command: String, with argument: String?, on store: URL) throws -> [String] {
    switch (command, argument) {
    case ("import", let path?): try CommitLog(file: store).importCommits(from: URL(fileURLWithPath: path))
    case ("log", let name): try CommitLog(file: store).commits(by: name)
    case ("since", let date?): try CommitLog(file: store).commits(since: Date(date, strategy: .iso8601))
    case ("authors", nil): try CommitLog(file: store).authors()
    default: fail(usage, status: 2)
    }
}

let arguments: [String] = Array(CommandLine.arguments.dropFirst())
guard (2...3).contains(arguments.count) else { fail(usage, status: 2) }
do {
    let store: URL = URL(fileURLWithPath: arguments[0])
    for line in try run(arguments[1], with: arguments.dropFirst(2).first, on: store) { print(line) }
} catch {
    fail("error: \(error)", status: 1)
}
