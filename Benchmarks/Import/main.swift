// An import against `INSERT … SELECT` of the same rows. Arguments: [--size N] [--times N]; docs/benchmarks.md has the method.

import ModelGenImport

func option(_ name: String) -> String? { CommandLine.arguments.drop { $0 != name }.dropFirst().first }

// Peak memory is a whole process's, so each contender has one to itself.
if let contender = option("--run"), let folder = option("--in") {
    let library = Library(folder: URL(fileURLWithPath: folder))
    let time = try cpuTime { try contender == "import" ? library.runImport() : library.runInsertSelect() }
    print(time, try peakMemory())
    exit(0)
}

#if os(Linux) || os(macOS)
    func measure(_ contender: String, on library: Library, size: Int) throws -> (time: Double, memory: Double) {
        let process = Process()
        let pipe = Pipe()
        process.executableURL = URL(fileURLWithPath: CommandLine.arguments[0])
        process.arguments = ["--run", contender, "--in", library.folder.path]
        process.standardOutput = pipe
        try process.run()
        let output = String(decoding: pipe.fileHandleForReading.readDataToEndOfFile(), as: UTF8.self)
        process.waitUntilExit()
        let figures = output.split(whereSeparator: \.isWhitespace).compactMap { Double($0) }
        guard figures.count == 2 else { throw WrongResult(description: "\(contender) failed") }
        try library.checkAndRemoveCopy(size: size)
        return (figures[0], figures[1])
    }

    let largest = option("--size").flatMap(Int.init) ?? 1_000_000
    let times = option("--times").flatMap(Int.init) ?? 3
    printRow("Objects", "`INSERT … SELECT`", "Import", "Ratio", "Peak memory")
    printRow("---", "---", "---", "---", "---")
    for size in [largest / 10, largest] {
        try withScratchFile { file in
            let library = Library(folder: file.deletingLastPathComponent())
            try library.create(size: size)
            let pairs = try (0..<times).map { _ in
                (raw: try measure("sql", on: library, size: size), ours: try measure("import", on: library, size: size))
            }
            printRow(
                "\(size)", rounded(median(pairs.map(\.raw.time)), digits: 0) + " ms",
                rounded(median(pairs.map(\.ours.time)), digits: 0) + " ms",
                rounded(median(pairs.map { $0.ours.time / $0.raw.time }), digits: 1),
                rounded(pairs.map(\.ours.memory).max() ?? 0, digits: 0) + " MB")
        }
    }
#endif
