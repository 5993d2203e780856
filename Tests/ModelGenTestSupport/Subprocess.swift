import Foundation

/// A program that has been run to its end.
package struct Subprocess: Sendable {
    package let status: Int32
    package let output: String
    package let errors: String

    /// Runs a program, given by its path or by a name on `PATH`. `environment` adds to this process's own.
    @discardableResult
    package static func run(
        _ program: String, _ arguments: [String] = [], in folder: URL? = nil, environment: [String: String] = [:]
    ) throws -> Subprocess {
        #if os(macOS) || os(Linux)
            // Files, unlike pipes, cannot fill up and stall the program.
            let streams = try TemporaryFolder()
            let output = try FileHandle(forWritingTo: streams.write("", to: "output"))
            let errors = try FileHandle(forWritingTo: streams.write("", to: "errors"))
            defer { for handle in [output, errors] { try? handle.close() } }
            let process = Process()
            process.executableURL = URL(fileURLWithPath: "/usr/bin/env")
            process.arguments = [program] + arguments
            process.environment = ProcessInfo.processInfo.environment.merging(environment) { $1 }
            if let folder { process.currentDirectoryURL = folder }
            process.standardInput = FileHandle.nullDevice
            process.standardOutput = output
            process.standardError = errors
            let finished = DispatchSemaphore(value: 0)
            process.terminationHandler = { _ in finished.signal() }
            try process.run()
            finished.wait()
            return Subprocess(
                status: process.terminationStatus, output: try streams.read("output"),
                errors: try streams.read("errors"))
        #else
            throw CocoaError(.featureUnsupported)
        #endif
    }
}
