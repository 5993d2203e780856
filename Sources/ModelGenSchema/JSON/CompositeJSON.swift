/// The stored form of a composite: one JSON object. Dates in it are seconds since 2001.
package enum CompositeJSON {
    /// Equal members give equal text.
    package static func write(_ members: [String: StoredValue]) -> String {
        JSONWriter.text(.compact) { $0.value(.composite(members)) }
    }

    /// Members that the composite no longer has, or has with another type, are skipped.
    package static func read(
        _ text: String, as composite: CompositeDescription, in model: ResolvedModel
    ) -> [String: StoredValue] {
        guard let members = try? JSONParser.parse(Array(text.utf8)).members else { return [:] }
        return values(of: members, as: composite, composites: model.composite(named:)) { _ in }
    }

    static func values(
        of members: [JSONValue.Member], as composite: CompositeDescription,
        composites: (String?) -> CompositeDescription?, misfit: (JSONValue) -> Void
    ) -> [String: StoredValue] {
        var values: [String: StoredValue] = [:]
        for member in members {
            guard let attribute = composite.attributes.first(where: { $0.name == member.key }) else {
                misfit(JSONValue(content: .string(member.key), location: member.location))
                continue
            }
            if case .null = member.value.content { continue }
            let value = StoredValue(json: member.value, for: attribute, composites: composites, misfit: misfit)
            // Printing such a date traps.
            if case .date(let date)? = value, date.timeIntervalSinceReferenceDate.isNaN { continue }
            values[member.key] = value
        }
        return values
    }
}
