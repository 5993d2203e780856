import ModelGenSchema

/// Finds what a model may hold that goes wrong only on Core Data.
struct CoreDataWarnings {
    let style: GeneratorOptions.Style
    let isPlain: Bool

    func warnings(for entities: [ResolvedEntity]) -> [Diagnostic] {
        var warnings = Self.codegenWarnings(for: entities)
        for entity in entities {
            if isPlain, !SwiftNames.hasOwnClass(entity.description) {
                warnings.append(
                    .warning(
                        "\(entity.name): the model names no class, so Core Data will not use the generated one; "
                            + "set its class name", at: entity.description.origin.position))
            }
            for property in entity.properties where property.owner === entity {
                let messages = [
                    maximumOfOne(property), ownershipName(property), stateName(property), ignoredType(property),
                ]
                warnings += messages.compactMap { $0 }.map {
                    .warning("\(property.qualifiedName): \($0)", at: property.traits.origin.position)
                }
            }
        }
        return warnings
    }

    /// Xcode and Swift Build generate classes for any model among a target's files, whatever ours run on.
    static func codegenWarnings(for entities: [ResolvedEntity]) -> [Diagnostic] {
        let twice = entities.filter { $0.description.codeGenerationType != nil }
        guard let first = twice.first else { return [] }
        let message =
            "Xcode also generates code for \(twice.map(\.name).joined(separator: ", ")), which would be declared twice; "
            + "set Codegen to Manual/None in the model editor, or exclude the model from the target"
        return [.warning(message, at: first.description.origin.position)]
    }

    private func maximumOfOne(_ property: ResolvedProperty) -> String? {
        guard let link = property as? ResolvedRelationship, link.isToMany, link.description.maxCount == 1 else {
            return nil
        }
        return "Core Data takes a maximum count of 1 for a to-one, which the generated collection cannot read; "
            + "make it a to-one, or remove the maximum"
    }

    private func ownershipName(_ property: ResolvedProperty) -> String? {
        guard property.traits.swiftName == nil, let family = ObjectiveCNames.ownershipFamily(of: property.name) else {
            return nil
        }
        let effect = style == .xcode ? "which can crash its accessor" : "so the property is hidden from it"
        return "Objective-C takes a name that starts with '\(family)' to pass ownership, \(effect); "
            + "rename it or set swiftName"
    }

    private func stateName(_ property: ResolvedProperty) -> String? {
        guard property.traits.swiftName == nil, ObjectiveCNames.stateProperties.contains(property.name) else {
            return nil
        }
        let effect = style == .xcode ? "can read the object's state instead of its value" : "is hidden from it"
        return "NSManagedObject has a property called '\(property.name)' in Objective-C, so this one \(effect); "
            + "rename it or set swiftName"
    }

    private func ignoredType(_ property: ResolvedProperty) -> String? {
        guard style == .xcode, let attribute = (property as? ResolvedAttribute)?.description,
            let swiftType = attribute.swiftType, swiftType != XcodeStyleAccessors.className(of: attribute)
        else { return nil }
        return "the xcode style declares Xcode's type, so the swiftType '\(swiftType)' has no effect on the property; "
            + "use the swift style to get it"
    }
}
