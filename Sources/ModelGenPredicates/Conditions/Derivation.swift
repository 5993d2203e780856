/// The parsed expression of a derived attribute.
package struct Derivation {
    package enum TextTransform: String, CaseIterable {
        case canonical, uppercase, lowercase
    }

    package let attribute: ResolvedAttribute
    /// What the value is computed from; nil for `now()`.
    package private(set) var operand: Operand?
    package private(set) var transform: TextTransform?
    /// The properties that the operand reads, starting at the attribute's entity.
    package private(set) var inputs: [ResolvedProperty] = []

    package init(_ attribute: ResolvedAttribute) throws(ModelError) {
        self.attribute = attribute
        var text = (attribute.description.derivation ?? "").filter { !$0.isWhitespace && $0 != "#" }
        if text == "now()" || text == "now:()" {
            guard attribute.type == .date || attribute.type == .double else { throw problem("it gives a date") }
            return
        }
        for candidate in TextTransform.allCases where text.hasSuffix(")") {
            for opening in ["\(candidate.rawValue):(", "\(candidate.rawValue)("] where text.hasPrefix(opening) {
                transform = candidate
                text = String(text.dropFirst(opening.count).dropLast())
            }
        }
        var keys: [String] = text.split(separator: ".").map(String.init)
        let function: String? = keys.last?.hasPrefix("@") == true ? String(keys.removeLast().dropFirst()) : nil
        try resolveInputs(keys)
        let result: AttributeType = try resolveOperand(keys, function: function)
        guard transform == nil || result == .string else { throw problem("only a string can be transformed") }
        guard result == attribute.type || (result.isNumber && attribute.type.isNumber) else {
            throw problem("it gives \(result.rawValue), not \(attribute.type.rawValue)")
        }
    }

    private mutating func resolveInputs(_ keys: [String]) throws(ModelError) {
        var entity: ResolvedEntity? = attribute.owner
        for key in keys {
            guard let property = entity?.property(named: key) else { throw problem("there is no property '\(key)'") }
            guard !property.isTransient, (property as? ResolvedAttribute)?.isDerived != true else {
                throw problem("'\(key)' is transient or derived")
            }
            inputs.append(property)
            entity = (property as? ResolvedRelationship)?.destination
        }
    }

    /// Returns the type of the result.
    private mutating func resolveOperand(_ keys: [String], function: String?) throws(ModelError) -> AttributeType {
        let toMany: [Int] = inputs.indices.filter { (inputs[$0] as? ResolvedRelationship)?.isToMany == true }
        let type: AttributeType? = (inputs.last as? ResolvedAttribute)?.type
        if function == nil, toMany.isEmpty, let type {
            operand = .path(PropertyPath(keys))
            return type
        }
        if function == "count", toMany == [keys.count - 1] {
            operand = .count(PropertyPath(keys), .constant(true))
            return .int64
        }
        if let aggregate = function.flatMap(Aggregate.init), toMany == [keys.count - 2], let type, let last = keys.last,
            type.isNumber || aggregate == .min || aggregate == .max
        {
            operand = .aggregate(aggregate, PropertyPath(keys.dropLast()), attribute: last)
            return type
        }
        throw problem("write 'toOne.name', 'toMany.@count', 'toMany.name.@sum', 'canonical:(name)' or 'now()'")
    }

    private func problem(_ reason: String) -> ModelError {
        let expression = attribute.description.derivation ?? ""
        let message = "\(attribute.qualifiedName) cannot be derived from '\(expression)': \(reason)"
        return ModelError([.error(message, at: attribute.traits.origin.position)])
    }
}
