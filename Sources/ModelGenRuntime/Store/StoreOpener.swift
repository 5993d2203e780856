import Foundation

/// Makes a database fit a model: creates the store, migrates it, or finds that it fits already.
struct StoreOpener {
    let connection: Connection
    let model: PreparedModel
    let policy: MigrationPolicy

    func open() throws -> StoreMetadata {
        let found: StoreMetadata? = try connection.transaction(isWriting: false) {
            try StoreMetadata.read(from: connection)
        }
        if connection.isReadOnly {
            guard let found else { throw StoreError(.notAStore, path: connection.location.path, detail: "it is empty") }
            guard try found.model == model.recordedForm || migrator(from: found).isIdle else {
                throw StoreError(.readOnly, path: connection.location.path, detail: "it needs a migration")
            }
            return found
        }
        try useWriteAheadLog()
        if let found, found.model == model.recordedForm { return found }
        return try connection.transaction {
            // Another process may have done the work while this one waited for the lock.
            guard var metadata = try StoreMetadata.read(from: connection) else {
                for table in model.layout.definitions { try connection.run(table.sql) }
                for index in model.layout.indexes { try connection.run(index.definition) }
                return try StoreMetadata.create(model: model.recordedForm, in: connection)
            }
            let migrator: Migrator = try migrator(from: metadata)
            if !migrator.isIdle {
                try migrator.run()
                metadata.generation &+= 1
            }
            metadata.model = model.recordedForm
            try metadata.write(to: connection)
            return metadata
        }
    }

    private func migrator(from metadata: StoreMetadata) throws -> Migrator {
        guard let description = ModelJSON.read(Array(metadata.model.utf8), file: nil).model,
            let stored = try? ResolvedModel(description)
        else {
            throw StoreError(.corrupt, path: connection.location.path, detail: "its record of its model cannot be read")
        }
        return Migrator(from: StoreLayout(stored), to: model, policy: policy, connection: connection)
    }

    /// With the log, readers and the writer do not wait for each other.
    private func useWriteAheadLog() throws {
        guard connection.location.memory == nil else { return }
        let deadline: Date = Date(timeIntervalSinceNow: connection.location.options.lockTimeout)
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
