import Foundation

/// What a store records about itself in the table `_modelgen`: its identifier, its model and its migrations.
///
/// It is written in the transaction that creates or migrates the store, so it always describes the tables beside it.
package struct StoreMetadata {
    static let table: String = "_modelgen"
    /// "MGEN", in the file's header.
    static let applicationID: Int64 = 0x4D47_454E
    static let formatVersion: Int64 = 1
    /// Gives the generation, and the identifier followed by the restoration.
    static let generationQuery: String = """
        SELECT value, (SELECT value FROM main._modelgen WHERE name = 'identifier') \
        || ifnull((SELECT value FROM main._modelgen WHERE name = 'restoration'), '') \
        FROM main._modelgen WHERE name = 'generation'
        """

    /// Tells this store's object IDs from another's.
    let identifier: String
    /// The model, as `recordedForm(of:)` gives it.
    private(set) var model: String
    /// Counts the migrations.
    var generation: Int64
    /// Differs after each restore, which leaves the identifier as the backup has it.
    var restoration: String = ""
    /// The names of the migration steps that have run, or that the store never needed.
    private(set) var steps: Set<String> = []
    /// As `PreparedModel.swiftTypes`. A store that records none takes the app's.
    private(set) var swiftTypes: [String: String] = [:]
    /// The fingerprints of the models that led to `model`, oldest first.
    private var earlierModels: [String] = []

    /// Nil for an empty database. It only reads, so a file that it refuses is left as it was.
    static func read(from connection: Connection) throws -> StoreMetadata? {
        let path: String = connection.location.path
        let application: Int64? = try connection.integer("PRAGMA application_id")
        let format: Int64 = try connection.integer("PRAGMA user_version") ?? 0
        if application == 0, format == 0, try connection.integer("SELECT count(*) FROM sqlite_master") == 0 {
            return nil
        }
        guard application == applicationID else {
            let isCoreData = try connection.integer("SELECT 1 FROM sqlite_master WHERE name = 'Z_METADATA'") != nil
            let remedy = "it is Core Data's; copy it with CoreDataStore in ModelGenImport, or with modelgen-import"
            throw StoreError(.notAStore, path: path, detail: isCoreData ? remedy : nil)
        }
        guard format <= formatVersion else {
            throw StoreError(
                .newerFormat, path: path, detail: "it is format \(format); the newest known is \(formatVersion)")
        }
        var values: [String: String] = [:]
        if try connection.integer("SELECT count(*) FROM sqlite_master WHERE name = ?", [.string(table)]) == 1 {
            try connection.run(SQL("SELECT name, value FROM _modelgen")) { values[$0[0].text] = $0[1].text }
        }
        guard let identifier = values["identifier"], let model = values["model"],
            let generation = values["generation"].flatMap({ Int64($0) })
        else { throw StoreError(.corrupt, path: path, detail: "its record of its model is missing") }
        var metadata = StoreMetadata(identifier: identifier, model: model, generation: generation)
        metadata.restoration = values["restoration"] ?? ""
        metadata.earlierModels = values["earlierModels"]?.split(separator: " ").map(String.init) ?? []
        for (name, value) in values {
            if name.hasPrefix("step ") { metadata.steps.insert(value) }
            if name.hasPrefix("type ") { metadata.swiftTypes[String(name.dropFirst("type ".count))] = value }
        }
        return metadata
    }

    /// Whether opening the store with this model and policy has nothing to do or to record.
    func records(_ model: PreparedModel, _ policy: MigrationPolicy) -> Bool {
        self.model == model.recordedForm && swiftTypes == model.swiftTypes && steps == Set(policy.steps.map(\.name))
    }

    mutating func record(_ model: PreparedModel, _ policy: MigrationPolicy) {
        if let index = earlierModels.firstIndex(of: Self.fingerprint(of: model.recordedForm)) {
            earlierModels.removeSubrange(index...)
        } else if self.model != model.recordedForm {
            earlierModels.append(Self.fingerprint(of: self.model))
        }
        self.model = model.recordedForm
        swiftTypes = model.swiftTypes
        steps = Set(policy.steps.map(\.name))
    }

    /// Whether a migration to this model would be going back.
    func hasHad(model: String) -> Bool { earlierModels.contains(Self.fingerprint(of: model)) }

    private static func fingerprint(of model: String) -> String { String(stableHash(of: model), radix: 16) }

    package static func create(model: PreparedModel, policy: MigrationPolicy, in connection: Connection) throws
        -> StoreMetadata
    {
        try connection.run("PRAGMA application_id = \(applicationID)")
        try connection.run("PRAGMA user_version = \(formatVersion)")
        try connection.run("CREATE TABLE _modelgen (name TEXT PRIMARY KEY, value)")
        try connection.run("INSERT INTO _modelgen VALUES ('nextKey', 1)")
        // 89 random bits, in a string short enough that Swift keeps it inside each ID instead of counting references.
        let alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
        let identifier: String = String((0..<15).compactMap { _ in alphabet.randomElement() })
        var metadata = StoreMetadata(identifier: identifier, model: model.recordedForm, generation: 1)
        metadata.record(model, policy)
        try metadata.write(to: connection)
        return metadata
    }

    func write(to connection: Connection) throws {
        // Bound as bytes: composing the text could fuse a combining mark with the letter of an escape before it.
        try connection.run(
            SQL(
                "REPLACE INTO _modelgen VALUES ('identifier', ?), ('model', CAST(? AS TEXT)), ('generation', ?)",
                [.string(identifier), .binary(Data(model.utf8)), .integer(generation)]))
        try connection.run("DELETE FROM _modelgen WHERE name GLOB 'type *' OR name = 'earlierModels'")
        var entries = [("restoration", restoration), ("earlierModels", earlierModels.joined(separator: " "))]
        entries = entries.filter { !$0.1.isEmpty } + steps.map { ("step " + $0, $0) }
        for (name, value) in entries + swiftTypes.map({ ("type " + $0, $1) }) {
            try connection.run(SQL("REPLACE INTO _modelgen VALUES (?, ?)", [.string(name), .string(value)]))
        }
    }

    /// Keeps `target` from handing out a key that `source` has.
    static func copyNextKey(from source: Connection, to target: Connection) throws {
        let key = try source.integer("SELECT value FROM _modelgen WHERE name = 'nextKey'") ?? 0
        try target.run(SQL("UPDATE _modelgen SET value = max(value, ?) WHERE name = 'nextKey'", [.integer(key)]))
    }

    /// Takes `count` keys that no object of this store has had or will have.
    package static func reserveKeys(_ count: Int64, in connection: Connection) throws -> Range<Int64>? {
        let end: Int64? = try connection.transaction {
            try connection.integer(
                "UPDATE _modelgen SET value = value + ? WHERE name = 'nextKey' RETURNING value", [.integer(count)])
        }
        return end.flatMap { $0 > count ? ($0 - count)..<$0 : nil }
    }

    /// The JSON model, less all that only generated code, JSON or Core Data heed.
    static func recordedForm(of model: ModelDescription) -> String {
        func storedPart(_ full: AttributeDescription) -> AttributeDescription {
            var attribute = AttributeDescription(
                name: full.name, type: full.type, isOptional: full.isOptional, defaultValue: full.defaultValue)
            (attribute.isTransient, attribute.renamedFrom) = (full.isTransient, full.renamedFrom)
            (attribute.minimum, attribute.maximum, attribute.pattern) = (full.minimum, full.maximum, full.pattern)
            (attribute.derivation, attribute.compositeName) = (full.derivation, full.compositeName)
            return attribute
        }
        func storedPart(_ full: RelationshipDescription) -> RelationshipDescription {
            var relationship = full
            (relationship.userInfo, relationship.mergesJSON, relationship.traits) = ([:], false, PropertyTraits())
            return relationship
        }
        let entities: [EntityDescription] = model.entities.map { full in
            var entity = EntityDescription(
                name: full.name, parent: full.parent, attributes: full.attributes.map(storedPart),
                relationships: full.relationships.map(storedPart), unique: full.unique)
            (entity.isAbstract, entity.identity) = (full.isAbstract, full.identity)
            (entity.indexes, entity.renamedFrom) = (full.indexes, full.renamedFrom)
            return entity
        }
        let composites: [CompositeDescription] = model.composites.map {
            CompositeDescription(name: $0.name, attributes: $0.attributes.map(storedPart))
        }
        return ModelJSON.write(ModelDescription(name: "Store", entities: entities, composites: composites))
    }
}
