import ModelGenCoreDataModel

/// Reads the model that a store caches: a compressed keyed archive of an `NSManagedObjectModel`.
///
/// It recovers all that enters the version hashes or decides the tables, and the defaults, delete rules, bounds and
/// indexes that generated code should keep. Fetch requests, fetched properties and user info are left out.
struct CachedModel {
    // Bits of an archived attribute's `NSFlagsKey`.
    private static let externalStorageFlag: Int64 = 4
    private static let preserveAfterDeletionFlag: Int64 = 16

    private(set) var description: ModelDescription
    /// The entities that have something which a description cannot hold, but which enters their version hash.
    private(set) var inexactEntities: Set<String> = []
    /// The names that a new composite must not take.
    private var typeNames: Set<String> = []

    init(archive data: Data, name: String) throws(ArchiveError) {
        description = ModelDescription(name: name, entities: [])
        let root = try KeyedArchive(data).root
        guard try root.className == "NSManagedObjectModel" else { throw .malformed("it is not a model") }
        let entries = try root["NSEntities"].entries
        for entry in entries { typeNames.insert(try entry.value.requiredString("NSEntityName")) }
        for entry in entries {
            let entity = try entity(entry.value)
            description.entities.append(entity)
        }
        description.entities.sort { $0.name < $1.name }
        description.composites.sort { $0.name < $1.name }
    }

    private mutating func entity(_ object: ArchivedValue) throws(ArchiveError) -> EntityDescription {
        let parent = try object["NSSuperentity"]
        var entity = try EntityDescription(
            name: object.requiredString("NSEntityName"), parent: parent["NSEntityName"].string)
        entity.isAbstract = try object["NSIsAbstract"].isTrue
        entity.versionHashModifier = try object["NSVersionHashModifier"].string
        entity.renamedFrom = try object.earlierNames(than: entity.name)

        // The archive repeats what an entity inherits.
        let inherited = try parent.properties
        var names = Set(inherited.keys)
        for (name, property) in try object.properties.sorted(by: { $0.key < $1.key }) where inherited[name] == nil {
            switch try property.className {
            case "NSFetchedPropertyDescription":
                continue
            case "NSRelationshipDescription":
                entity.relationships.append(try relationship(property))
            default:
                entity.attributes.append(try attribute(property, of: entity.name, typePrefix: entity.name, depth: 0))
            }
            if try property["NSIsReadOnly"].isTrue { inexactEntities.insert(entity.name) }
            names.insert(name)
        }
        for tuple in try object["NSUniqueTuples"].members {
            entity.unique.append(try tuple.members.map { name throws(ArchiveError) in try name.propertyName })
        }
        for archived in try object["NSFetchIndexDescriptions"].members {
            guard let index = try index(archived, among: names) else { continue }
            if !entity.indexes.contains(where: { $0.name == index.name }) { entity.indexes.append(index) }
        }
        return entity
    }

    /// `typePrefix` starts the name of a composite, for which the archive has none.
    private mutating func attribute(_ object: ArchivedValue, of entity: String, typePrefix: String, depth: Int)
        throws(ArchiveError) -> AttributeDescription
    {
        try ArchiveBudget.check(depth: depth)
        let name = try object.propertyName
        let code = try object["NSAttributeType"].integer ?? 0
        let type = AttributeType.allCases.first { $0.coreDataCode == code } ?? .undefined
        var attribute = try AttributeDescription(name: name, type: type, isOptional: object["NSIsOptional"].isTrue)
        attribute.isTransient = try object["NSIsTransient"].isTrue
        guard type != .undefined || attribute.isTransient else {
            throw .malformed("\(entity).\(name) has the attribute type \(code), which is not known")
        }
        attribute.renamedFrom = try object.earlierNames(than: name)
        attribute.traits.versionHashModifier = try object["NSVersionHashModifier"].string
        let flags = try object["NSFlagsKey"].integer ?? 0
        attribute.allowsExternalStorage = flags & Self.externalStorageFlag != 0
        attribute.preservesValueAfterDeletion = flags & Self.preserveAfterDeletionFlag != 0

        switch type {
        case .transformable:
            attribute.valueTransformerName = try object["NSValueTransformerName"].string
            attribute.customClassName = try object["NSAttributeValueClassName"].string
        case .composite:
            let typeName = typePrefix + name.prefix(1).uppercased() + name.dropFirst()
            var members: [AttributeDescription] = []
            for member in try object["NSCompositeElements"].members {
                members.append(try self.attribute(member, of: entity, typePrefix: typeName, depth: depth + 1))
            }
            attribute.compositeName = addComposite(named: typeName, members: members)
        case .undefined:
            break
        default:
            attribute.defaultValue = try object["NSDefaultValue"].value(of: type)
            for predicate in try object["NSValidationPredicates"].members { try attribute.adoptRule(predicate) }
        }
        let expression = try object["NSDerivationExpression"]
        if !expression.isNull {
            attribute.derivation = try expression.derivation
            inexactEntities.insert(entity)
        }
        return attribute
    }

    private mutating func addComposite(named name: String, members: [AttributeDescription]) -> String {
        let freeName = typeNames.contains(name) ? "\(name)\(typeNames.count)" : name
        typeNames.insert(freeName)
        description.composites.append(CompositeDescription(name: freeName, attributes: members))
        return freeName
    }

    private func relationship(_ object: ArchivedValue) throws(ArchiveError) -> RelationshipDescription {
        let minCount = try Int(clamping: object["NSMinCount"].integer ?? 0)
        let maxCount = try Int(clamping: object["NSMaxCount"].integer ?? 0)
        let rule = try object["NSDeleteRule"].integer ?? 0
        let inverse = try object["NSInverseRelationship"]
        let destination = try object["NSDestinationEntity"]
        var link = try RelationshipDescription(
            name: object.propertyName,
            destination: destination.isNull
                ? object.requiredString("_NSDestinationEntityName") : destination.requiredString("NSEntityName"),
            inverse: inverse.isNull ? object["_NSInverseRelationshipName"].string : inverse.propertyName,
            isToMany: maxCount != 1, isOptional: object["NSIsOptional"].isTrue,
            deleteRule: DeleteRule.allCases.first { $0.coreDataCode == rule } ?? .nullify)
        link.isTransient = try object["NSIsTransient"].isTrue
        link.renamedFrom = try object.earlierNames(than: link.name)
        link.traits.versionHashModifier = try object["NSVersionHashModifier"].string

        // As when Xcode's XML is read, what only the version hash heeds goes among the settings.
        if try object["NSIsOrdered"].isTrue {
            if link.isToMany { link.isOrdered = true } else { link.traits.xcodeSettings["ordered"] = "YES" }
        }
        if link.isToMany, minCount > 0 {
            link.minCount = minCount
        } else if minCount != 0 {
            link.traits.xcodeSettings["minCount"] = String(minCount)
        }
        if maxCount > 1 { link.maxCount = maxCount }
        if maxCount < 0 { link.traits.xcodeSettings["maxCount"] = String(maxCount) }
        return link
    }

    /// Nil for an index on an expression, which only Core Data can use.
    private func index(_ object: ArchivedValue, among properties: Set<String>) throws(ArchiveError) -> IndexDescription?
    {
        guard let name = try object["NSIndexName"].string, !name.isEmpty else { return nil }
        var index = IndexDescription(name: name, properties: [])
        for archived in try object["NSIndexElements"].members {
            guard let name = try archived["NSPropertyName"].string, properties.contains(name) else { return nil }
            var element = IndexDescription.Element(property: name)
            element.isDescending = try !archived["NSAscending"].isTrue
            element.isRTree = try archived["NSFetchIndexElementType"].integer == 1
            index.elements.append(element)
        }
        return index.elements.isEmpty ? nil : index
    }
}

extension ArchivedValue {
    fileprivate func requiredString(_ key: String) throws(ArchiveError) -> String {
        guard let text = try self[key].string else { throw .malformed("an object lacks its \(key)") }
        return text
    }

    /// The name of a property, which is given as that, as its description, or as a sub-entity's proxy for it.
    fileprivate var propertyName: String {
        get throws(ArchiveError) {
            if let name = try string { return name }
            let underlying = try self["NSUnderlyingProperty"]
            return try (underlying.isNull ? self : underlying).requiredString("NSPropertyName")
        }
    }

    /// Those of an entity, by name.
    fileprivate var properties: [String: ArchivedValue] {
        get throws(ArchiveError) {
            var result: [String: ArchivedValue] = [:]
            for entry in try self["NSProperties"].entries { result[try entry.key.propertyName] = entry.value }
            return result
        }
    }

    /// The renaming identifier, which is the name itself unless the model gives one.
    fileprivate func earlierNames(than name: String) throws(ArchiveError) -> [String] {
        guard let earlier = try self["NSRenamingIdentifier"].string, earlier != name, !earlier.isEmpty else {
            return []
        }
        return [earlier]
    }
}
