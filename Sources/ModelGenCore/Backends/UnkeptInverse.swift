import ModelGenSchema

extension ResolvedRelationship {
    /// Why the inverse that the model names is not kept in step with it, and how to mend that.
    ///
    /// Nil where it is kept, where none is named, and where the name is unknown, of which the checker warns.
    package var reasonInverseIsNotKept: String? {
        guard inverse == nil, let named = description.inverse.flatMap(destination.property(named:)) else { return nil }
        let start = "it is not kept in step with its inverse \(named.qualifiedName), which"
        guard let other = named as? ResolvedRelationship else {
            // The checker warns of a stored attribute in this place.
            return named.isTransient ? "\(start) is an attribute; choose a relationship" : nil
        }
        if other.destination !== owner {
            return "\(start) leads to \(other.destination.name); choose one that leads to \(owner.name)"
        }
        if other.owner !== destination { return "\(start) is inherited; make \(other.owner.name) the destination" }
        if other.isTransient != isTransient {
            return "\(start) differs in being transient; make both transient, or neither"
        }
        let partner = other.inverse?.name ?? other.description.inverse ?? ""
        return "\(start) is paired with '\(partner)'; give each its own inverse"
    }

    /// The same where its inverse does not exist, but a relationship that could be meant does.
    ///
    /// With none, it only leads one way, and nothing can disagree with it.
    var reasonInverseIsMisnamed: String? {
        guard let name = description.inverse, inverse == nil,
            !(destination.property(named: name) is ResolvedRelationship),
            let other = destination.relationships.first(where: {
                $0 !== self && $0.inverse == nil && owner.isKind(of: $0.destination)
            })
        else { return nil }
        return "it is not kept in step with \(other.qualifiedName), since it names '\(name)'; correct its inverse"
    }
}
