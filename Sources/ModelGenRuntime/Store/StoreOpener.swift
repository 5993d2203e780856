import Foundation

/// Makes a database fit a model: creates the store, migrates it, or finds that it fits already.
struct StoreOpener {
    let connection: Connection
    let model: PreparedModel
    let policy: MigrationPolicy
    /// Whether steps have run, whose objects may outlive them and still hold the connection.
    private(set) var ranSteps: Bool = false

    mutating func open() throws -> StoreMetadata {
        let names = Dictionary(grouping: policy.steps, by: \.name)
        if let name = names.first(where: { $0.value.count > 1 })?.key {
            throw MigrationError([(name, "two steps have this name, and a store could not tell which it has had")])
        }
        let found = try connection.transaction(isWriting: false) { try StoreMetadata.read(from: connection) }
        let needed = try found.flatMap { $0.records(model, policy) ? nil : try migrator(from: $0) }
        if connection.isReadOnly {
            guard let found else { throw StoreError(.notAStore, path: connection.location.path, detail: "it is empty") }
            guard needed?.isIdle ?? true else {
                throw StoreError(.readOnly, path: connection.location.path, detail: "it needs a migration")
            }
            return found
        }
        // Before the journal mode is set, which changes the file of a backup.
        try needed?.refuseLosses()
        try useWriteAheadLog()
        if let found, needed == nil { return try addingIndexes(to: found) }
        return try connection.transaction {
            // Another process may have done the work while this one waited for the lock.
            guard var metadata = try StoreMetadata.read(from: connection) else {
                for table in model.layout.definitions { try connection.run(table.sql) }
                for index in model.layout.indexes { try connection.run(index.definition) }
                return try StoreMetadata.create(model: model, policy: policy, in: connection)
            }
            let migrator = try migrator(from: metadata)
            if !migrator.isIdle {
                try migrator.run()
                ranSteps = migrator.runsSteps
                metadata.generation &+= 1
            } else {
                try indexes.enforce()
            }
            metadata.record(model, policy)
            try metadata.write(to: connection)
            return metadata
        }
    }

    private var indexes: IndexMigrator { IndexMigrator(wanted: model.layout.indexes, connection: connection) }

    /// Gives a store the indexes that its release did not make. It works without them, so they can wait for an opening
    /// that finds no other writer, and room on the disk.
    private func addingIndexes(to found: StoreMetadata) throws -> StoreMetadata {
        guard try !indexes.areAllPresent() else { return found }
        do {
            try connection.transaction {
                // Another process may have migrated the store meanwhile.
                if try StoreMetadata.read(from: connection)?.generation == found.generation { try indexes.enforce() }
            }
        } catch let error as StoreError where error.code == .locked || error.code == .diskFull {}
        return found
    }

    private func migrator(from metadata: StoreMetadata) throws -> Migrator {
        try Migrator(from: metadata, to: model, policy: policy, connection: connection)
    }

    /// With the log, readers and the writer do not wait for each other.
    private func useWriteAheadLog() throws {
        guard connection.location.memory == nil else { return }
        let deadline = Date(timeIntervalSinceNow: connection.location.options.lockTimeout)
        while true {
            do {
                try connection.run("PRAGMA journal_mode = WAL")
                // The first read makes the log, which is part of the store's identity.
                return try connection.run("SELECT count(*) FROM sqlite_master")
            } catch let error as StoreError where error.code == .locked && Date() < deadline {
                // SQLite does not wait by itself where two connections switch at once.
                Thread.sleep(forTimeInterval: 0.005)
            }
        }
    }
}
