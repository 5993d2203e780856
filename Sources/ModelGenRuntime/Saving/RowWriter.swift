/// An object that could not be written because another row has its unique key.
struct Collision {
    let object: ManagedObject
    let key: [ResolvedProperty]
    /// The key of the other row.
    let holder: Int64
}

/// Writes a graph's changes to the store: only the changed columns, and only the changed members.
struct RowWriter {
    private let graph: ObjectGraph
    private let connection: Connection
    /// Runs of objects mostly need the same statement, and finding one by its text would cost more than running it.
    private var last: (entity: EntityLayout, slots: [Int]?, statement: Statement)?
    private var collisions: [Collision] = []

    init(graph: ObjectGraph, connection: Connection) {
        self.graph = graph
        self.connection = connection
    }

    /// SQLite checks uniqueness row by row, so rows that give up a key go first. What collides then, would in any order.
    mutating func write() throws -> [Collision] {
        for object in graph.touched where object.isDeleted && object.isStored {
            try connection.run(
                SQL("DELETE FROM main.\(object.layout.table.name) WHERE _id = ?", [.integer(object.key)]))
        }
        var blocked: [ManagedObject] = []
        for object in graph.touched where object.isStored && !object.isDeleted && graph.changesRow(of: object) {
            guard try !update(object) else { continue }
            // It may be half of a swap. NULL collides with nothing, and frees its old key for the other half.
            _ = try update(object, clearing: true)
            blocked.append(object)
        }
        for object in blocked where try !update(object) { try findHolders(for: object) }
        for object in graph.touched where object.isInserted {
            if try !insert(object) { try findHolders(for: object) }
        }
        for members in graph.editedMembers {
            if let table = members.link.tableName, !members.edits.isEmpty { try write(members, to: table) }
        }
        return collisions
    }

    /// Returns false for a collision.
    private mutating func insert(_ object: ManagedObject) throws -> Bool {
        let entity: EntityLayout = object.layout
        if last?.entity !== entity || last?.slots != nil {
            last = (entity, nil, try connection.prepare(entity.insertion(into: "main." + entity.table.name)))
        }
        guard let statement = last?.statement else { return false }
        entity.bindRow(key: object.key, version: object.version, values: object.values, to: statement)
        return try run(statement)
    }

    /// Returns false for a collision.
    private mutating func update(_ object: ManagedObject, clearing: Bool = false) throws -> Bool {
        let entity: EntityLayout = object.layout
        if last?.entity !== entity || last?.slots?.elementsEqual(object.originals.lazy.map(\.slot)) != true {
            let assignments: [String] = object.originals.compactMap {
                entity.columnBySlot[$0.slot].map { ", \($0.name) = ?" }
            }
            let text: String = "UPDATE main.\(entity.table.name) SET _version = ?\(assignments.joined()) WHERE _id = ?"
            last = (entity, object.originals.map(\.slot), try connection.prepare(text))
        }
        guard let statement = last?.statement else { return false }
        statement.bind(.integer(object.version &+ 1), at: 1)
        var index: Int32 = 2
        for original in object.originals where entity.hasColumn(original.slot) {
            statement.bind(clearing ? .null : object.values[original.slot], at: index)
            index += 1
        }
        statement.bind(.integer(object.key), at: index)
        return try run(statement)
    }

    private func run(_ statement: Statement) throws -> Bool {
        do {
            try connection.write(statement)
            return true
        } catch let error as StoreError where error.code == .duplicate {
            return false
        }
    }

    private mutating func findHolders(for object: ManagedObject) throws {
        let count: Int = collisions.count
        let table: TableLayout = object.layout.table
        for entity in object.layout.resolved.lineage {
            for key in entity.ownUniqueKeys {
                let columns: [Column] = key.compactMap(table.column)
                guard columns.count == key.count else { continue }
                let terms: [String] =
                    columns.map { "t0.\($0.name) = ?" } + [graph.model.layout[entity].membership(prefix: "t0.") ?? "1"]
                let text: String =
                    "SELECT t0._id FROM main.\(table.name) t0 WHERE \(terms.joined(separator: " AND ")) AND t0._id != ?"
                if let holder = try connection.integer(
                    text, columns.map { object.values[$0.slot] } + [.integer(object.key)])
                {
                    collisions.append(Collision(object: object, key: key, holder: holder))
                }
            }
        }
        guard collisions.count > count else {
            throw StoreError(
                .other, path: connection.location.path,
                detail: "a constraint that is not the model's refused \(object.layout.name) \(object.key)")
        }
    }

    private func write(_ members: Members, to table: String) throws {
        let owner: StoredValue = .integer(members.owner)
        let isOrdered: Bool = members.link.isOrdered
        var position: Int64 =
            isOrdered
            ? try connection.integer("SELECT max(position) FROM main.\(table) WHERE owner = ?", [owner]) ?? 0 : 0
        let add: Statement = try connection.prepare("INSERT OR IGNORE INTO main.\(table) VALUES (?1, ?2, ?3)")
        let append: Statement = try connection.prepare("REPLACE INTO main.\(table) VALUES (?1, ?2, ?3)")
        let move: Statement = try connection.prepare(
            "UPDATE main.\(table) SET position = ?3 WHERE owner = ?1 AND member = ?2")
        let remove: Statement = try connection.prepare("DELETE FROM main.\(table) WHERE owner = ?1 AND member = ?2")
        for (key, edit) in members.sortedEdits {
            let statement: Statement =
                switch edit {
                case .add: add
                case .append: append
                case .move: move
                case .remove: remove
                }
            statement.bind(owner, at: 1)
            statement.bind(.integer(key), at: 2)
            if edit != .remove {
                position &+= isOrdered ? 1 : 0
                statement.bind(.integer(position), at: 3)
            }
            try connection.write(statement)
        }
    }
}
