import ModelGenSchema

#if canImport(FoundationEssentials)
    import FoundationEssentials
#else
    import Foundation
#endif
#if canImport(Glibc)
    import Glibc
#elseif canImport(Musl)
    import Musl
#endif

/// Wrong usage or an I/O failure, as opposed to a fault in a model.
package struct ToolError: Error, Sendable {
    package let diagnostics: [Diagnostic]

    package init(_ diagnostics: [Diagnostic]) {
        self.diagnostics = diagnostics
    }

    package init(_ message: String, file: FilePath? = nil) {
        self.diagnostics = [.error(message, at: file.map { SourcePosition(file: $0) })]
    }

    package init(cannot action: String, _ path: FilePath, code: Int32 = errno) {
        self.init("cannot \(action): \(String(cString: strerror(code)))", file: path)
    }
}

/// The file operations that reading a model needs. ModelGenTool adds those that change a folder.
///
/// They call the C library because Foundation on Linux loses the reason for a failure, which is what a user needs.
package enum FileSystem {
    package enum Kind: Sendable {
        case file, folder
    }

    /// Nil where there is nothing. Links are followed.
    package static func kind(of path: FilePath) -> Kind? {
        var status = stat()
        guard stat(path.string, &status) == 0 else { return nil }
        return status.st_mode & S_IFMT == S_IFDIR ? .folder : .file
    }

    /// False for a folder, a pipe or a device.
    package static func isRegularFile(_ path: FilePath) -> Bool {
        var status = stat()
        return stat(path.string, &status) == 0 && status.st_mode & S_IFMT == S_IFREG
    }

    package static func isReadable(_ path: FilePath) -> Bool { access(path.string, R_OK) == 0 }

    /// Whether the name is taken, even by a link that leads nowhere.
    package static func exists(_ path: FilePath) -> Bool {
        var status = stat()
        return lstat(path.string, &status) == 0
    }

    /// One spelling for all the paths of a file or folder, whether or not it exists yet.
    package static func canonical(_ path: FilePath) -> FilePath {
        if let resolved = realpath(path.string, nil) {
            defer { free(resolved) }
            return FilePath(String(cString: resolved))
        }
        guard path.folder != path else { return path }
        let folder = canonical(path.folder)
        return path.name == ".." ? folder.folder : folder.appending(path.name)
    }

    /// The names in a folder, sorted.
    package static func names(in folder: FilePath) throws(ToolError) -> [String] {
        do {
            return try FileManager.default.contentsOfDirectory(atPath: folder.string).sorted()
        } catch {
            let code: Int32 = ((error as? CocoaError)?.underlying as? POSIXError)?.code.rawValue ?? EIO
            throw ToolError(cannot: "list this folder", folder, code: code)
        }
    }

    /// The first `limit` bytes of a file, or all that it has.
    package static func read(_ path: FilePath, limit: Int = .max) throws(ToolError) -> [UInt8] {
        let file = open(path.string, O_RDONLY | O_CLOEXEC)
        guard file >= 0 else { throw ToolError(cannot: "read", path) }
        defer { close(file) }
        var status = stat()
        // One byte more than the size, so that the end shows in the first round. A pipe has no size.
        var wanted = fstat(file, &status) == 0 ? Int(status.st_size) + 1 : 1
        var bytes: [UInt8] = []
        while bytes.count < limit {
            let room = min(wanted, limit - bytes.count)
            var failure: Int32?
            let chunk = [UInt8](unsafeUninitializedCapacity: room) { (buffer, count: inout Int) in
                (count, failure) = transfer(room) { systemRead(file, buffer.baseAddress?.advanced(by: $0), room - $0) }
            }
            if let failure { throw ToolError(cannot: "read", path, code: failure) }
            if bytes.isEmpty { bytes = chunk } else { bytes += chunk }
            guard chunk.count == room else { break }
            wanted = 1 << 20
        }
        return bytes
    }

    /// Quicker than `contains`, which shows on megabytes of generated code.
    package static func holds(_ byte: UInt8, in bytes: [UInt8]) -> Bool {
        memchr(bytes, Int32(byte), bytes.count) != nil
    }

    /// Writes all of the bytes to an open file. Returns the error number of a failure.
    package static func write(_ bytes: some Collection<UInt8>, to file: Int32) -> Int32? {
        // A string's own bytes are written where they lie, since a copy of megabytes shows in the time.
        let failure = bytes.withContiguousStorageIfAvailable { (bytes: UnsafeBufferPointer<UInt8>) -> Int32? in
            let result = transfer(bytes.count) {
                systemWrite(file, bytes.baseAddress?.advanced(by: $0), bytes.count - $0)
            }
            return result.failure ?? (result.count < bytes.count ? EIO : nil)
        }
        guard let failure else { return write(Array(bytes), to: file) }
        return failure
    }

    /// Repeats a read or a write, from the offset that it is given, until `total` bytes or the end.
    private static func transfer(_ total: Int, _ step: (Int) -> Int) -> (count: Int, failure: Int32?) {
        var done = 0
        while done < total {
            let count = step(done)
            if count == 0 { break }
            if count > 0 { done += count } else if errno != EINTR { return (done, errno) }
        }
        return (done, nil)
    }
}

// Inside `FileSystem`, its own methods hide these two.

private func systemRead(_ file: Int32, _ buffer: UnsafeMutableRawPointer?, _ count: Int) -> Int {
    read(file, buffer, count)
}

private func systemWrite(_ file: Int32, _ buffer: UnsafeRawPointer?, _ count: Int) -> Int {
    write(file, buffer, count)
}
