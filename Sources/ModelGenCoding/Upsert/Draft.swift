/// What a JSON object or a struct says about one object, read before the context is touched.
///
/// Reading a whole tree of these first is what lets all its identities be looked up together.
final class Draft {
    enum Field {
        case absent
        /// A composite has only the members that the input names, those that it clears as `.null`.
        case value(StoredValue)
        case members([Draft], adding: Bool)
        /// It is thrown only if the field is written, since a hook may decode this key in its own way.
        case failure(any Error)
    }

    /// The object in whose relationship a draft is nested.
    struct Parent {
        let target: Target
        let relationship: ResolvedRelationship
    }

    var plan: CodingPlan
    /// What the input says about each property, indexed by slot.
    ///
    /// Checking exclusivity adds 0.7% to the instructions of the benchmark's upsert. No access runs a user's code.
    @exclusivity(unchecked) var fields: [Field]
    /// Set once the fields that make up its identity have been read.
    var target: Target?
    /// Nil for a struct, and while an element of the outermost array waits to be applied.
    var decoder: (any Decoder)?
    /// How many JSON objects it is nested in.
    let depth: Int
    /// Whether the JSON gave an identity in place of an object.
    var isReference: Bool = false
    /// Whether it comes from a JSON object of which neither the model nor a hook has known any key.
    var isBlank: Bool = false
    /// Whether a hook has allowed it to be inserted though it lacks a part of its identity.
    var isNewIfIncomplete: Bool = false
    /// Whether it comes from an object's ID, or from a struct that has a place for one.
    var hasObjectID: Bool = false
    /// Set by the default `update(from:)`, which is how a user's own is told from it.
    var isUpdatedByDefault: Bool = false

    init(plan: CodingPlan, decoder: (any Decoder)? = nil, depth: Int = 0) {
        self.plan = plan
        self.fields = plan.properties.map { _ in .absent }
        self.decoder = decoder
        self.depth = depth
    }

    /// An error that says where in the input this draft comes from.
    func error(_ message: String) -> any Error {
        decoder.map { DecodingError.corrupted(at: $0.codingPath, message) } ?? ModelError(message)
    }

    /// Writes the fields that are present. `resolve` turns a nested draft into its finished object.
    func write(
        to object: any GraphObject, in identities: IdentityMap, where isIncluded: (_ slot: Int) -> Bool = { _ in true },
        resolve: (Draft) throws -> any GraphObject
    ) throws {
        let properties = plan.properties
        for slot in fields.indices where isIncluded(slot) {
            switch fields[slot] {
            case .value(let value):
                guard case .attribute(let attribute) = properties[slot] else { continue }
                if case .composite = value {
                    try object.setGraphValue(value.merged(into: object.graphValue(of: attribute)), of: attribute)
                } else {
                    try object.setGraphValue(value, of: attribute)
                }
            case .members(let drafts, let adding):
                guard case .relationship(let relationship) = properties[slot] else { continue }
                // Members come first, so that what they say about the way back cannot undo this link.
                var members = try drafts.map(resolve)
                if members.count > 1 {
                    var seen: Set<ObjectIdentifier> = []
                    members.removeAll { !seen.insert(ObjectIdentifier($0)).inserted }
                }
                if !adding, plan.owningRelationships.contains(where: { $0 === relationship }), replacesForGood(drafts) {
                    let children = plan.plan(for: relationship.destination)
                    if decoder != nil, children.hooks == nil, try !object.graphMembers(of: relationship).isEmpty {
                        throw error(
                            "to delete what \(relationship.qualifiedName) holds, " + children.missingConformance)
                    }
                    try identities.orphans.willReplace(relationship, of: object)
                }
                if !hasObjectID, plan.displacingRelationships.contains(where: { $0 === relationship }),
                    let inverse = relationship.inverse, let owner = members.first
                {
                    try identities.orphans.willReplace(inverse, of: owner)
                }
                object.setGraphMembers(members, of: relationship, adding: adding)
            case .failure(let error):
                throw error
            case .absent:
                continue
            }
        }
    }

    /// Whether the input has no way to name the children that `members` replace. JSON has none. A struct that holds a
    /// child's ID can move it to another owner by a later save, and an empty array does not show whether it could.
    private func replacesForGood(_ members: [Draft]) -> Bool {
        decoder != nil || (!members.isEmpty && !members.contains(where: \.hasObjectID))
    }
}

extension StoredValue {
    /// What a draft's value makes of `old`. A composite keeps the members that it does not name; all else replaces it.
    @inline(__always)
    func merged(into old: StoredValue) -> StoredValue {
        guard case .composite(let changes) = self else { return self }
        return changes.isEmpty ? old : old.changingMembers(changes)
    }

    private func changingMembers(_ changes: [String: StoredValue]) -> StoredValue {
        var members: [String: StoredValue] = if case .composite(let held) = self { held } else { [:] }
        for (name, change) in changes {
            let value = change.merged(into: members[name] ?? .null)
            members[name] = value.isNull ? nil : value
        }
        return .composite(members)
    }
}
