import Foundation

/// What a container found when it opened its store, by which its connections notice that the store is another now.
///
/// SQLite goes on using a file that has been unlinked, so a save would return with its data nowhere. The files are
/// therefore known by their inodes, which cannot be reused while a connection holds them. A change from within, by a
/// migration or a restore, shows in the metadata.
struct StoreIdentity: Sendable {
    struct File: Equatable {
        let path: String
        let numbers: [UInt64]

        /// Nil where there is no such file. It is never opened, since closing it would drop SQLite's locks.
        init?(_ path: String, withContent: Bool) {
            var info = stat()
            guard stat(path, &info) == 0 else { return nil }
            #if canImport(Darwin)
                let time = info.st_mtimespec
            #else
                let time = info.st_mtim
            #endif
            let facts: [any BinaryInteger] = withContent ? [info.st_size, time.tv_sec, time.tv_nsec] : []
            self.path = path
            numbers =
                [UInt64(truncatingIfNeeded: info.st_dev), UInt64(truncatingIfNeeded: info.st_ino)]
                + facts.map { UInt64(truncatingIfNeeded: $0) }
        }
    }

    private let generation: Int64
    private let origin: String
    private let location: StoreLocation
    private let files: [File]

    init(_ metadata: StoreMetadata, in connection: Connection) {
        let location = connection.location
        generation = metadata.generation
        origin = metadata.identifier + metadata.restoration
        self.location = location
        let paths = connection.filePath.map { [$0, $0 + "-wal"] } ?? []
        files = paths.compactMap { File($0, withContent: location.isImmutable) }
    }

    func checkFiles() throws {
        for file in files where File(file.path, withContent: location.isImmutable) != file {
            throw StoreError(.replaced, path: file.path)
        }
    }

    /// Checks what `StoreMetadata.generationQuery` found.
    func check(generation: Int64?, origin: String?) throws {
        guard origin == self.origin else { throw StoreError(.replaced, path: location.path) }
        guard generation == self.generation else { throw StoreError(.modelChanged, path: location.path) }
    }
}
