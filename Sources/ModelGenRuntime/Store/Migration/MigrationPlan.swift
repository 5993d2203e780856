import ModelGenChanges

/// Decides what one hop of a migration leaves where it is, so that it costs what it changes.
///
/// A table is altered in place unless its rows come from several tables, some of them go, or values must be converted.
/// A link stays in its column or table unless its pairs may change or it is stored another way. Nothing here reads or
/// writes the store.
struct MigrationPlan {
    /// An entity's table that stays, with the columns that stay in it.
    struct Alteration {
        let old: TableLayout
        let new: TableLayout
        var kept: [(old: Column, new: Column)] = []
        var added: [Column] = []
        /// The attributes whose missing values become their default.
        var filled: [ResolvedAttribute] = []

        var changesColumns: Bool {
            old.columnNames != new.columnNames || !added.isEmpty || kept.contains { $0.old.name != $0.new.name }
        }
    }

    let old: StoreLayout
    let new: StoreLayout
    let mapping: ModelMapping
    /// The old link that each new one continues unchanged, by `Link.id`. Only links with storage of their own are here.
    private(set) var keptLinks: [Int: Link] = [:]
    private(set) var alterations: [Alteration] = []
    /// The new tables that are made afresh, and filled with whatever rows continue in them.
    private(set) var rebuiltTables: [TableLayout] = []

    init(from old: StoreLayout, to new: StoreLayout, mapping: ModelMapping) {
        self.old = old
        self.new = new
        self.mapping = mapping
        for link in new.links { keptLinks[link.id] = unchangedSource(of: link) }
        for table in new.tables {
            if let alteration = alteration(of: table) {
                alterations.append(alteration)
            } else {
                rebuiltTables.append(table)
            }
        }
    }

    /// The new links whose column or table must be filled from the old pairs.
    var rewrittenLinks: [Link] { new.links.filter { !$0.isMirror && !$0.isTransient && keptLinks[$0.id] == nil } }

    /// The entities of a family that can have stored objects, each with the old entity that has them now.
    func continuations(in entity: ResolvedEntity) -> [(old: ResolvedEntity, new: ResolvedEntity)] {
        entity.concreteFamily.compactMap { new in
            mapping.source(of: new).flatMap { $0.description.isAbstract ? nil : ($0, new) }
        }
    }

    /// For each old entity whose objects will have this link, the link that has their pairs now.
    func sources(of link: Link) -> [(entity: EntityLayout, link: Link)] {
        guard let relationship = link.relationship else { return [] }
        let own: [(entity: EntityLayout, link: Link)] = continuations(in: relationship.owner).compactMap { pair in
            storedSource(of: relationship, in: pair.new).flatMap(oldLink).map { (old[pair.old], $0) }
        }
        // A new link takes the place of its inverse's former inverse, which alone knows the order.
        guard own.isEmpty, let former = link.inverse.relationship.flatMap(soleSource).flatMap(oldLink)?.inverse,
            former.isOrdered
        else { return own }
        return former.owner.resolved.concreteFamily.map { (old[$0], former) }
    }

    /// Whether the two models are stored alike and have the same rules.
    var isEmpty: Bool {
        mapping.changes.isEmpty && Set(old.indexes) == Set(new.indexes)
            && old.definitions.map(\.sql) == new.definitions.map(\.sql)
    }

    /// The names of the old tables that still read as they did afterwards, though they may have gained columns.
    var intactTables: Set<String> {
        let intact = alterations.filter { alteration in
            let keptNames = alteration.kept.filter { $0.old.name == $0.new.name }.map(\.new.name)
            let filledNames = alteration.filled.compactMap { alteration.new.column(of: $0)?.name }
            return alteration.old.name == alteration.new.name && keptNames.count == alteration.old.columns.count
                && !filledNames.contains(where: keptNames.contains)
                && continuations(in: alteration.new.root).allSatisfy { $0.old.name == $0.new.name }
        }
        let links = new.links.filter { keptLinks[$0.id]?.tableName == $0.tableName }
        return Set(intact.map(\.old.name) + links.compactMap(\.tableName))
    }

    /// Whether a derived attribute may now have other values.
    func affects(_ derived: DerivedColumn) -> Bool {
        let attribute = derived.derivation.attribute
        guard let source = soleSource(of: attribute) as? ResolvedAttribute,
            source.description.derivation == attribute.description.derivation, source.type == attribute.type,
            !derived.tables.contains(where: { table in rebuiltTables.contains { $0 === table } })
        else { return true }
        return derived.derivation.inputs.contains { input in
            // A derived input may be computed again itself.
            guard let before = soleSource(of: input), before.name == input.name, before.isOptional == input.isOptional,
                (input as? ResolvedAttribute)?.isDerived != true
            else { return true }
            guard let link = new[input.owner].linkBySlot[input.slot] else { return false }
            return keptLinks[(link.isMirror ? link.inverse : link).id] == nil
        }
    }

    private func storedSource(of property: ResolvedProperty, in entity: ResolvedEntity) -> ResolvedProperty? {
        mapping.source(of: property, in: entity).flatMap { $0.isTransient ? nil : $0 }
    }

    private func oldLink(_ property: ResolvedProperty) -> Link? { old[property.owner].linkBySlot[property.slot] }

    /// The old property, if exactly the objects that had it have this one.
    private func soleSource(of property: ResolvedProperty) -> ResolvedProperty? {
        let sources = continuations(in: property.owner).map { storedSource(of: property, in: $0.new) }
        guard let source = sources.first ?? nil, sources.allSatisfy({ $0 === source }) else { return nil }
        return source.owner.concreteFamily.count == sources.count ? source : nil
    }

    private func unchangedSource(of link: Link) -> Link? {
        guard !link.isMirror, !link.isTransient, let source = link.relationship.flatMap(soleSource).flatMap(oldLink),
            !source.isMirror, (source.toOneSlot == nil) == (link.toOneSlot == nil), source.isOrdered == link.isOrdered
        else { return nil }
        let survivors = continuations(in: link.destination.resolved).map(\.old)
        let keepsMembers = source.destination.resolved.concreteFamily.allSatisfy { entity in
            survivors.contains { $0 === entity }
        }
        let gainsPairs = sources(of: link.inverse).contains { $0.link !== source.inverse }
        let losesSharedMembers = link.inverse.toOneSlot != nil && source.inverse.toOneSlot == nil
        let losesDanglingKeys = source.inverse.deleteRule == .noAction && link.inverse.deleteRule != .noAction
        return keepsMembers && !gainsPairs && !losesSharedMembers && !losesDanglingKeys ? source : nil
    }

    /// Nil for a table that must be rebuilt.
    private func alteration(of table: TableLayout) -> Alteration? {
        let origins = continuations(in: table.root).map { old[$0.old].table }
        guard let origin = origins.first, origins.allSatisfy({ $0 === origin }),
            origin.root.concreteFamily.count == origins.count, table.hasEntityColumn || !origin.hasEntityColumn
        else { return nil }
        var alteration = Alteration(old: origin, new: table)
        for property in table.root.columnProperties {
            guard let column = table.column(of: property) else { continue }
            guard let attribute = property as? ResolvedAttribute else {
                let source = new[property.owner].linkBySlot[property.slot].flatMap { keptLinks[$0.id]?.relationship }
                if let before = source.flatMap(origin.column) {
                    alteration.kept.append((before, column))
                } else {
                    alteration.added.append(column)
                }
                continue
            }
            let pairs = continuations(in: attribute.owner)
            let befores = pairs.map { mapping.source(of: attribute, in: $0.new) as? ResolvedAttribute }
            let hasDefault = attribute.description.defaultValue != nil
            if befores.allSatisfy({ $0?.isTransient != false }) {
                alteration.added.append(column)
                if hasDefault { alteration.filled.append(attribute) }
                continue
            }
            // A root's column may have an SQL default, which must not reach the rows of entities that lack it.
            guard let source = soleSource(of: attribute) as? ResolvedAttribute, let before = origin.column(of: source),
                !mapping.values.changesValues(source, attribute),
                source.owner.parent != nil || attribute.owner.parent == nil
            else { return nil }
            alteration.kept.append((before, column))
            if hasDefault, source.isOptional, !attribute.isOptional { alteration.filled.append(attribute) }
        }
        return alteration
    }
}

extension ResolvedEntity {
    /// The entities of its family that can have objects.
    fileprivate var concreteFamily: [ResolvedEntity] { family.filter { !$0.description.isAbstract } }
}
