/// What a Core Data store says about itself: its tables and their columns, its metadata, and its cached model.
struct SourceCatalog {
    let database: SourceDatabase
    /// The columns of each ordinary table, all in upper case.
    private(set) var tables: [String: Set<String>] = [:]
    /// The tables whose rows are keyed by `Z_PK`.
    private(set) var keyedTables: Set<String> = []
    /// The version hash of each entity, in Base64.
    private(set) var hashes: [String: String] = [:]
    /// The entries of the metadata that are not Core Data's own.
    private(set) var appMetadata: [String: Any] = [:]

    init(_ database: SourceDatabase) throws {
        self.database = database
        try readTables()
        guard tables["Z_METADATA"]?.contains("Z_PLIST") == true, tables["Z_PRIMARYKEY"] != nil else {
            let isOurs = tables["_MODELGEN"] != nil
            let detail = isOurs ? "it is a modelgen store already" : "it lacks the tables Z_METADATA and Z_PRIMARYKEY"
            throw CoreDataImportError(.notACoreDataStore, path: database.path, detail: detail)
        }
        try readMetadata()
    }

    /// An R-tree is an index, which holds nothing of its own. It is a virtual table with three more behind it.
    private mutating func readTables() throws {
        var names: [String] = []
        var indexes: Set<String> = []
        try database.run(
            "SELECT name, sql LIKE 'CREATE VIRTUAL TABLE % USING RTREE%' FROM sqlite_master WHERE type = 'table'"
        ) { row in
            let name = row[0].text.uppercased()
            if row[1].integer == 1 { indexes.formUnion(["", "_NODE", "_PARENT", "_ROWID"].map { name + $0 }) }
            if !name.hasPrefix("SQLITE_") { names.append(row[0].text) }
        }
        for name in names where !indexes.contains(name.uppercased()) {
            var columns: Set<String> = []
            var key: [String] = []
            try database.run("PRAGMA main.table_info(\(SQL.identifier(name)))") { row in
                columns.insert(row[1].text.uppercased())
                if row[5].integer != 0 { key.append("\(row[1].text) \(row[2].text)".uppercased()) }
            }
            tables[name.uppercased()] = columns
            if key == ["Z_PK INTEGER"] { keyedTables.insert(name.uppercased()) }
        }
    }

    private mutating func readMetadata() throws {
        var blob: Data?
        try database.run("SELECT Z_PLIST FROM Z_METADATA LIMIT 1") { blob = $0[0].storedBlob }
        let entries: [String: Any]
        do throws(ArchiveError) {
            entries = try PropertyList.foundationValue(of: blob ?? Data()) as? [String: Any] ?? [:]
        } catch {
            throw error.located(in: database.path, subject: "its metadata")
        }
        guard let stored = entries["NSStoreModelVersionHashes"] as? [String: Data] else {
            throw CoreDataImportError(.damaged, path: database.path, detail: "its metadata has no version hashes")
        }
        hashes = stored.mapValues { $0.base64EncodedString() }
        let reserved = ["NSStore", "NSPersisten", "NSCloudKit", "PFCloudKit", "_NS"]
        appMetadata = entries.filter { key, _ in !reserved.contains(where: key.hasPrefix) }
    }

    /// Still compressed. Nil for an old store, which caches none.
    func cachedModel() throws -> Data? {
        guard tables["Z_MODELCACHE"]?.contains("Z_CONTENT") == true else { return nil }
        var blob: Data?
        try database.run("SELECT Z_CONTENT FROM Z_MODELCACHE LIMIT 1") { blob = $0[0].storedBlob }
        return blob
    }

    /// Reading alone would not notice every fault: a damaged page can just hide its rows.
    func checkIntegrity() throws {
        var verdict = ""
        try database.run("PRAGMA main.quick_check(1)") { verdict = $0[0].text }
        guard verdict != "ok" else { return }
        let detail = verdict.split(separator: "\n").last.map(String.init)
        throw CoreDataImportError(.damaged, path: database.path, detail: detail)
    }

    func layoutError(_ detail: String) -> CoreDataImportError {
        CoreDataImportError(.unknownLayout, path: database.path, detail: detail)
    }
}
