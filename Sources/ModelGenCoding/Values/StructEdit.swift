/// One struct's part in a save: keeps it from writing what it has not edited, or over what someone else has.
///
/// It compares three things for each property: what the struct says, what its `Reading` says the object held, and what
/// the object holds now. A struct with no reading was made or decoded, and all that it says is written.
final class StructEdit {
    let draft: Draft
    let type: any EntityValue.Type
    /// The structs in its relationships.
    var children: [StructEdit] = []
    /// The members of the relationships that are left as they are, which may have edits of their own.
    private(set) var keptMembers: [Draft] = []
    /// The box in the struct's own ID.
    private let box: ReadingBox?
    private var reading: Reading = Reading()
    /// The draft's fields, before any was taken out.
    private var given: [Draft.Field] = []
    /// By slot, what the object held in the properties that are written.
    private var replaced: [Int: Reading.Content] = [:]

    init(_ draft: Draft, type: any EntityValue.Type, id: ManagedObjectID?) {
        self.draft = draft
        self.type = type
        self.box = id?.box(for: type)
    }

    /// Takes out of the drafts what must not be written. It runs before any is, since a write changes inverses too.
    func settle(in graph: any GraphContext, within parent: Reading = Reading()) throws {
        given = draft.fields
        if let object = draft.target?.existing {
            if let inherited = parent.nested[key(for: object)], !draft.hasObjectID || inherited.box === box {
                reading = inherited.reading
            } else if let box {
                reading = box.reading
            }
            for slot in given.indices { try settle(slot, of: object, in: graph) }
        }
        for child in children { try child.settle(in: graph, within: reading) }
    }

    /// What the struct has seen of its object, now that it is written.
    func renewedReading(receipt: SaveReceipt?) throws -> Reading {
        guard let object = draft.target?.existing else { return Reading() }
        var renewed = Reading(entries: reading.entries)
        for slot in given.indices {
            guard let shown = content(of: given[slot]) else { continue }
            let held = try content(at: slot, of: object)
            var entry = renewed.entries[slot] ?? Reading.Entry(held: held)
            entry.shown = shown
            if let old = replaced[slot] {
                entry.held = held
                // A rollback goes back beyond every write since the context's last save.
                let isFirstWrite = receipt == nil || entry.replaced?.receipt !== receipt
                if isFirstWrite, !isSame(old, held, at: slot) { entry.replaced = (old, receipt) }
            }
            renewed.entries[slot] = entry
        }
        for child in children {
            guard let member = child.draft.target?.existing else { continue }
            renewed.nested[child.key(for: member)] = (child.box, try child.renewedReading(receipt: receipt))
        }
        return renewed
    }

    /// Renews the outermost boxes, for a struct that cannot be given a new one.
    func renewBoxes(receipt: SaveReceipt?) throws {
        if let box {
            box.reading = try renewedReading(receipt: receipt)
            return
        }
        for child in children { try child.renewBoxes(receipt: receipt) }
    }

    private func settle(_ slot: Int, of object: any GraphObject, in graph: any GraphContext) throws {
        guard let mine = content(of: given[slot]) else { return }
        let held = try content(at: slot, of: object)
        if try writes(mine, over: held, at: slot, of: object, in: graph) {
            replaced[slot] = held
            return
        }
        draft.fields[slot] = .absent
        if case .members(let members, _) = given[slot] { keptMembers += members.filter { $0.target?.existing != nil } }
    }

    private func writes(
        _ mine: Reading.Content, over held: Reading.Content, at slot: Int, of object: any GraphObject,
        in graph: any GraphContext
    ) throws -> Bool {
        guard let entry = reading.entries[slot] else { return true }
        let isEdited = differs(mine, from: entry.shown ?? entry.held, at: slot)
        if isSame(held, entry.held, at: slot) {
            guard isEdited, try replacesEditedMember(at: slot, of: object) else { return isEdited }
            return try graph.settleConflict(over: object)
        }
        if let (old, receipt) = entry.replaced, receipt?.isSaved != true, isSame(held, old, at: slot) {
            // The struct's last save never reached the store. With no receipt, someone may also have undone it.
            return try receipt != nil || graph.settleConflict(over: object)
        }
        guard isEdited else { return false }
        switch mine {
        case .members:
            // Saving the other side of the relationship has made the same edit.
            if isSame(mine, held, at: slot) { return true }
        case .value:
            // The struct may only have rounded the value, or put a fallback in its place.
            if entry.shown == nil, let shown = fetchedValue(at: slot, of: object),
                !differs(mine, from: .value(shown), at: slot)
            {
                return false
            }
        }
        return try graph.settleConflict(over: object)
    }

    /// Members with neither ID nor identity are inserted anew. Whether one that they replace has changed since.
    private func replacesEditedMember(at slot: Int, of object: any GraphObject) throws -> Bool {
        guard case .members(let drafts, _) = given[slot],
            case .relationship(let relationship) = draft.plan.properties[slot],
            let copy = children.first(where: { child in child.isAnonymous && drafts.contains { $0 === child.draft } })
        else { return false }
        return try object.graphMembers(of: relationship).contains { member in
            try reading.nested[copy.key(for: member)]?.reading.entries.contains { slot, entry in
                try !copy.isSame(copy.content(at: slot, of: member), entry.held, at: slot)
            } == true
        }
    }

    private var isAnonymous: Bool { !draft.hasObjectID && draft.plan.identity.isEmpty }

    /// What the struct's `init(from:)` made of an attribute when it was fetched; nil where that cannot be repeated.
    private func fetchedValue(at slot: Int, of object: any GraphObject) -> StoredValue? {
        guard case .attribute(let attribute) = draft.plan.properties[slot], let type = type as? any Decodable.Type,
            let fetched = try? ValueDecoder.History(showing: reading, for: object).read(type, from: object).value
        else { return nil }
        for case (let name?, let value) in Mirror(reflecting: fetched).children {
            guard case .attribute(let named) = draft.plan.property(named: name), named === attribute else { continue }
            return try? ValueWriter.stored(value, as: AttributeCoder(attribute, in: draft.plan.schema))
        }
        return nil
    }

    private func key(for object: any GraphObject) -> Reading.Key {
        Reading.Key(object: object._objectID, type: ObjectIdentifier(type))
    }

    private func content(of field: Draft.Field) -> Reading.Content? {
        switch field {
        case .value(let value): .value(value)
        case .members(let members, _): .members(members.map { $0.target?.existing?._objectID })
        case .absent, .failure: nil
        }
    }

    private func content(at slot: Int, of object: any GraphObject) throws -> Reading.Content {
        // The object may be of a sub-entity, whose properties a struct can read but not write.
        switch try CodingPlan.plan(of: object).properties[slot] {
        case .attribute(let attribute): .value(try object.graphValue(of: attribute))
        case .relationship(let link): .members(try object.graphMembers(of: link).map { $0._objectID })
        }
    }

    /// A struct's composite may leave members out, which is no difference.
    private func differs(_ mine: Reading.Content, from other: Reading.Content, at slot: Int) -> Bool {
        switch (mine, other) {
        case (.value(let value), .value(let old)): value.difference(from: old) != nil
        case (.members(let members), _): members.contains(nil) || !isSame(mine, other, at: slot)
        default: true
        }
    }

    private func isSame(_ one: Reading.Content, _ other: Reading.Content, at slot: Int) -> Bool {
        switch (one, other) {
        case (.value(let value), .value(let otherValue)):
            return value.isSame(as: otherValue)
        case (.members(let members), .members(let others)):
            if members == others { return true }
            guard draft.plan.properties.indices.contains(slot),
                case .relationship(let link) = draft.plan.properties[slot], !link.isOrdered
            else { return false }
            return Set(members) == Set(others)
        default:
            return false
        }
    }
}
