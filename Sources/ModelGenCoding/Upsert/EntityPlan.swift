import Foundation

/// What importing and exporting need to know about an entity, worked out once.
final class EntityPlan: Sendable {
    enum Property: Sendable {
        case attribute(ResolvedAttribute)
        case relationship(ResolvedRelationship)
    }

    private static let lock: NSLock = NSLock()
    /// Guarded by `lock`. A plan keeps its schema, so an entity's address is never reused for another.
    private nonisolated(unsafe) static var plans: [ObjectIdentifier: EntityPlan] = [:]

    let entity: ResolvedEntity
    let schema: _Schema
    /// By slot.
    let properties: [Property]
    let keyTable: KeyTable
    let identity: [ResolvedProperty]
    /// The highest ancestor with the same identity: no two of its objects share one.
    let identityOwner: ResolvedEntity
    let keys: [KeyNode]
    /// Those of `keys` that hold one imported attribute and nothing else, which a large import spends its time on.
    let plainKeys: [(node: KeyNode, slot: Int, type: AttributeType)]
    let otherKeys: [KeyNode]
    /// Nil where the class does not conform, which leaves it with the default behaviour.
    let hooks: (any ManagedCodable.Type)?

    static func plan(for entity: ResolvedEntity, in schema: _Schema) -> EntityPlan {
        lock.withLock {
            if let plan = plans[ObjectIdentifier(entity)] { return plan }
            let plan: EntityPlan = EntityPlan(entity, schema)
            plans[ObjectIdentifier(entity)] = plan
            return plan
        }
    }

    static func plan(of object: any GraphObject) throws -> EntityPlan {
        let (entity, schema): (ResolvedEntity, _Schema) = try object.graphEntity()
        return plan(for: entity, in: schema)
    }

    private init(_ entity: ResolvedEntity, _ schema: _Schema) {
        let identity: [ResolvedProperty] = entity.identity
        self.entity = entity
        self.schema = schema
        self.identity = identity
        keyTable = KeyTable(entity, schema: schema)
        identityOwner = entity.lineage.first { $0.identity.elementsEqual(identity, by: ===) } ?? entity
        properties = entity.properties.compactMap {
            ($0 as? ResolvedAttribute).map(Property.attribute)
                ?? ($0 as? ResolvedRelationship).map(Property.relationship)
        }
        keys = KeyNode.tree(of: entity.properties.map { ($0.name, $0.isTransient ? .omitted : $0.traits.jsonKey) })
        var (plain, others): ([(KeyNode, Int, AttributeType)], [KeyNode]) = ([], [])
        for node in keys {
            if node.allSlots.count == 1, let slot = node.slots.first, case .attribute(let attribute) = properties[slot],
                !attribute.isDerived
            {
                plain.append((node, slot, attribute.type))
            } else {
                others.append(node)
            }
        }
        (plainKeys, otherKeys) = (plain, others)
        hooks = entity.lineage.reversed().lazy.compactMap { schema.classes[$0.name] }.first as? any ManagedCodable.Type
    }

    /// The plan of another entity of the same model.
    func plan(for other: ResolvedEntity) -> EntityPlan { other === entity ? self : Self.plan(for: other, in: schema) }

    /// The property that the model, or the generated code, calls `name`.
    func property(named name: String) -> Property? {
        (entity.property(named: name) ?? entity.properties.first { $0.traits.swiftName == name })
            .map { properties[$0.slot] }
    }

    /// The slots of the named properties, or an error that suggests another name.
    func slots(named names: [String]) throws -> [Int] {
        try names.map { name in
            try (entity.properties.first { $0.traits.swiftName == name } ?? entity.requireProperty(named: name)).slot
        }
    }

    func isIdentity(_ property: ResolvedProperty) -> Bool { identity.contains { $0 === property } }
}
