import ModelGenCore

#if canImport(Glibc)
    import Glibc
#elseif canImport(Musl)
    import Musl
#else
    import Darwin
#endif

/// The steps of a `FileTransaction`.
extension FileSystem {
    /// Writes a file that does not exist yet. A failure leaves none, and is reported as one of `destination`.
    static func create(_ path: FilePath, holding bytes: some Collection<UInt8>, for destination: FilePath)
        throws(ToolError)
    {
        let file = open(path.string, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0o666)
        guard file >= 0 else { throw ToolError(cannot: "write", destination) }
        var failure = write(bytes, to: file)
        // A network file system may report a full disk only now.
        if close(file) != 0 { failure = failure ?? errno }
        guard let failure else { return }
        unlink(path.string)
        throw ToolError(cannot: "write", destination, code: failure)
    }

    /// Gives a file another name in one step.
    static func move(_ path: FilePath, to destination: FilePath, replacing: Bool) throws(ToolError) {
        if !replacing {
            // Unlike renaming, linking refuses a name that is taken. Not every file system has links.
            if link(path.string, destination.string) == 0 { return try remove(path) }
            if exists(destination) { throw ToolError(cannot: "write", destination, code: EEXIST) }
        }
        guard rename(path.string, destination.string) == 0 else { throw ToolError(cannot: "write", destination) }
    }

    static func remove(_ path: FilePath) throws(ToolError) {
        guard unlink(path.string) == 0 || errno == ENOENT else { throw ToolError(cannot: "remove", path) }
    }

    /// Gives a file the permissions of another.
    static func copyPermissions(from source: FilePath, to path: FilePath) throws(ToolError) {
        var status = stat()
        guard stat(source.string, &status) == 0, chmod(path.string, status.st_mode & 0o7777) == 0 else {
            throw ToolError(cannot: "write", source)
        }
    }

    /// Makes a folder and those on the way to it, and adds each new one to `made`.
    static func makeFolder(_ path: FilePath, made: inout [FilePath]) throws(ToolError) {
        guard kind(of: path) != .folder else { return }
        if path.folder != path { try makeFolder(path.folder, made: &made) }
        guard mkdir(path.string, 0o777) != 0 else { return made.append(path) }
        let code = errno == EEXIST ? ENOTDIR : errno
        guard kind(of: path) == .folder else { throw ToolError(cannot: "make this folder", path, code: code) }
    }

    static func removeIfEmpty(_ folder: FilePath) {
        rmdir(folder.string)
    }

    static var process: Int32 { getpid() }

    /// Whether a process with this number is running, this one aside. Signal 0 only asks.
    static func isOtherProcess(_ number: Int32) -> Bool {
        number > 0 && number != process && (kill(number, 0) == 0 || errno != ESRCH)
    }
}
