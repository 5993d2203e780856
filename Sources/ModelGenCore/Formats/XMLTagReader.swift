import ModelGenSchema

/// Turns one start tag into the description that it stands for, less all that its inner elements add.
///
/// An XML attribute that is unknown, or does not apply, is kept among the Xcode settings, so that `convert` writes it back.
struct XMLTagReader {
    let file: String
    let diagnostics: DiagnosticCollector
    /// The name of the entity or composite that the tag stands in, for messages.
    var owner: String = ""

    func origin(of tag: XMLTag) -> Origin { Origin(SourcePosition(file: file, line: tag.line)) }

    func entity(_ tag: XMLTag) -> EntityDescription {
        var entity = EntityDescription(name: "")
        entity.origin = origin(of: tag)
        for field in tag.attributes {
            switch field.name {
            case .name: entity.name = field.text
            case .representedClassName: entity.className = field.filledText
            case .parentEntity: entity.parent = field.filledText
            case .isAbstract: entity.isAbstract = field.flag
            case .codeGenerationType: entity.codeGenerationType = field.filledText
            case .elementID, .renamingIdentifier: entity.renamedFrom.addName(field)
            case .versionHashModifier: entity.versionHashModifier = field.filledText
            case .syncable: break
            default: entity.xcodeSettings[field.spelling] = field.text
            }
        }
        return entity
    }

    /// Reads one of the XML attributes that every kind of property has.
    private func readShared(
        _ field: XMLTag.Attribute, _ traits: inout PropertyTraits, _ renamedFrom: inout [String]
    ) {
        switch field.name {
        case .name, .syncable, .indexed: break
        case .elementID, .renamingIdentifier: renamedFrom.addName(field)
        case .versionHashModifier: traits.versionHashModifier = field.filledText
        default: traits.xcodeSettings[field.spelling] = field.text
        }
    }

    // MARK: Attributes

    func attribute(_ tag: XMLTag) -> AttributeDescription {
        var attribute = AttributeDescription(name: tag[.name]?.text ?? "", type: .undefined)
        attribute.traits.origin = origin(of: tag)
        if let spelling = tag[.attributeType]?.filledText {
            let type = AttributeType(spelled: spelling)
            // A stand-in keeps the name known, so that references to it draw no second error.
            attribute.type = type ?? .string
            guard type != nil else {
                let hint = Suggestion.hintOrList(for: spelling, among: AttributeType.allCases.map(\.xcodeName))
                error("\(owner).\(attribute.name): unknown type '\(spelling)'\(hint)", in: tag)
                return attribute
            }
        }
        let isDate = attribute.type == .date
        for field in tag.attributes {
            switch field.name {
            case .attributeType, .derived: break
            case .optional: attribute.isOptional = field.flag
            case .transient: attribute.isTransient = field.flag
            case .usesScalarValueType: attribute.usesScalarValueType = field.flag
            case .defaultValueString where !isDate, .defaultDateTimeInterval where isDate:
                attribute.defaultValue = value(field, of: &attribute, type: attribute.type, rounding: .towardZero)
            case .minValueString where !isDate, .minDateTimeInterval where isDate:
                attribute.minimum = value(field, of: &attribute, type: attribute.type.boundType, rounding: .up)
            case .maxValueString where !isDate, .maxDateTimeInterval where isDate:
                attribute.maximum = value(field, of: &attribute, type: attribute.type.boundType, rounding: .down)
            case .regularExpressionString where attribute.type == .string: attribute.pattern = field.filledText
            case .derivationExpression where tag[.derived]?.flag == true: attribute.derivation = field.filledText
            case .composite where attribute.type == .composite: attribute.compositeName = field.filledText
            case .customClassName: attribute.customClassName = field.filledText
            case .valueTransformerName: attribute.valueTransformerName = field.filledText
            case .allowsExternalBinaryDataStorage: attribute.allowsExternalStorage = field.flag
            case .preserveAfterDeletion: attribute.preservesValueAfterDeletion = field.flag
            case .allowsCloudEncryption: attribute.allowsCloudEncryption = field.flag
            default: readShared(field, &attribute.traits, &attribute.renamedFrom)
            }
        }
        return attribute
    }

    /// Reads a default or a bound. Xcode leaves them as they were when the type changes, so a misfit is no error.
    private func value(
        _ field: XMLTag.Attribute, of attribute: inout AttributeDescription, type: AttributeType?,
        rounding: FloatingPointRoundingRule
    ) -> StoredValue? {
        let text = field.text
        guard !text.isEmpty || type == .string else { return nil }
        if let type, let value = StoredValue(xcodeText: text, type: type, rounding: rounding) { return value }
        attribute.traits.xcodeSettings[field.spelling] = text
        if field.name == .defaultValueString, attribute.type.isNumber || attribute.type == .bool {
            let message =
                "the default '\(text)' is ignored: it is not a value of type \(attribute.type.xcodeName)"
            diagnostics.warning("\(owner).\(attribute.name): \(message)", at: attribute.traits.origin)
        }
        return nil
    }

    // MARK: Relationships

    func relationship(_ tag: XMLTag) -> RelationshipDescription? {
        var link = RelationshipDescription(name: tag[.name]?.text ?? "", destination: "")
        link.traits.origin = origin(of: tag)
        for field in tag.attributes {
            switch field.name {
            case .destinationEntity: link.destination = field.text
            case .inverseName: link.inverse = field.filledText
            case .inverseEntity: break
            case .optional: link.isOptional = field.flag
            case .transient: link.isTransient = field.flag
            case .toMany: link.isToMany = field.flag
            case .ordered: link.isOrdered = field.flag
            // A negative count sets no limit either, but it enters Core Data's version hash.
            case .minCount where field.isNegative, .maxCount where field.isNegative && tag[.toMany]?.flag == true:
                link.traits.xcodeSettings[field.spelling] = field.text
            case .minCount: link.minCount = field.count
            case .maxCount: link.maxCount = field.count
            case .deletionRule:
                if let rule = DeleteRule(spelled: field.text) {
                    link.deleteRule = rule
                } else if let text = field.filledText {
                    let hint = Suggestion.hintOrList(for: text, among: DeleteRule.allCases.map(\.xcodeName))
                    error("\(owner).\(link.name): unknown delete rule '\(text)'\(hint)", in: tag)
                }
            default: readShared(field, &link.traits, &link.renamedFrom)
            }
        }
        // These mean nothing on a to-one, but they enter Core Data's version hash.
        if !link.isToMany, link.isOrdered { link.traits.xcodeSettings["ordered"] = "YES" }
        if !link.isToMany, let count = link.minCount { link.traits.xcodeSettings["minCount"] = String(count) }
        link.dropToManySettings()
        guard link.destination.isEmpty else { return link }
        error("\(owner).\(link.name): it has no destination entity", in: tag)
        return nil
    }

    // MARK: Requests and indexes

    func fetchedProperty(_ tag: XMLTag) -> FetchedPropertyDescription {
        let name = tag[.name]?.text ?? ""
        var property = FetchedPropertyDescription(
            name: name, request: FetchRequestDescription(name: name, entity: ""))
        property.traits.origin = origin(of: tag)
        property.isOptional = tag[.optional]?.flag ?? false
        for field in tag.attributes where field.name != .optional {
            readShared(field, &property.traits, &property.renamedFrom)
        }
        return property
    }

    func request(_ tag: XMLTag, name: String) -> FetchRequestDescription {
        var request = FetchRequestDescription(name: name, entity: "")
        request.origin = origin(of: tag)
        for field in tag.attributes {
            switch field.name {
            case .name: break
            case .entity: request.entity = field.text
            case .predicateString: request.predicate = field.filledText
            case .fetchLimit: request.limit = field.count
            default: request.xcodeSettings[field.spelling] = field.text
            }
        }
        return request
    }

    /// Nil for a row that Xcode's editor added and nobody filled in.
    func indexElement(_ tag: XMLTag) -> IndexDescription.Element? {
        var element = IndexDescription.Element(property: nil)
        for field in tag.attributes {
            switch field.name {
            case .property: element.property = field.filledText
            case .expression: element.expression = field.filledText
            case .order: element.isDescending = field.text == "descending"
            case .type: element.isRTree = field.text.lowercased() == "rtree"
            default: element.xcodeSettings[field.spelling] = field.text
            }
        }
        return element.property == nil && element.expression == nil ? nil : element
    }

    private func error(_ message: String, in tag: XMLTag) {
        diagnostics.error(message, at: origin(of: tag))
    }
}

extension XMLTag.Attribute {
    /// Nil for 0, which stands for no limit.
    fileprivate var count: Int? { Int(text).flatMap { $0 > 0 ? $0 : nil } }

    fileprivate var isNegative: Bool { (Int(text) ?? 0) < 0 }
}

extension [String] {
    fileprivate mutating func addName(_ field: XMLTag.Attribute) {
        if let name = field.filledText, !contains(name) { append(name) }
    }
}
