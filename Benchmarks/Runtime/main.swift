// The runtime against raw SQLite. Arguments: [--size N] [--times N] [--only TEXT]; docs/benchmarks.md has the method.

import ModelGenRuntime

func option(_ name: String) -> String? { CommandLine.arguments.drop { $0 != name }.dropFirst().first }

let size: Int = option("--size").flatMap(Int.init) ?? 100_000
let times: Int = option("--times").flatMap(Int.init) ?? 7
let only: String? = option("--only")
let iteration: String = "Iterate in batches"

// Peak memory is a whole process's, so the iteration has one to itself.
if let path = option("--iterate") {
    var rows: Int = 0
    try Runtime(file: URL(fileURLWithPath: path)).container.newContext().forEachBatch(of: Item.all()) { batch in
        rows += batch.count { $0.checksum > 0 }
    }
    print("\n\(iteration) over \(rows) rows: \(try peakMemory()) MB at the peak.")
    exit(0)
}

if let path = option("--step") {
    try Migrations.runStep(on: URL(fileURLWithPath: path))
    exit(0)
}

printRow("Work", "SQLite, ms", "Runtime, ms", "Ratio")
printRow("---", "---", "---", "---")
for comparison in try Comparison.all(size: size) where only.map(comparison.name.contains) ?? true {
    try comparison.run(times: times)
}

FileHandle.standardOutput.write(Data("\n".utf8))
printRow("Work", "\(size / 10), ms", "\(size), ms", "Growth")
printRow("---", "---", "---", "---")
for growth in Growth.all where only.map(growth.name.contains) ?? true {
    try growth.run(size: size, times: min(3, times))
}

if only.map(Migrations.name.contains) ?? true { try Migrations.run(times: times) }

if only.map(LiveLists.name.contains) ?? true {
    FileHandle.standardOutput.write(Data("\n".utf8))
    printRow("Work on \(size / 2) objects", "Baseline, ms", "Live, ms", "Ratio")
    printRow("---", "---", "---", "---")
    try LiveLists.run(size: size / 2, times: times)
}

#if os(Linux) || os(macOS)
    if only.map(iteration.contains) ?? true {
        try withScratchFile { file in
            for start in stride(from: 0, to: 1_000_000, by: 100_000) {
                try Runtime(file: file).insert((start..<start + 100_000).map { Record($0) })
            }
            try Process.run(URL(fileURLWithPath: CommandLine.arguments[0]), arguments: ["--iterate", file.path])
                .waitUntilExit()
        }
    }
#endif
