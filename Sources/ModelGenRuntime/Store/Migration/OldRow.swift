import ModelGenChanges

/// An object as the store held it before the migration, read by the names of its properties.
///
/// A name is the one that the store has, or else today's or an earlier one of a renamed property. A store of an early
/// release may lack a property that today's model has or that a step replaces, and that reads as nil. Any other name
/// throws.
public struct OldRow {
    private let reader: Reader
    private let entity: EntityLayout
    private let key: Int64
    private let values: SlotValues

    /// The ID that the object had, and still has if its entity has stayed.
    public var objectID: ManagedObjectID { ManagedObjectID(store: reader.store, key: key) }

    /// The name that its entity had.
    public var entityName: String { entity.name }

    /// An attribute's value, whatever its type. A composite gives its members, and a transformable its JSON.
    public func storedValue(_ name: String) throws -> StoredValue {
        guard let property = try property(name) else { return .null }
        guard property is ResolvedAttribute else {
            throw ModelError("\(property.qualifiedName) was a relationship; read it with related(_:) or members(_:)")
        }
        return values[property.slot]
    }

    /// An attribute's value; nil if it had none. It throws if the value is not of this type.
    public func value<Value: AttributeValue>(_ name: String, as type: Value.Type) throws -> Value? {
        let stored = try storedValue(name)
        if stored.isNull { return nil }
        if let value = Value(losslessly: stored) { return value }
        // An earlier release may have had a narrower number.
        for wider in [AttributeType.double, .decimal] {
            if let value = stored.converted(to: wider).flatMap(Value.init(losslessly:)) { return value }
        }
        throw ModelError("a stored value of \(entity.name).\(name) is no \(Value.self)")
    }

    /// A transformable's value; nil if it had none. It throws if the value does not decode as this type.
    @_disfavoredOverload
    public func value<Value: Decodable>(_ name: String, as type: Value.Type) throws -> Value? {
        let stored = try storedValue(name)
        guard let value = try TransformableCoding.decode(type, from: stored) else {
            if stored.isNull { return nil }
            throw ModelError("\(entity.name).\(name) was no transformable, so it is no \(Value.self)")
        }
        return value
    }

    /// The row that a to-one led to.
    public func related(_ name: String) throws -> OldRow? {
        guard try link(name).map({ $0.toOneSlot != nil }) ?? true else {
            throw ModelError("\(entity.name).\(name) was a to-many; read it with members(_:)")
        }
        return try members(name).first
    }

    /// The rows that a relationship led to, in their order if it had one.
    public func members(_ name: String) throws -> [OldRow] {
        try link(name).map { try reader.members(of: key, via: $0) } ?? []
    }

    private func link(_ name: String) throws -> Link? {
        guard let property = try property(name) else { return nil }
        guard let link = entity.linkBySlot[property.slot] else {
            throw ModelError("\(property.qualifiedName) was an attribute; read it with value(_:as:)")
        }
        return link
    }

    /// Nil for a property that the store did not have yet.
    private func property(_ name: String) throws -> ResolvedProperty? {
        if let property = entity.resolved.property(named: name) { return property }
        let mapping = reader.mapping
        let isToday = reader.layout.model === mapping.new
        if let today = isToday ? entity.resolved : mapping.target(of: entity.resolved),
            let property = today.property(named: name)
                ?? today.properties.first(where: { $0.renamedFrom.contains(name) })
        {
            return isToday ? property : mapping.source(of: property, in: today)
        }
        if reader.replaced.contains(where: { $0.hasSuffix("." + name) }) { return nil }
        return try entity.resolved.requireProperty(named: name)
    }

    /// Reads rows of one layout straight from a connection, and keeps none.
    final class Reader {
        let layout: StoreLayout
        let store: String
        let mapping: ModelMapping
        /// What any step of the policy replaces.
        let replaced: Set<String>
        private let connection: Connection

        init(layout: StoreLayout, connection: Connection, store: String, mapping: ModelMapping, replaced: Set<String>) {
            self.layout = layout
            self.connection = connection
            self.store = store
            self.mapping = mapping
            self.replaced = replaced
        }

        /// Nil for an entity that the store did not have yet.
        func entity(named name: String) throws -> ResolvedEntity? {
            if let entity = mapping.oldEntity(named: name) { return entity }
            if mapping.new.entity(named: name) != nil || replaced.contains(name) { return nil }
            return try layout.model.requireEntity(named: name)
        }

        func row(_ key: Int64, of queried: ResolvedEntity) throws -> OldRow? {
            var found: OldRow?
            try connection.run(SQL(layout[queried].rowQuery, [.integer(key)])) { row in
                let actual = queried.children.isEmpty ? nil : layout.model.entity(named: row[2].text)
                let entity = layout[actual ?? queried]
                found = OldRow(reader: self, entity: entity, key: key, values: entity.values(of: row))
            }
            return found
        }

        func count(of entity: ResolvedEntity) throws -> Int {
            Int(try connection.integer("SELECT count(*) " + rows(of: entity)) ?? 0)
        }

        func keys(of entity: ResolvedEntity, after key: Int64, limit: Int) throws -> [Int64] {
            try connection.keys(
                SQL("SELECT _id \(rows(of: entity)) AND _id > ? ORDER BY _id LIMIT \(limit)", [.integer(key)]))
        }

        fileprivate func members(of key: Int64, via link: Link) throws -> [OldRow] {
            guard let edges = link.edges else { return [] }
            let query =
                "SELECT \(edges.member) FROM main.\(edges.source.name) WHERE \(edges.owner) = ?"
                + " AND \(edges.member) NOT NULL ORDER BY \(edges.position), \(edges.member)"
            return try connection.keys(SQL(query, [.integer(key)]))
                .compactMap { try row($0, of: link.destination.resolved) }
        }

        private func rows(of entity: ResolvedEntity) -> String {
            "FROM main.\(layout[entity].table.name) WHERE \(layout[entity].membership(prefix: "") ?? "1")"
        }
    }
}
