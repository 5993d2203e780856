#if canImport(CoreData)
    import CoreData
    import ModelGenCoreDataModel

    extension NSManagedObjectModel {
        /// For generated code: the model, built so that its version hashes are those of Xcode's compiled one.
        @_spi(Generated) public static func _model(of schema: _Schema) -> NSManagedObjectModel {
            switch schema.model {
            case .success(let model): ModelBuilder(schema: schema, resolved: model).build()
            // The generator checked the model, so its file has been edited by hand.
            case .failure(let error):
                fatalError("The generated schema is damaged; generate it again.\n\(error)")
            }
        }
    }

    /// Copies a `CoreDataModel` into Core Data's classes, in the order that they need: properties, references, and
    /// indexes last. It decides nothing, because only a Mac can run it.
    private struct ModelBuilder {
        private let schema: _Schema
        private let resolved: ResolvedModel
        private let model: CoreDataModel
        private let entities: [String: NSEntityDescription]

        init(schema: _Schema, resolved: ResolvedModel) {
            self.schema = schema
            self.resolved = resolved
            self.model = CoreDataModel(resolved)
            self.entities = Dictionary(uniqueKeysWithValues: model.entities.map { ($0.name, NSEntityDescription()) })
        }

        func build() -> NSManagedObjectModel {
            // Only a schema from an earlier generator can hold any.
            for refusal in model.refusals { logProblem("\(refusal.message). It is left out of the model") }
            let pairs = model.entities.compactMap { entity in entities[entity.name].map { (entity, $0) } }
            let children = Dictionary(grouping: pairs) { $0.0.parent }
            for (entity, native) in pairs { copy(entity, to: native) }
            for (entity, native) in pairs { native.subentities = children[entity.name]?.map(\.1) ?? [] }
            for (entity, _) in pairs { linkRelationships(of: entity) }

            let result = NSManagedObjectModel()
            result.entities = pairs.map(\.1)
            result.versionIdentifiers = Set(model.versionIdentifiers.map { AnyHashable($0) })
            for (entity, native) in pairs where !entity.uniquenessConstraints.isEmpty {
                native.uniquenessConstraints = entity.uniquenessConstraints
            }
            for (entity, native) in pairs where !entity.indexes.isEmpty {
                native.indexes = entity.indexes.map { index($0, of: entity.name) }
            }
            for configuration in model.configurations {
                let members = configuration.entities.compactMap { entities[$0] }
                result.setEntities(members, forConfigurationName: configuration.name)
            }
            for request in model.fetchRequests {
                result.setFetchRequestTemplate(fetchRequest(request), forName: request.name)
            }
            return result
        }

        private func copy(_ entity: CoreDataModel.Entity, to native: NSEntityDescription) {
            let managedClass: AnyClass? = model.managedClass(
                of: entity, generated: schema.classes, classNamed: NSClassFromString)
            native.name = entity.name
            native.managedObjectClassName = NSStringFromClass(managedClass ?? NSManagedObject.self)
            native.isAbstract = entity.isAbstract
            native.userInfo = entity.userInfo
            native.versionHashModifier = entity.versionHashModifier
            if let identifier = entity.renamingIdentifier { native.renamingIdentifier = identifier }
            native.properties = entity.properties.map { property($0, of: resolved.entity(named: entity.name)) }
        }

        /// `owner` is nil for a member of a composite.
        private func property(_ property: CoreDataModel.Property, of owner: ResolvedEntity?) -> NSPropertyDescription {
            switch property.kind {
            case .attribute(let attribute):
                return filled(NSAttributeDescription(), with: attribute, of: property, in: owner)
            case .derived(let attribute, let derivation):
                let native = filled(NSDerivedAttributeDescription(), with: attribute, of: property, in: owner)
                native.derivationExpression = NSExpression(format: derivation.format, argumentArray: [])
                return native
            case .composite(let attribute, let members):
                guard #available(macOS 14, iOS 17, tvOS 17, watchOS 10, *) else {
                    fatalError("Core Data has composite attributes from iOS 17 and macOS 14 on.")
                }
                let native = filled(NSCompositeAttributeDescription(), with: attribute, of: property, in: owner)
                // Last, since Core Data then compares the members' flags with the composite's.
                native.elements = members.compactMap { self.property($0, of: nil) as? NSAttributeDescription }
                return native
            case .relationship(let relationship):
                let native = filled(NSRelationshipDescription(), with: property)
                native.destinationEntity = entities[relationship.destination]
                native.minCount = relationship.minCount
                native.maxCount = relationship.maxCount
                native.isOrdered = relationship.isOrdered
                if let rule = NSDeleteRule(rawValue: relationship.deleteRuleCode) { native.deleteRule = rule }
                return native
            case .fetched(let request):
                let native = filled(NSFetchedPropertyDescription(), with: property)
                native.fetchRequest = fetchRequest(request)
                return native
            }
        }

        private func filled<Native: NSPropertyDescription>(_ native: Native, with property: CoreDataModel.Property)
            -> Native
        {
            native.name = property.name
            native.isOptional = property.isOptional
            native.userInfo = property.userInfo
            if property.isTransient { native.isTransient = true }
            if property.isIndexedBySpotlight { native.isIndexedBySpotlight = true }
            if let modifier = property.versionHashModifier { native.versionHashModifier = modifier }
            if let identifier = property.renamingIdentifier { native.renamingIdentifier = identifier }
            return native
        }

        private func filled<Native: NSAttributeDescription>(
            _ empty: Native, with attribute: CoreDataModel.Attribute, of property: CoreDataModel.Property,
            in owner: ResolvedEntity?
        ) -> Native {
            let native = filled(empty, with: property)
            if let type = attribute.typeCode.flatMap(NSAttributeType.init(rawValue:)) { native.attributeType = type }
            if let stored = attribute.defaultValue, let value = nativeValue(stored, named: property.name, in: owner) {
                native.defaultValue = value
            }
            if let name = attribute.valueTransformerName { native.valueTransformerName = name }
            if let name = attribute.valueClassName { native.attributeValueClassName = name }
            if attribute.allowsExternalStorage { native.allowsExternalBinaryDataStorage = true }
            if attribute.preservesValueAfterDeletion { native.preservesValueInHistoryOnDeletion = true }
            if attribute.allowsCloudEncryption { native.allowsCloudEncryption = true }
            if !attribute.validationRules.isEmpty { setValidation(attribute.validationRules, on: native) }
            return native
        }

        private func nativeValue(_ value: StoredValue, named name: String, in owner: ResolvedEntity?) -> Any? {
            guard let attribute = owner?.property(named: name) as? ResolvedAttribute else { return value.coreDataValue }
            do {
                return try schema.coreDataValue(value, of: attribute)
            } catch {
                logProblem("the default of \(attribute.qualifiedName) is left out: \(error)")
                return nil
            }
        }

        /// A warning that is a number becomes the error's code. Swift's signature takes only text, hence the selector.
        private func setValidation(_ rules: [ValidationRule], on native: NSAttributeDescription) {
            let predicates = rules.map {
                NSPredicate(format: $0.format, argumentArray: [$0.argument.coreDataValue ?? NSNull()])
            }
            _ = native.perform(
                NSSelectorFromString("setValidationPredicates:withValidationWarnings:"), with: predicates,
                with: rules.map { NSNumber(value: Int64($0.errorCode)) })
        }

        private func linkRelationships(of entity: CoreDataModel.Entity) {
            for property in entity.properties {
                guard case .relationship(let link) = property.kind, let inverse = link.inverse else { continue }
                let native = nativeProperty(property.name, of: entity.name) as? NSRelationshipDescription
                native?.inverseRelationship =
                    nativeProperty(inverse, of: link.destination) as? NSRelationshipDescription
            }
        }

        /// An inherited property is taken from the entity that declares it.
        private func nativeProperty(_ name: String, of entity: String) -> NSPropertyDescription? {
            guard let owner = resolved.entity(named: entity)?.property(named: name)?.owner else { return nil }
            return entities[owner.name]?.properties.first { $0.name == name }
        }

        private func fetchRequest(_ request: CoreDataModel.FetchRequest) -> NSFetchRequest<any NSFetchRequestResult> {
            let native = NSFetchRequest<any NSFetchRequestResult>()
            native.entity = entities[request.entity]
            native.predicate = request.predicate.map { NSPredicate(format: $0, argumentArray: []) }
            native.fetchLimit = request.limit
            native.fetchBatchSize = request.batchSize
            native.resultType = NSFetchRequestResultType(rawValue: request.resultTypeCode)
            return native
        }

        private func index(_ index: CoreDataModel.Index, of entity: String) -> NSFetchIndexDescription {
            let properties = entities[entity]?.propertiesByName ?? [:]
            let elements = index.elements.compactMap { element -> NSFetchIndexElementDescription? in
                guard let property = properties[element.property] else { return nil }
                let native = NSFetchIndexElementDescription(
                    property: property, collationType: index.isRTree ? .rTree : .binary)
                native.isAscending = element.isAscending
                return native
            }
            let native = NSFetchIndexDescription(name: index.name, elements: elements)
            native.partialIndexPredicate = index.partialPredicate.map { NSPredicate(format: $0, argumentArray: []) }
            return native
        }
    }
#endif
