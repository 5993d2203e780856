import Foundation

/// The CPU time that `body` takes, in milliseconds. Unlike the clock on the wall, it leaves out waiting for the disk.
func cpuTime(_ body: () throws -> Void) rethrows -> Double {
    let start = cpuClock(CLOCK_PROCESS_CPUTIME_ID)
    try body()
    return cpuClock(CLOCK_PROCESS_CPUTIME_ID) - start
}

/// The reading of a clock, in milliseconds.
func cpuClock(_ clock: clockid_t) -> Double {
    var time = timespec()
    clock_gettime(clock, &time)
    return Double(time.tv_sec) * 1e3 + Double(time.tv_nsec) / 1e6
}

/// The most memory that this process has held, in megabytes.
func peakMemory() throws -> Int {
    #if os(Linux)
        // Unlike getrusage's figure, this one does not carry over from the parent process.
        let lines: [Substring] = try String(contentsOfFile: "/proc/self/status", encoding: .utf8).split(separator: "\n")
        return (lines.first { $0.hasPrefix("VmHWM") }.flatMap { Int($0.filter(\.isNumber)) } ?? 0) / 1024
    #else
        var usage = rusage()
        getrusage(RUSAGE_SELF, &usage)
        return usage.ru_maxrss / 1024 / 1024
    #endif
}

func median(_ values: [Double]) -> Double { values.sorted()[values.count / 2] }

/// Runs `body` with the name of a file in a folder that is then removed.
func withScratchFile<Result>(_ body: (URL) throws -> Result) throws -> Result {
    let folder: URL = FileManager.default.temporaryDirectory.appendingPathComponent("modelgen-benchmark-\(UUID())")
    try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
    defer { try? FileManager.default.removeItem(at: folder) }
    return try body(folder.appendingPathComponent("store.sqlite"))
}

/// Prints one line of a Markdown table at once, since the next may be a while.
func printRow(_ cells: String...) {
    FileHandle.standardOutput.write(Data(("| " + cells.joined(separator: " | ") + " |\n").utf8))
}

/// Starts a Markdown table of four columns.
func printHeader(_ first: String, _ second: String, _ third: String, _ fourth: String) {
    FileHandle.standardOutput.write(Data("\n".utf8))
    printRow(first, second, third, fourth)
    printRow("---", "---", "---", "---")
}

func rounded(_ value: Double, digits: Int) -> String { String(format: "%.\(digits)f", value) }

struct WrongResult: Error, CustomStringConvertible {
    let description: String
}
