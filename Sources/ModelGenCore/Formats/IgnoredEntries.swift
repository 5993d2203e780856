import ModelGenSchema

/// Warns of the `userInfo` entries that mogenerator, SwiftGen, Groot or Sync would act on, and modelgen does not.
///
/// A team that switches expects its model to mean what it did. `UserInfoKeys` reads the entries that modelgen honours;
/// each of the others gets a warning here, with what to do instead. The entries stay in the model, for templates and
/// for the other tool. A JSON model is looked through too, because `convert` carries them into it.
enum IgnoredEntries {
    static func warnings(for model: ModelDescription) -> [Diagnostic] {
        var warnings: [Diagnostic] = []
        func warn(_ reasons: [String], of subject: @autoclosure () -> String, at origin: Origin) {
            warnings += reasons.map { .warning("\(subject()): \($0)", at: origin.position) }
        }
        func warn(of attributes: [AttributeDescription], in owner: String) {
            for attribute in attributes where !attribute.userInfo.isEmpty {
                let all = reasons(in: attribute.userInfo) + reasons(ofTypeEntriesIn: attribute)
                warn(all, of: "\(owner).\(attribute.name)", at: attribute.traits.origin)
            }
        }
        for entity in model.entities {
            warn(reasons(in: entity.userInfo), of: entity.name, at: entity.origin)
            warn(of: entity.attributes, in: entity.name)
            for link in entity.relationships {
                warn(reasons(in: link.userInfo), of: "\(entity.name).\(link.name)", at: link.traits.origin)
            }
            for list in entity.fetchedProperties {
                warn(reasons(in: list.userInfo), of: "\(entity.name).\(list.name)", at: list.traits.origin)
            }
        }
        for composite in model.composites { warn(of: composite.attributes, in: composite.name) }
        return warnings
    }

    private static let convertInHooks: String = "convert the value in the hooks update(from:) and encodeProperties(to:)"

    /// The entries that never have an effect: whose each is, and what takes its place.
    private static let remedies: [String: (tool: String, remedy: String)] = [
        "additionalHeaderFileName": ("mogenerator", "list the module under 'imports' in modelgen.json"),
        "additionalImports": ("mogenerator", "list the modules under 'imports' in modelgen.json"),
        "attributeTransformableProtocols": ("mogenerator", "name a class as the attribute's Custom Class"),
        "discussion": ("mogenerator", "put the text in modelgen.doc"),
        "mogenerator.customBaseClass": ("mogenerator", "set 'baseClass' or 'ownClasses' in modelgen.json"),
        "mogenerator.ignore": ("mogenerator", "list the entity under 'exclude' in modelgen.json"),
        "JSONTransformerName": ("Groot", convertInHooks),
        "JSONDictionaryTransformerName": ("Groot", "read the object in the hook update(from:)"),
        "entityMapperName": ("Groot", "choose the class in the hook subclass(for:)"),
        "sync.valueTransformer": ("Sync", convertInHooks),
        "hyper.valueTransformer": ("Sync", convertInHooks),
    ]

    private static func reasons(in userInfo: [String: String]) -> [String] {
        userInfo.keys.sorted().compactMap { key in
            remedies[key].map { "\($0.tool)'s \(key) is ignored; \($0.remedy), and remove the entry" }
        }
    }

    /// The entries about an attribute's type, whose effect depends on the attribute.
    private static func reasons(ofTypeEntriesIn attribute: AttributeDescription) -> [String] {
        func isOn(_ key: String) -> Bool { attribute.userInfo[key].flatMap(Bool.init(word:)) == true }
        let holdsObject = UserInfoKeys.holdsObject(attribute.type)
        var reasons: [String] = []
        if attribute.swiftType == nil {
            for key in ["attributeValueScalarType"] + (holdsObject ? [] : [UserInfoKeys.classEntry]) {
                guard let type = attribute.userInfo[key], !type.isEmpty else { continue }
                reasons.append(
                    "mogenerator's \(key) is ignored, so the property has its plain type; "
                        + "if \(type) is RawRepresentable, name it in modelgen.swiftType")
            }
        } else if let word = attribute.userInfo["unwrapOptional"], Bool(word: word) != false, !holdsObject {
            let hasDefault = attribute.defaultValue != nil
            if !isOn("unwrapOptional"), attribute.isOptional || !hasDefault {
                reasons.append("SwiftGen's unwrapOptional is ignored, so the property is optional; set it to true")
            } else if !hasDefault, !isOn("nonOptionalInit") {
                reasons.append(
                    "SwiftGen's unwrapOptional is ignored, because a read could fail; give the attribute a default")
            }
        }
        return reasons
    }
}
