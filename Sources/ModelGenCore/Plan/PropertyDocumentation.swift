import ModelGenSchema

/// Writes a property's doc comment: the model's own `doc`, and then what the model says that the Swift type does not.
struct PropertyDocumentation {
    let context: PlanningContext
    let members: MemberTable

    /// Nil where there is nothing to say.
    func text(for member: Member) -> String? {
        let property = member.property
        var sentences = requirements(of: property)
        if property.isTransient { sentences.append("Not stored.") }
        switch member.content {
        case .attribute(let attribute, _): sentences += Self.rules(of: attribute.description)
        case .relationship(let link, _): sentences += rules(of: link)
        }
        // Plain output has no schema, so only its comment tells a generated property from one that a person adds.
        let mark = context.options.isPlain && property.isOptional ? "Optional." : nil
        return Self.text(doc: property.traits.doc, sentences: sentences) ?? mark
    }

    /// The same for a member of a composite.
    static func text(for attribute: AttributeDescription) -> String? {
        text(doc: attribute.traits.doc, sentences: rules(of: attribute))
    }

    private static func text(doc: String?, sentences: [String]) -> String? {
        guard !sentences.isEmpty else { return doc }
        let facts = sentences.count == 1 ? sentences[0] : sentences.joined(separator: " ")
        guard let doc, doc.contains(where: { !$0.isWhitespace }) else { return facts }
        return doc + "\n\n" + facts
    }

    private func requirements(of property: ResolvedProperty) -> [String] {
        let keys = property.owner.ownUniqueKeys.filter { key in key.contains { $0 === property } }
        let isUnique = keys.contains { $0.count == 1 }
        // A to-many that the model requires may still be empty, so to call it required would mislead.
        let isRequired = property.needsInitialValue && (property as? ResolvedRelationship)?.isToMany != true
        var sentences =
            isRequired ? [isUnique ? "Required and unique." : "Required."] : isUnique ? ["Unique."] : []
        for key in keys where key.count > 1 {
            let others = key.filter { $0 !== property }.map { "`\(swiftName(of: $0))`" }
            sentences.append("Unique together with \(others.joined(separator: " and ")).")
        }
        return sentences
    }

    private static func rules(of attribute: AttributeDescription) -> [String] {
        var sentences: [String] = []
        if let bounds = bounds(of: attribute) { sentences.append(bounds) }
        if let value = attribute.defaultValue, !value.isNull {
            sentences.append("Defaults to \(spelling(of: value, type: attribute.type)).")
        }
        if let pattern = attribute.pattern { sentences.append("Must match `\(pattern)`.") }
        if let derivation = attribute.derivation { sentences.append("Derived from `\(derivation)` at each save.") }
        return sentences
    }

    private static func bounds(of attribute: AttributeDescription) -> String? {
        guard attribute.minimum != nil || attribute.maximum != nil else { return nil }
        let isTrivial = attribute.type == .string && attribute.minimum == .integer(0)
        let minimum = isTrivial ? nil : attribute.minimum.map { spelling(of: $0, type: attribute.type) }
        let maximum = attribute.maximum.map { spelling(of: $0, type: attribute.type) }
        switch (attribute.type, minimum, maximum) {
        case (.date, let earliest?, nil): return "No earlier than \(earliest)."
        case (.date, nil, let latest?): return "No later than \(latest)."
        default: return range(from: minimum, to: maximum, unit: attribute.type == .string ? "character" : nil)
        }
    }

    private func rules(of link: ResolvedRelationship) -> [String] {
        var sentences: [String] = []
        if link.isToMany {
            let minimum = link.description.minCount.flatMap { $0 > 0 ? String($0) : nil }
            let maximum = link.description.maxCount.flatMap { $0 > 0 ? String($0) : nil }
            if let counts = Self.range(from: minimum, to: maximum, unit: "member") { sentences.append(counts) }
            if minimum != nil, link.isOptional { sentences.append("May be empty.") }
        }
        let targets = link.isToMany ? "these" : "this"
        switch link.description.deleteRule {
        case .nullify:
            // It is the default, and what a reader would expect.
            break
        case .cascade:
            sentences.append("Deleting the \(Self.noun(for: link.owner)) deletes \(targets).")
        case .deny:
            let state = link.isToMany ? "it has any" : "this is set"
            sentences.append("The \(Self.noun(for: link.owner)) cannot be deleted while \(state).")
        case .noAction:
            sentences.append("Deleting the \(Self.noun(for: link.owner)) leaves \(targets) untouched.")
        }
        if let inverse = link.inverse, let owner = context.types[inverse.owner] {
            sentences.append("The inverse is `\(owner.bare).\(swiftName(of: inverse))`.")
        }
        return sentences
    }

    private func swiftName(of property: ResolvedProperty) -> String { members[property]?.name.bare ?? property.name }

    private static func range(from minimum: String?, to maximum: String?, unit: String?) -> String? {
        func counted(_ number: String) -> String { unit.map { "\(number) \($0)\(number == "1" ? "" : "s")" } ?? number }
        switch (minimum, maximum) {
        case (let minimum?, let maximum?) where minimum == maximum: return "Exactly \(counted(maximum))."
        case (let minimum?, let maximum?): return "From \(minimum) to \(counted(maximum))."
        case (let minimum?, nil): return "At least \(counted(minimum))."
        case (nil, let maximum?): return "At most \(counted(maximum))."
        case (nil, nil): return nil
        }
    }

    /// As a JSON model writes it.
    private static func spelling(of value: StoredValue, type: AttributeType) -> String {
        JSONWriter.text(.line) { $0.value(value, type: type) }
    }

    /// `RushOrder` becomes "rush order", and `URLList` "URL list".
    private static func noun(for entity: ResolvedEntity) -> String {
        let letters = Array(entity.name.unicodeScalars)
        var words: [String] = []
        for (index, letter) in letters.enumerated() {
            let followsLowercase = index > 0 && letters[index - 1].properties.isLowercase
            let precedesLowercase = index + 1 < letters.count && letters[index + 1].properties.isLowercase
            if index == 0 || (letter.properties.isUppercase && (followsLowercase || precedesLowercase)) {
                words.append("")
            }
            words[words.count - 1].unicodeScalars.append(letter)
        }
        return words.map { $0.unicodeScalars.contains { $0.properties.isLowercase } ? $0.lowercased() : $0 }.joined(
            separator: " ")
    }
}
