/// Keeps a struct's save from overwriting what a fetch of that struct does not show.
///
/// A struct is written by reflection but read by its `init(from:)`, which may leave a property out, round it, or put a
/// fallback in its place. So before an object is updated it is read as that struct, and only what differs from that
/// reading is written. One instance serves one save.
struct UnreadValues {
    private let history: ValueDecoder.History = ValueDecoder.History()

    /// Takes out of the draft what is not an edit. It throws for an edit that would erase a value which was never read.
    func keep(in object: any GraphObject, savingAs type: any Decodable.Type, from draft: Draft) throws {
        // If the object cannot be read as this type, the struct came from elsewhere, and all of it is meant.
        guard let (fetched, seen) = try? history.read(type, from: object) else { return }
        let readSlots = seen.entries.keys
        for case (let name?, let reading) in Mirror(reflecting: fetched).children {
            let erases: Bool
            switch draft.plan.property(named: name) {
            case .attribute(let attribute):
                let replaces = try keep(attribute, of: object, readAs: reading, in: draft)
                erases = replaces && !readSlots.contains(attribute.slot)
            case .relationship(let relationship):
                erases = try !readSlots.contains(relationship.slot) && keep(relationship, of: object, in: draft)
            case nil:
                erases = false
            }
            guard erases else { continue }
            let reason = "a fetch does not read it, so saving would erase the object's value; add it to the CodingKeys"
            throw EntityValueError.cannotStore(property: name, type: "\(type)", reason: reason)
        }
    }

    /// Returns whether what is left of the draft's value replaces another.
    private func keep(_ attribute: ResolvedAttribute, of object: any GraphObject, readAs reading: Any, in draft: Draft)
        throws -> Bool
    {
        guard case .value(let given) = draft.fields[attribute.slot] else { return false }
        let held = try object.graphValue(of: attribute)
        if held.isNull, !attribute.isOptional { return false }
        // A reading that the attribute cannot hold differs from the draft's value, which it can.
        let read = try? ValueWriter.stored(reading, as: AttributeCoder(attribute, in: draft.plan.schema))
        let edit: StoredValue? = if let read { given.difference(from: read) } else { given }
        draft.fields[attribute.slot] = edit.map(Draft.Field.value) ?? .absent
        return !held.isNull && edit?.merged(into: held).isSame(as: held) == false
    }

    /// For a relationship that is not read, where no members say nothing. Returns whether others would drop one.
    private func keep(_ relationship: ResolvedRelationship, of object: any GraphObject, in draft: Draft) throws -> Bool
    {
        guard case .members(let members, _) = draft.fields[relationship.slot], !members.isEmpty else {
            draft.fields[relationship.slot] = .absent
            return false
        }
        let kept = Set(members.compactMap { $0.target?.existing?._objectID })
        return try object.graphMembers(of: relationship).contains { !kept.contains($0._objectID) }
    }
}

extension StoredValue {
    /// Nil where the two are the same. Of a composite, only the members that differ.
    func difference(from old: StoredValue) -> StoredValue? {
        guard case .composite(let members) = self, case .composite(let oldMembers) = old else {
            return isSame(as: old) ? nil : self
        }
        var changes: [String: StoredValue] = [:]
        for (name, value) in members { changes[name] = value.difference(from: oldMembers[name] ?? .null) }
        return changes.isEmpty ? nil : .composite(changes)
    }
}
