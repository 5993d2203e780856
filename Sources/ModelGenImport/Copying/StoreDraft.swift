import Foundation
import ModelGenRuntime

/// A new store whose rows the import writes by SQL of its own.
///
/// It starts as empty tables. The indexes and the record of its model come after the rows, and its name comes last.
/// The names that it gives are quoted.
struct StoreDraft {
    let url: URL
    private let layout: StoreLayout

    init(model: ResolvedModel, at url: URL, permissionsLike template: URL) throws {
        self.url = url
        layout = StoreLayout(model)
        try StoreFiles.createFile(url.path, like: template.path, named: url.path)
        try write { connection in
            for table in layout.definitions { try connection.run(table.sql) }
        }
    }

    func table(of entity: ResolvedEntity) -> String { layout[entity].table.name }

    /// Nil for a transient and for a to-many.
    func column(of property: ResolvedProperty) -> String? {
        layout[property.owner].columnBySlot[property.slot]?.name
    }

    /// The table of (owner, member, position); nil unless the relationship has one of its own.
    func linkTable(of relationship: ResolvedRelationship) -> String? {
        layout[relationship.owner].linkBySlot[relationship.slot]?.tableName
    }

    /// Returns the unique keys that the rows break, which get no index.
    func createIndexes() throws -> [String] {
        try write { connection in
            try layout.indexes.compactMap { index in
                do {
                    try connection.run(index.definition)
                    return nil
                } catch let error as StoreError where error.code == .duplicate {
                    return index.uniqueKey
                }
            }
        }
    }

    /// Makes it a store of this model, which must have the same tables. It records no version, so its model will place it.
    func record(_ model: ManagedObjectModel, nextKey: Int64) throws {
        try write { connection in
            _ = try StoreMetadata.create(model: model.prepared.get(), in: connection)
            _ = try StoreMetadata.reserveKeys(nextKey - 1, in: connection)
        }
    }

    func publish(as destination: URL) throws { try StoreFiles.publish(open(), from: url.path, as: destination) }

    private func open() throws -> Connection { try Connection(existing: url) }

    private func write<Result>(_ body: (Connection) throws -> Result) throws -> Result {
        let connection = try open()
        defer { connection.close() }
        return try connection.transaction { try body(connection) }
    }
}
