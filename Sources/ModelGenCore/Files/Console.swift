import ModelGenSchema

#if canImport(Glibc)
    import Glibc
#elseif canImport(Musl)
    import Musl
#else
    import Darwin
#endif

/// How a command ends. The numbers are promised to users' scripts.
package enum ExitStatus: Int32 {
    case done = 0
    /// The model has errors, a file is in the way, or a check found something.
    case found = 1
    /// Wrong usage, or an I/O failure.
    case failed = 2
}

/// The process's standard output and error, and its end, as `modelgen` and the build plugin's tool both use them.
package enum Console {
    /// Runs a command with the words that follow the program's name, and ends the process with its status.
    package static func run(_ command: ([String]) throws(ToolError) -> ExitStatus) -> Never {
        // Past a file size limit, a write should fail like any other and be cleaned up, not end the process.
        signal(SIGXFSZ, SIG_IGN)
        do {
            exit(try command(Array(CommandLine.arguments.dropFirst())).rawValue)
        } catch {
            report(error.diagnostics)
            exit(ExitStatus.failed.rawValue)
        }
    }

    package static func environmentValue(_ name: String) -> String? { getenv(name).map { String(cString: $0) } }

    package static func print(_ text: String) throws(ToolError) {
        if let code = FileSystem.write(Array(text.utf8), to: STDOUT_FILENO) {
            throw ToolError(cannot: "write", FilePath("standard output"), code: code)
        }
    }

    /// There is nowhere left to report a failure of this.
    package static func printError(_ text: String) {
        _ = FileSystem.write(Array(text.utf8), to: STDERR_FILENO)
    }

    /// Prints each on a line, in the form that editors and build systems link to its place.
    package static func report(_ diagnostics: [Diagnostic]) {
        printError(diagnostics.map { ($0.position == nil ? "modelgen: " : "") + "\($0)\n" }.joined())
    }
}
