import CModelGenSQLite
import ModelGenCoreDataHashes
import ModelGenCoreDataModel
import ModelGenImport
import ModelGenTestSupport
import Testing

/// A Core Data store whose tables and rows a test spells out, in a folder of its own.
final class Fixture {
    let folder: TemporaryFolder
    let description: ModelDescription

    var url: URL { folder["old/Old.sqlite"] }
    var output: URL { folder["new/New.store"] }
    var model: ManagedObjectModel { ManagedObjectModel(description) }

    /// The entities, in JSON, are numbered in the order given. In `sql`, `(…` stands for the columns that every
    /// entity's table has.
    init(_ entities: String, composites: String = "", isCached: Bool = true, sql: String) throws {
        folder = try TemporaryFolder()
        description = try Self.describe(entities, composites: composites)
        try folder.write("", to: "old/Old.sqlite")
        let model = try ResolvedModel(description)
        let metadata: [String: Any] = [
            "NSStoreModelVersionHashes": VersionHashes(CoreDataModel(model)).entities.compactMapValues {
                Data(base64Encoded: $0)
            },
            "NSStoreType": "SQLite", "_NSAutoVacuumLevel": "2", "accessToken": "s3cret",
        ]
        let list = try PropertyListSerialization.data(fromPropertyList: metadata, format: .binary, options: 0)
        let numbers = model.entities.map {
            "(\($0.index + 1), '\($0.name)', \($0.parent.map { $0.index + 1 } ?? 0), 0)"
        }
        let cache = """
            CREATE TABLE Z_MODELCACHE (Z_CONTENT BLOB);
            INSERT INTO Z_MODELCACHE VALUES (\(Archiver.archive(of: model).deflated.literal));
            """
        try run(
            """
            BEGIN;
            CREATE TABLE Z_METADATA (Z_VERSION INTEGER PRIMARY KEY, Z_UUID VARCHAR(255), Z_PLIST BLOB);
            INSERT INTO Z_METADATA VALUES (1, '\(UUID())', \(list.literal));
            CREATE TABLE Z_PRIMARYKEY (Z_ENT INTEGER PRIMARY KEY, Z_NAME VARCHAR, Z_SUPER INTEGER, Z_MAX INTEGER);
            INSERT INTO Z_PRIMARYKEY VALUES \(numbers.joined(separator: ", "));
            \(isCached ? cache : "")
            \(sql.replacing("(…", with: "(Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER, Z_OPT INTEGER"));
            COMMIT
            """)
    }

    static func json(_ entities: String, composites: String = "") -> String {
        #"{"version": 1, "name": "Test", "entities": [\#(entities)], "composites": [\#(composites)]}"#
    }

    static func describe(_ entities: String, composites: String = "") throws -> ModelDescription {
        let (model, diagnostics) = ModelJSON.read(Array(json(entities, composites: composites).utf8), file: nil)
        guard let model else { throw ModelError(diagnostics) }
        return model
    }

    func run(_ sql: String) throws { try Database(url).run(sql) }

    /// Imports the store with its own model, unless another is given, and opens the copy.
    func imported(
        as model: ManagedObjectModel? = nil,
        accepting losses: Set<CoreDataImportReport.Kind> = []
    ) throws -> Imported {
        let model = model ?? self.model
        var store = try CoreDataStore(url: url)
        store.acceptedLosses = losses
        let report = try store.copy(to: output, model: model)
        return try Imported(report, at: output, model: model, keeping: folder)
    }

    /// Imports the store by its cached model.
    func importWithoutModel() throws -> CoreDataImportReport {
        try CoreDataStore(url: url).copy(to: output, model: nil, migration: .inferred, typedTransformables: [])
    }

    func expectRefusal(
        _ code: CoreDataImportError.Code, naming words: String..., at location: SourceLocation = #_sourceLocation,
        by body: (() throws -> Void)? = nil
    ) throws {
        let error = #expect(throws: CoreDataImportError.self, sourceLocation: location) {
            if let body { try body() } else { _ = try importWithoutModel() }
        }
        #expect(error?.code == code, "\(error?.description ?? "")", sourceLocation: location)
        for word in words {
            #expect(error?.description.contains(word) == true, "\(error?.description ?? "")", sourceLocation: location)
        }
        #expect(try !folder.contains("new") || folder.list("new") == [], sourceLocation: location)
    }
}

/// An imported store, opened as an app would.
struct Imported {
    let report: CoreDataImportReport
    let context: ManagedObjectContext
    private let folder: TemporaryFolder

    init(
        _ report: CoreDataImportReport, at url: URL, model: ManagedObjectModel,
        keeping folder: TemporaryFolder
    ) throws {
        self.report = report
        self.folder = folder
        context = try PersistentContainer(model: model, url: url).newContext()
    }

    /// In the order of their keys.
    func objects(_ entity: String) throws -> [ManagedObject] {
        try context.fetch(EntityRequest<ManagedObject>(entityName: entity)).sorted { $0.objectID.key < $1.objectID.key }
    }

    func values<Value>(_ entity: String, _ key: String, as type: Value.Type = Value.self) throws -> [Value?] {
        try objects(entity).map { try $0.value(forKey: key) as? Value }
    }

    /// For each object, the `name`s of those that a relationship leads to, joined. Only an unordered one is sorted.
    func links(_ entity: String, _ key: String) throws -> [String] {
        try objects(entity).map { object in
            let names = try object.targets(key).map { try $0.value(forKey: "name") as? String ?? "?" }
            return (try object.value(forKey: key) is Set<ManagedObject> ? names.sorted() : names).joined()
        }
    }

    func count(_ kind: CoreDataImportReport.Kind) -> [String: Int] {
        Dictionary(uniqueKeysWithValues: report.findings.filter { $0.kind == kind }.map { ($0.subject, $0.count) })
    }
}

extension ManagedObject {
    func targets(_ key: String) throws -> [ManagedObject] {
        switch try value(forKey: key) {
        case let one as ManagedObject: [one]
        case let set as Set<ManagedObject>: Array(set)
        case let other: other as? [ManagedObject] ?? []
        }
    }
}

/// An ordinary connection, as Core Data's is.
final class Database {
    private var handle: OpaquePointer?

    init(_ url: URL) throws {
        try #require(sqlite3_open(url.path, &handle) == SQLITE_OK)
        try run("PRAGMA synchronous = OFF")
    }

    deinit { sqlite3_close(handle) }

    func run(_ sql: String) throws {
        let status = sqlite3_exec(handle, sql, nil, nil, nil)
        try #require(status == SQLITE_OK, "\(String(cString: sqlite3_errmsg(handle)))")
    }
}

/// The name and the bytes of each file in a folder.
func contents(of folder: URL) throws -> [String: Data] {
    var files: [String: Data] = [:]
    for name in try FileManager.default.contentsOfDirectory(atPath: folder.path) {
        let file = folder.appendingPathComponent(name)
        let isFile = try file.resourceValues(forKeys: [.isRegularFileKey]).isRegularFile == true
        files[name] = isFile ? try Data(contentsOf: file) : Data()
    }
    return files
}

/// The JSON of an optional attribute.
func attribute(_ name: String, _ type: String = "string", _ more: String = "") -> String {
    #"{"name": "\#(name)", "type": "\#(type)", "optional": true\#(more.isEmpty ? "" : ", " + more)}"#
}

/// The JSON of an optional relationship. `kind` is empty, `many` or `ordered`.
func link(_ name: String, to destination: String, inverse: String? = nil, _ kind: String = "") -> String {
    let inverse = inverse.map { #", "inverse": "\#($0)""# } ?? ""
    return #"{"name": "\#(name)", "destination": "\#(destination)", "optional": true\#(inverse),"#
        + #" "toMany": \#(!kind.isEmpty), "ordered": \#(kind == "ordered")}"#
}

/// The JSON of an entity, and a comma.
func entity(
    _ name: String, parent: String? = nil, _ attributes: [String] = [], _ links: [String] = [], more: String = ""
) -> String {
    let parent = parent.map { #""parent": "\#($0)", "# } ?? ""
    return
        #"{"name": "\#(name)", \#(parent)\#(more.isEmpty ? "" : more + ", ")"attributes": [\#(attributes.joined(separator: ","))],"#
        + #" "relationships": [\#(links.joined(separator: ","))]},"#
}
