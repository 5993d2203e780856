import ModelGenChanges

/// Decides what a migration leaves where it is, so that it costs what it changes.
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
    }

    let old: StoreLayout
    let new: StoreLayout
    let mapping: ModelMapping
    let policy: MigrationPolicy
    /// The old link that each new one continues unchanged, by `Link.id`. Only links with storage of their own are here.
    private(set) var keptLinks: [Int: Link] = [:]
    private(set) var alterations: [Alteration] = []
    /// The new tables that are made afresh, and filled with whatever rows continue in them.
    private(set) var rebuiltTables: [TableLayout] = []

    init(from old: StoreLayout, to new: StoreLayout, mapping: ModelMapping, policy: MigrationPolicy) {
        self.old = old
        self.new = new
        self.mapping = mapping
        self.policy = policy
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

    /// The policy's closure for an attribute, if the change calls for one. With `onlyFills`, stored values stay.
    func conversion(from before: ResolvedAttribute?, to attribute: ResolvedAttribute)
        -> (converter: Converter, onlyFills: Bool)?
    {
        let name = attribute.qualifiedName
        let candidates = policy.converters(
            of: name, from: before?.type, swiftType: before.flatMap(mapping.values.oldSwiftType))
        guard !candidates.isEmpty, !attribute.isDerived else { return nil }
        let unsafe = mapping.changes.filter { $0.isConvertible && $0.subject == name && $0.oldType == before?.type }
        let stored = before?.isTransient == false ? before : nil
        // A closure that an earlier change needed may still be there, and must not convert the values a second time.
        let converts =
            stored.map { mapping.values.isRetyped($0, attribute) } == true || !unsafe.allSatisfy(\.dependsOnData)
        guard converts || (!attribute.isOptional && stored?.isOptional != false) else { return nil }
        let converter = candidates.first { $0.gives(attribute.type) } ?? (unsafe.isEmpty ? nil : candidates.first)
        return converter.map { ($0, !converts) }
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
            guard befores.allSatisfy({ conversion(from: $0, to: attribute) == nil }) else { return nil }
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
