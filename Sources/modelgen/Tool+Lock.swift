import ModelGenCore
import ModelGenSchema

/// The commands that guard the model versions that have shipped.
extension Tool {
    mutating func lock() throws(ToolError) -> Status {
        let jobs = try arguments.jobs()
        var file = try lockFile()
        let (count, diagnostics) = try ShippedVersions.record(jobs, in: &file)
        guard !diagnostics.hasErrors else {
            Self.report(diagnostics.filter { $0.severity == .error })
            return .found
        }
        try file.write()
        Self.report(diagnostics)
        try conclude("Recorded \(count.counted("version")) in \(file.path).")
        return .done
    }

    /// The first half of `check`. Generated files are not compared after it fails, since the model is what must change.
    func checkShippedVersions() throws(ToolError) -> Bool {
        let jobs = try arguments.jobs()
        let faults = try ShippedVersions.faults(against: lockFile(), only: arguments.operands.isEmpty ? nil : jobs)
        guard !faults.isEmpty else { return true }
        Self.report(faults)
        let words = arguments.operands + (arguments[.config].map { [Flag.config.spelling, $0] } ?? [])
        let command = ([Command.lock.rawValue] + words).map(Self.shellWord).joined(separator: " ")
        Self.printError("If no user has a store that this affects, accept it with: \(Self.invocation) \(command)\n")
        return false
    }

    private func lockFile() throws(ToolError) -> LockFile {
        try LockFile(beside: arguments.path(.config) ?? Configuration.defaultPath)
    }
}
