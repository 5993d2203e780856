import Foundation

/// The connections of one container. It lends them to contexts, and knows those that are out, so that it can close all.
///
/// Until then at least one stays open, which keeps a store in memory alive and the inodes of a file its own.
final class ConnectionPool: @unchecked Sendable {
    private struct Member {
        weak var connection: Connection?
    }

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
