import ModelGenPredicates
import ModelGenSchema

/// Makes the parts of a `CoreDataModel` as Xcode's compiler would, and gathers what Core Data cannot take.
struct ModelTranslator {
    private typealias Property = CoreDataModel.Property

    private let model: ResolvedModel
    private(set) var refusals: [Diagnostic] = []

    init(model: ResolvedModel) {
        self.model = model
    }

    mutating func entity(_ entity: ResolvedEntity) -> CoreDataModel.Entity {
        let description = entity.description
        var properties = description.attributes.map { attribute($0, of: entity) }
        properties += entity.ownRelationships.map(relationship)
        properties += description.fetchedProperties.compactMap { fetchedProperty($0, of: entity) }
        // An identity is no constraint here: that would change the hash, and CloudKit would refuse it.
        return CoreDataModel.Entity(
            name: entity.name, parent: description.parent, isAbstract: description.isAbstract,
            className: description.className, renamingIdentifier: description.renamedFrom.first,
            versionHashModifier: description.versionHashModifier, userInfo: description.userInfo,
            properties: properties, uniquenessConstraints: description.unique,
            indexes: description.indexes.compactMap { index($0, of: entity) })
    }

    // MARK: Attributes

    private mutating func attribute(_ description: AttributeDescription, of entity: ResolvedEntity) -> Property {
        var property = underivedAttribute(description, owner: entity.name)
        // Core Data derives values in the store, which a transient never reaches.
        guard let text = description.derivation, !description.isTransient else { return property }
        let subject = "\(entity.name).\(description.name)"
        let origin = description.traits.origin
        guard case .attribute(var attribute) = property.kind else {
            refuse("\(subject): Core Data cannot derive a composite", at: origin)
            return property
        }
        if attribute.defaultValue != nil {
            refuse("\(subject): Core Data allows a derived attribute no default; remove the default", at: origin)
        }
        attribute.defaultValue = nil
        let derivation = DerivationFormat(text)
        do {
            try derivation.check(on: entity)
            property.kind = .derived(attribute, derivation)
            // Core Data raises if it is given one, and computes the value anew under any name.
            property.renamingIdentifier = nil
        } catch {
            refuse("\(subject) cannot be derived from '\(text)': \(error)", at: origin)
            attribute.refusedDerivation = derivation
            property.kind = .attribute(attribute)
        }
        return property
    }

    /// `isPreserved` is that of the composite attribute which holds this one as a member.
    private mutating func underivedAttribute(
        _ description: AttributeDescription, owner: String, isPreserved: Bool? = nil
    ) -> Property {
        var attribute = CoreDataModel.Attribute(
            defaultValue: description.defaultValue.flatMap { $0.isNull ? nil : $0 },
            allowsExternalStorage: description.allowsExternalStorage,
            preservesValueAfterDeletion: isPreserved ?? description.preservesValueAfterDeletion,
            allowsCloudEncryption: description.allowsCloudEncryption,
            validationRules: validationRules(description, owner: owner))
        if description.isKeptAsJSONByCoreData {
            attribute.valueTransformerName = "NSSecureUnarchiveFromData"
        } else if description.type == .transformable {
            attribute.valueTransformerName = description.valueTransformerName
            attribute.valueClassName = description.customClassName
        }
        let kind: CoreDataModel.Kind
        if let composite = model.composite(named: description.compositeName) {
            kind = .composite(attribute, members: members(of: composite, in: attribute))
        } else {
            attribute.typeCode = description.type.coreDataCode
            kind = .attribute(attribute)
        }
        var property = Property(
            name: description.name, kind: kind, isOptional: description.isOptional,
            isTransient: description.isTransient, userInfo: description.userInfo)
        property.take(description.traits, renamedFrom: description.renamedFrom)
        return property
    }

    /// Core Data raises unless a composite and its members agree on preserving values, so the members follow it.
    private mutating func members(of composite: CompositeDescription, in holder: CoreDataModel.Attribute) -> [Property]
    {
        composite.attributes.map { member in
            if member.preservesValueAfterDeletion, !holder.preservesValueAfterDeletion {
                refuse(
                    "\(composite.name).\(member.name): Core Data preserves a composite after deletion only as a whole; "
                        + "set that on each attribute that holds \(composite.name), or on no member",
                    at: member.traits.origin)
            }
            return underivedAttribute(member, owner: composite.name, isPreserved: holder.preservesValueAfterDeletion)
        }
    }

    private mutating func validationRules(_ description: AttributeDescription, owner: String) -> [ValidationRule] {
        do {
            _ = try WholePattern(of: description, in: owner)
            return ValidationRule.rules(for: description)
        } catch {
            // Core Data would raise at the first save.
            for diagnostic in error.diagnostics { add(diagnostic) }
            var rest = description
            rest.pattern = nil
            return ValidationRule.rules(for: rest)
        }
    }

    // MARK: Relationships and requests

    private func relationship(_ link: ResolvedRelationship) -> Property {
        let description = link.description
        // The reader keeps among the settings what means nothing to modelgen, but enters the version hash.
        func unusedCount(_ key: String) -> Int { link.traits.xcodeSettings[key].flatMap { Int($0) } ?? 0 }
        let inverse = description.inverse.flatMap(link.destination.property(named:)) as? ResolvedRelationship
        let relationship = CoreDataModel.Relationship(
            destination: link.destination.name, inverse: inverse?.name,
            minCount: (link.isToMany ? description.minCount : nil) ?? unusedCount("minCount"),
            maxCount: link.isToMany ? description.maxCount ?? unusedCount("maxCount") : 1,
            isOrdered: link.isToMany ? link.isOrdered : link.traits.xcodeSettings["ordered"] == "YES",
            deleteRuleCode: description.deleteRule.coreDataCode)
        var property = Property(
            name: link.name, kind: .relationship(relationship), isOptional: link.isOptional,
            isTransient: link.isTransient, userInfo: description.userInfo)
        property.take(link.traits, renamedFrom: link.renamedFrom)
        return property
    }

    private func fetchedProperty(_ description: FetchedPropertyDescription, of owner: ResolvedEntity) -> Property? {
        guard let request = request(description.request, source: owner) else { return nil }
        var property = Property(
            name: description.name, kind: .fetched(request), isOptional: description.isOptional,
            userInfo: description.userInfo)
        property.take(description.traits, renamedFrom: description.renamedFrom)
        return property
    }

    /// Nil where the predicate is faulty. The generator reports that as it plans the request's helper.
    func request(_ description: FetchRequestDescription, source: ResolvedEntity?) -> CoreDataModel.FetchRequest? {
        guard let entity = model.entity(named: description.entity) else { return nil }
        var request = CoreDataModel.FetchRequest(
            name: description.name, entity: entity.name, limit: description.limit ?? 0,
            batchSize: max(0, description.xcodeSettings["fetchBatchSize"].flatMap { Int($0) } ?? 0),
            resultTypeCode: description.xcodeSettings["resultType"].flatMap { UInt($0) } ?? 0)
        guard let format = description.predicate, !format.allSatisfy(\.isWhitespace) else { return request }
        request.predicate = foundationFormat(format, on: entity, source: source)
        return request.predicate == nil ? nil : request
    }

    /// Nil for a faulty predicate, for which Foundation would raise.
    private func foundationFormat(_ format: String, on entity: ResolvedEntity, source: ResolvedEntity?) -> String? {
        guard let parsed = try? ParsedPredicate(format: format, entity: entity, fetchSource: source) else { return nil }
        return ReservedWords.escaping(parsed.bareKeys, in: format)
    }

    // MARK: Indexes

    /// Nil for an index on an expression or a transient. Indexes do not enter the version hash.
    private mutating func index(_ description: IndexDescription, of entity: ResolvedEntity) -> CoreDataModel.Index? {
        let properties = description.elements.compactMap { $0.property.flatMap(entity.property(named:)) }
        guard !properties.isEmpty, properties.count == description.elements.count,
            !properties.contains(where: \.isTransient)
        else { return nil }
        let isRTree = description.elements.contains(where: \.isRTree)
        if isRTree, let reason = rTreeFault(description, properties: properties) {
            refuse("\(entity.name): the index '\(description.name)' \(reason)", at: description.origin)
            return nil
        }
        return CoreDataModel.Index(
            name: description.name, elements: zip(properties, description.elements).map { ($0.name, !$1.isDescending) },
            isRTree: isRTree,
            partialPredicate: description.partialPredicate.flatMap {
                $0.allSatisfy(\.isWhitespace) ? nil : foundationFormat($0, on: entity, source: nil)
            })
    }

    private func rTreeFault(_ index: IndexDescription, properties: [ResolvedProperty]) -> String? {
        guard index.elements.allSatisfy(\.isRTree) else {
            return "mixes R-tree and binary elements, which Core Data refuses; split it in two"
        }
        let types: [AttributeType?] = [.int16, .int32, .float]
        return properties.first { !types.contains(($0 as? ResolvedAttribute)?.type) }.map {
            "is an R-tree, which Core Data allows only on int16, int32 and float, and '\($0.name)' is none of these; "
                + "make it a binary index"
        }
    }

    private mutating func refuse(_ message: String, at origin: Origin) {
        add(.error(message, at: origin.position))
    }

    /// A composite is translated for each attribute that holds it, and its faults are reported once.
    private mutating func add(_ refusal: Diagnostic) {
        if !refusals.contains(refusal) { refusals.append(refusal) }
    }
}

extension CoreDataModel.Property {
    fileprivate mutating func take(_ traits: PropertyTraits, renamedFrom: [String]) {
        versionHashModifier = traits.versionHashModifier
        isIndexedBySpotlight = !isTransient && traits.xcodeSettings["spotlightIndexingEnabled"] == "YES"
        renamingIdentifier = renamedFrom.first
    }
}
