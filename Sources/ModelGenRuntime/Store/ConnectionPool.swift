import Foundation

/// The connections of one container. It lends them to contexts, and knows those that are out, so that it can close all.
///
/// Until then at least one stays open, which keeps a store in memory alive and the inodes of a file its own.
///
/// However it ends, it moves the log into the store's file, so that the file alone holds every save: when it is closed,
/// when it is freed, and when the process exits, since Swift never frees a top-level or static container.
final class ConnectionPool: @unchecked Sendable {
    private struct Member {
        weak var connection: Connection?
    }

    private struct Listed {
        weak var pool: ConnectionPool?
    }

    /// Guards `all`.
    private static let listLock: NSLock = NSLock()
    /// The pools of the process. The first use arranges for its exit.
    private nonisolated(unsafe) static var all: [Listed] = {
        atexit { ConnectionPool.emptyAllLogs() }
        return []
    }()

    private let first: Connection
    /// Whether `first` is in the transaction of a migration, whose work no other connection would see.
    let isMigrating: Bool
    /// Guards the properties below it.
    private let lock: NSLock = NSLock()
    private var idle: [Connection]
    private var others: [Member] = []
    private var isClosed: Bool = false

    init(_ connection: Connection, isMigrating: Bool = false) {
        first = connection
        self.isMigrating = isMigrating
        idle = [connection]
        Self.listLock.withLock { Self.all = Self.all.filter { $0.pool != nil } + [Listed(pool: self)] }
    }

    /// SQLite empties the log by itself only where the last connection to close is one that can write.
    deinit { emptyLog(waitingAtMost: 0) }

    private static func emptyAllLogs() {
        for pool in listLock.withLock({ all.compactMap(\.pool) }) { pool.emptyLog(waitingAtMost: 2000) }
    }

    /// There is nobody to tell of a failure, and it loses nothing: the next opening reads the log.
    private func emptyLog(waitingAtMost milliseconds: Int32) {
        guard !isMigrating, location.memory == nil, let connection = try? take() else { return }
        defer { giveBack(connection) }
        try? connection.withBusyTimeout(atMost: milliseconds) { try StoreFiles.emptyLog(of: connection) }
    }

    var location: StoreLocation { first.location }

    func take() throws -> Connection {
        if isMigrating { return first }
        let reused = try lock.withLock {
            try requireOpen()
            try first.monitor.identity?.checkFiles()
            return idle.popLast()
        }
        if let reused { return reused }
        // Not under the lock: opening a store in memory waits for a transaction, which may be waiting for the lock.
        let connection = try Connection(first.location, mayCreate: false)
        connection.monitor.identity = first.monitor.identity
        try lock.withLock {
            try requireOpen()
            others = others.filter { $0.connection != nil } + [Member(connection: connection)]
        }
        return connection
    }

    private func requireOpen() throws {
        if isClosed { throw StoreError(.closed, path: first.location.path) }
    }

    /// Throws if the store has been removed or replaced. A write always checks, but SQLite would go on reading.
    func checkFiles() throws { if !lock.withLock({ isClosed }) { try first.monitor.identity?.checkFiles() } }

    func giveBack(_ connection: Connection) {
        if isMigrating { return }
        lock.withLock { if idle.count < 4 || connection === first { idle.append(connection) } }
    }

    /// Waits for statements and transactions that are running. If the log cannot be emptied, it closes all the same.
    func close() throws {
        let open: [Connection]? = lock.withLock {
            defer { isClosed = true }
            return isClosed ? nil : others.compactMap(\.connection)
        }
        guard let open else { return }
        for connection in open { connection.close() }
        defer { first.close() }
        do {
            try StoreFiles.emptyLog(of: first)
        } catch let error as StoreError where error.code == .replaced {
            // The files by these names are not this container's to tidy.
        }
    }
}
