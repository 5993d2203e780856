/// What importing and exporting need to know about an entity, worked out once.
///
/// It holds the entity's properties by slot, their JSON keys, its identity and its class's hooks, so that no work for
/// one object searches the model. A plan never changes, and threads share it. Its schema owns it, and outlives every
/// use, since each has a context or an object in hand.
final class CodingPlan: Sendable {
    enum Property: Sendable {
        case attribute(ResolvedAttribute)
        case relationship(ResolvedRelationship)
    }

    let entity: ResolvedEntity
    unowned let schema: _Schema
    /// The entity's properties, indexed by slot.
    let properties: [Property]
    let keyTable: KeyTable
    let identity: [ResolvedProperty]
    /// The highest ancestor with the same identity: no two of its objects share one.
    let identityOwner: ResolvedEntity
    let keys: [KeyNode]
    /// Those of `keys` that hold one imported attribute and nothing else, which a large import spends its time on.
    let plainKeys: [(node: KeyNode, slot: Int, type: AttributeType)]
    let otherKeys: [KeyNode]
    /// The keys that encoding writes, which are `keys` less those of the properties that are only imported.
    let exportedKeys: [KeyNode]
    /// The relationships to children that cannot be found again once they are unlinked; see `Orphans`.
    let owningRelationships: [ResolvedRelationship]
    /// The relationships by which an object takes the place of such a child, in its owner's to-one.
    let displacingRelationships: [ResolvedRelationship]
    /// Nil where the class does not conform, so that JSON can only name its objects by their identity.
    let hooks: (any ManagedCodable.Type)?

    static func plan(for entity: ResolvedEntity, in schema: _Schema) -> CodingPlan {
        // Nothing else fills this cache.
        unsafeDowncast(schema.codingPlans.value(for: entity) { CodingPlan(entity, schema) }, to: CodingPlan.self)
    }

    static func plan(of object: any GraphObject) throws -> CodingPlan {
        let (entity, schema) = try object.graphEntity()
        return plan(for: entity, in: schema)
    }

    private init(_ entity: ResolvedEntity, _ schema: _Schema) {
        let identity = entity.identity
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
        exportedKeys = KeyNode.tree(
            of: entity.properties.map { ($0.name, $0.isTransient ? .omitted : $0.traits.exportedKey) })
        owningRelationships = entity.relationships.filter(\.ownsMembers)
        displacingRelationships = entity.relationships.filter {
            $0.inverse?.ownsMembers == true && $0.inverse?.isToMany == false
        }
        var plain: [(KeyNode, Int, AttributeType)] = []
        var others: [KeyNode] = []
        for node in keys {
            if node.allSlots.count == 1, let slot = node.slots.first, case .attribute(let attribute) = properties[slot],
                !attribute.isDerived
            {
                plain.append((node, slot, attribute.type))
            } else {
                others.append(node)
            }
        }
        plainKeys = plain
        otherKeys = others
        hooks = entity.lineage.reversed().lazy.compactMap { schema.classes[$0.name] }.first as? any ManagedCodable.Type
    }

    /// The plan of another entity of the same model.
    func plan(for other: ResolvedEntity) -> CodingPlan { other === entity ? self : Self.plan(for: other, in: schema) }

    /// The property that the model, or the generated code, calls `name`.
    func property(named name: String) -> Property? {
        (entity.property(named: name) ?? entity.properties.first { $0.traits.swiftName == name })
            .map { properties[$0.slot] }
    }

    /// The property for a struct's coding key, which may be that of the JSON that the struct is also decoded from.
    func property(forStructKey name: String) -> Property? {
        property(named: name) ?? keys.first { $0.key.stringValue == name }?.slots.first.map { properties[$0] }
    }

    /// The slots of the named properties, or an error that suggests another name.
    func slots(named names: [String]) throws -> [Int] {
        try names.map { name in
            try (entity.properties.first { $0.traits.swiftName == name } ?? entity.requireProperty(named: name)).slot
        }
    }

    /// The remedy where JSON would reach further than the identity of a class that does not conform.
    var missingConformance: String { "the class of \(entity.name) must adopt ManagedCodable" }

    func isIdentity(_ property: ResolvedProperty) -> Bool { identity.contains { $0 === property } }
}

extension PropertyTraits {
    /// Where encoding writes the property.
    var exportedKey: JSONKey { isImportOnly ? .omitted : jsonKey }
}
