/// Gives each identity of one import one object: the existing one, looked up in a batch, or else a new one.
///
/// An import first names every draft's identity with `identify`, then calls `lookUp`, which costs a few statements for
/// each entity, and only then asks for objects. JSON and structs both go through it, so they match objects alike. It
/// lives for one import, which it makes all or nothing.
final class IdentityMap {
    let graph: any GraphContext
    /// Set once a user's hook has run. It may have inserted objects that a look-up came too early to see.
    var hooksHaveRun: Bool = false
    var orphans: Orphans = Orphans()
    private let takeInsertions: () -> [any GraphObject]
    private var tables: [TargetTable] = []
    private var waiting: [Target] = []
    /// By relationship, the targets in which a to-many is going to be set.
    private var owners: [ObjectIdentifier: (relationship: ResolvedRelationship, targets: [Target])] = [:]

    private init(graph: any GraphContext, takeInsertions: @escaping () -> [any GraphObject]) {
        self.graph = graph
        self.takeInsertions = takeInsertions
    }

    /// Runs one import, which leaves the context as it was if it throws.
    static func importing<Result>(into graph: any GraphContext, _ body: (IdentityMap) throws -> Result) throws -> Result
    {
        try graph.undoingOnFailure { takeInsertions in
            let identities = IdentityMap(graph: graph, takeInsertions: takeInsertions)
            let result = try body(identities)
            try identities.orphans.delete(in: graph)
            return result
        }
    }

    /// Sets a draft's target from the fields of its identity. A to-one that leads back to `parent` is implied.
    @discardableResult
    func identify(_ draft: Draft, in parent: Draft.Parent?) -> Target {
        let plan = draft.plan
        var parts: [Target.Part] = []
        parts.reserveCapacity(plan.identity.count)
        for property in plan.identity {
            switch draft.fields[property.slot] {
            case .value(let value) where !value.isNull:
                parts.append(.value(value.merged(into: .null)))
            case .members(let members, _):
                if let other = members.first?.target { parts.append(.object(other)) }
            case .absent:
                if let parent, parent.relationship.inverse === property { parts.append(.object(parent.target)) }
            default:
                break
            }
        }
        let target: Target
        if parts.isEmpty || parts.count < plan.identity.count {
            target = Target(plan: plan)
        } else if let key = key(from: parts, object: { _ in nil }) {
            target = self.target(for: key, plan: plan)
        } else {
            target = Target(plan: plan, identity: .waiting(parts))
            waiting.append(target)
        }
        draft.target = target
        return target
    }

    /// Sets a draft's relationship. The present members of a to-many are loaded along with the look-ups.
    func set(_ relationship: ResolvedRelationship, of draft: Draft, to members: [Draft], adding: Bool = false) {
        draft.fields[relationship.slot] = .members(members, adding: adding)
        guard relationship.isToMany, let target = draft.target else { return }
        owners[ObjectIdentifier(relationship), default: (relationship, [])].targets.append(target)
    }

    /// Finds the objects of all identities given so far: one batch for each entity and each level of to-ones in them.
    func lookUp() throws {
        var hasProgressed = true
        while hasProgressed {
            for table in tables where !table.unsought.isEmpty {
                let found = try graph.findObjects(
                    of: table.plan.identityOwner, where: table.plan.identity, isIn: table.unsought)
                table.unsought = []
                for object in found { try adopt(object, in: table) }
            }
            let count = waiting.count
            waiting.removeAll { target in
                guard case .waiting(let parts) = target.identity else { return true }
                guard let key = key(from: parts, object: \.existing) else { return false }
                target.identity = .same(self.target(for: key, plan: target.plan))
                return true
            }
            hasProgressed = waiting.count < count
        }
        // The rest depend on objects that are new, so they are new too.
        waiting = []
        for (relationship, targets) in owners.values {
            let objects = targets.compactMap(\.existing)
            if objects.count > 1 { try graph.prefetch(relationship, of: objects) }
        }
        owners = [:]
    }

    /// The draft's object, inserted with its identity if there is none. `lookUp` must have run.
    func object(for draft: Draft) throws -> (object: any GraphObject, entity: ResolvedEntity) {
        let object = try self.object(for: draft.target ?? identify(draft, in: nil), draft: draft)
        let entity = try object.graphEntity().entity
        guard entity.isKind(of: draft.plan.entity) else {
            throw draft.error("the object with this identity is a \(entity.name), not a \(draft.plan.entity.name)")
        }
        return (object, entity)
    }

    private func object(for target: Target, draft: Draft) throws -> any GraphObject {
        if target.existing == nil, hooksHaveRun { try adoptInsertions() }
        if let object = target.existing { return object }
        var key: ArraySlice<Constant> = []
        switch target.identity {
        case .none:
            break
        case .known(let position):
            key = table(of: target.plan).identity(at: position)
        case .same(let other):
            return try self.object(for: other, draft: draft)
        case .waiting(let parts):
            let key = try self.key(from: parts) { try self.object(for: $0, draft: draft) } ?? []
            target.identity = .same(self.target(for: key, plan: target.plan, isSought: false))
            return try self.object(for: target, draft: draft)
        }
        let entity = target.plan.entity
        guard target.plan.hooks != nil || draft.decoder == nil else {
            throw draft.error("no \(entity.name) has this identity, and to make one, " + target.plan.missingConformance)
        }
        guard !entity.description.isAbstract else {
            throw draft.error("no such \(entity.name) exists, and it is abstract: name the sub-entity to make")
        }
        let object = try graph.insertObject(of: entity)
        target.object = object
        for (property, constant) in zip(target.plan.identity, key) {
            switch (target.plan.properties[property.slot], constant) {
            case (.attribute(let attribute), .value(let value)):
                try object.setGraphValue(value, of: attribute)
            case (.relationship(let relationship), .object(let id)):
                object.setGraphMembers(
                    try graph.findObject(with: id).map { [$0] } ?? [], of: relationship, adding: false)
            default:
                continue
            }
        }
        return object
    }

    /// Nil where one of the objects is not known.
    private func key(from parts: [Target.Part], object: (Target) throws -> (any GraphObject)?) rethrows -> [Constant]? {
        var key: [Constant] = []
        key.reserveCapacity(parts.count)
        for part in parts {
            switch part {
            case .value(let value):
                key.append(.value(value))
            case .object(let target):
                guard let id = try object(target)?._objectID else { return nil }
                key.append(.object(id))
            }
        }
        return key
    }

    private func table(of plan: CodingPlan) -> TargetTable {
        if let table = tables.first(where: { $0.plan.identityOwner === plan.identityOwner }) { return table }
        let table = TargetTable(plan: plan)
        tables.append(table)
        return table
    }

    private func target(for key: [Constant], plan: CodingPlan, isSought: Bool = true) -> Target {
        let table = table(of: plan)
        let (target, isNew) = table.target(for: key, plan: plan)
        if isNew {
            if isSought { table.unsought += key }
        } else if plan.entity.isKind(of: target.plan.entity) {
            target.plan = plan
        }
        return target
    }

    private func adoptInsertions() throws {
        for object in takeInsertions() {
            let plan = try CodingPlan.plan(of: object)
            if !plan.identity.isEmpty { try adopt(object, in: table(of: plan)) }
        }
    }

    private func adopt(_ object: any GraphObject, in table: TargetTable) throws {
        let key: [Constant] = try table.plan.identity.map { property in
            switch table.plan.properties[property.slot] {
            case .attribute(let attribute): .value(try object.graphValue(of: attribute))
            case .relationship(let link): object.graphID(of: link).map(Constant.object) ?? .value(.null)
            }
        }
        let target = table.target(for: key, plan: table.plan).target
        if target.object == nil { target.object = object }
    }
}
