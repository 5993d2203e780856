import ModelGenSchema

/// The names and value types of every entity's properties.
///
/// They are chosen for the whole model before any entity is planned, since a helper's parameter can have the type of
/// another entity's attribute, and a comment can name another entity's relationship.
struct MemberTable {
    /// What one entity adds to those that it inherits from.
    private struct OwnMembers {
        /// The slot of its first own property.
        var firstSlot: Int = 0
        /// From that slot on. Nil for a relationship to an entity that is excluded.
        var members: [Member?] = []
        var fetchedPropertyNames: [Identifier] = []
        /// By slot, the name under which a snapshot holds the ID of each to-one.
        var idNames: [Int: Identifier] = [:]
    }

    private let context: PlanningContext
    /// By entity index.
    private var rows: [OwnMembers]

    init(context: PlanningContext) {
        self.context = context
        self.rows = Array(repeating: OwnMembers(), count: context.model.entities.count)
        let scope = MemberScope(reserved: context.backend.reservedMembers, diagnostics: context.diagnostics)
        for root in context.model.entities where root.parent == nil { addFamily(of: root, inheriting: scope) }
    }

    /// Nil where the property's entity or its destination is excluded.
    subscript(property: ResolvedProperty) -> Member? {
        let row = rows[property.owner.index]
        return row.members.isEmpty ? nil : row.members[property.slot - row.firstSlot]
    }

    /// The attributes and relationships that the entity itself declares.
    func own(_ entity: ResolvedEntity) -> [Member] { rows[entity.index].members.compactMap { $0 } }

    /// Those that it inherits, and then its own.
    func all(_ entity: ResolvedEntity) -> [Member] { entity.lineage.flatMap(own) }

    /// In the order of the entity's fetched properties.
    func fetchedPropertyNames(of entity: ResolvedEntity) -> [Identifier] { rows[entity.index].fetchedPropertyNames }

    /// Nil for a relationship that snapshots do not hold.
    func idName(of toOne: ResolvedRelationship) -> Identifier? { rows[toOne.owner.index].idNames[toOne.slot] }

    private mutating func addFamily(of entity: ResolvedEntity, inheriting inherited: MemberScope) {
        guard context.types[entity] != nil else { return }
        var scope = inherited
        scope.reserveCapacity(adding: entity.properties.count)
        var row = OwnMembers(firstSlot: entity.parent?.properties.count ?? 0)
        let typer = AttributeTyper(context: context)
        for attribute in entity.ownAttributes {
            row.members.append(name(.attribute(attribute, typer.type(of: attribute)), for: attribute, in: &scope))
        }
        for link in entity.ownRelationships {
            let destination = context.types[link.destination]?.type
            row.members.append(destination.map { name(.relationship(link, destination: $0), for: link, in: &scope) })
        }
        row.fetchedPropertyNames = entity.description.fetchedProperties.map {
            scope.nameProperty($0.name, traits: $0.traits, of: entity.name)
        }
        if context.options.snapshots {
            for case let member? in row.members {
                guard case .relationship(let link, _) = member.content, !link.isToMany, !link.isTransient else {
                    continue
                }
                row.idNames[link.slot] = nameID(of: member, in: scope)
            }
        }
        rows[entity.index] = row
        for child in entity.children { addFamily(of: child, inheriting: scope) }
    }

    private func name(_ content: Member.Content, for property: ResolvedProperty, in scope: inout MemberScope) -> Member
    {
        let owner = property.owner.name
        let member = Member(
            name: scope.nameProperty(property.name, traits: property.traits, of: owner), content: content)
        var implied = context.backend.impliedNames(of: member, types: context.types.library)
        if case .relationship(let link, _) = content, link.isToMany, !member.isReadOnly {
            implied.insert("addTo\(SwiftNames.capitalized(member.name.bare))(_:)", at: 0)
        }
        for name in implied { scope.take(name, for: property.name, of: owner, at: property.traits.origin) }
        return member
    }

    /// The ID gives way to an attribute of the same name, in a sub-entity too, so that turning snapshots on renames no
    /// property.
    private func nameID(of toOne: Member, in scope: MemberScope) -> Identifier {
        func isTaken(_ name: String) -> Bool {
            name == "objectID" || scope.contains(name)
                || toOne.property.owner.family.contains { entity in
                    entity.ownAttributes.contains { ($0.traits.swiftName ?? $0.name) == name }
                }
        }
        let wanted = toOne.name.bare + "ID"
        var name = wanted
        while isTaken(name) { name += "_" }
        if name != wanted {
            context.diagnostics.warning(
                "\(toOne.property.qualifiedName): '\(wanted)' is taken, so snapshots hold its ID as '\(name)'; "
                    + "set swiftName to choose another", at: toOne.property.traits.origin)
        }
        return Identifier(name)
    }
}
