/// The children that an import has replaced, and that it deletes when it ends.
///
/// A child with no identity is inserted anew by every import. If its owner is required, the one that it replaces could
/// never be saved again, and if the owner cascades to it, the model says that it has no life of its own. Deleting
/// waits for the end, since a hook or a later part of the input may give the child another owner.
struct Orphans {
    private var candidates: [(child: any GraphObject, owner: ResolvedRelationship)] = []

    /// Notes the present members of an owning relationship, before they are replaced.
    mutating func willReplace(_ relationship: ResolvedRelationship, of owner: any GraphObject) throws {
        guard let inverse = relationship.inverse else { return }
        for child in try owner.graphMembers(of: relationship) { candidates.append((child, inverse)) }
    }

    /// Deletes those that have been left without an owner.
    func delete(in graph: any GraphContext) throws {
        for (child, owner) in candidates where try child.graphMembers(of: owner).isEmpty {
            // A sub-entity may have an identity where its parent has none.
            if try CodingPlan.plan(of: child).identity.isEmpty { graph.deleteObject(child) }
        }
    }
}

extension ResolvedRelationship {
    /// Whether it cascades to children that have no identity and must have an owner.
    var ownsMembers: Bool {
        guard let inverse, !inverse.isToMany, !inverse.isOptional else { return false }
        return description.deleteRule == .cascade && destination.identity.isEmpty
    }
}
