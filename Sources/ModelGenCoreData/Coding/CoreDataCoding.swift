#if canImport(CoreData)
    import CoreData

    extension NSManagedObjectContext: EntityContext {
        /// The base class of its objects.
        public typealias _Object = NSManagedObject

        /// Snapshots of what the request finds.
        public func fetch<Snapshot: EntitySnapshot>(
            _ request: EntityRequest<Snapshot._Entity>, as type: Snapshot.Type
        ) throws -> [Snapshot] where Snapshot._Entity: _CoreDataEntity {
            try fetch(request).map { (object: Snapshot._Entity) in
                let snapshot = Snapshot(object)
                if let failure = snapshot._storage.keys.failure { throw failure }
                return snapshot
            }
        }
    }

    extension NSManagedObjectContext: GraphContext {
        /// Below the number of values that SQLite binds in one statement on every supported system.
        private static let valuesPerFetch: Int = 30_000

        package func graphSchema(for type: AnyClass) throws -> _Schema {
            guard let generated = type as? any _CoreDataEntity.Type else {
                throw ModelError("\(type) is not a class that modelgen generated")
            }
            return generated._schema
        }

        package func graphSchema(forEntity name: String) -> _Schema? { entityDescription(named: name)?.generatedSchema }

        package func insertObject(of entity: ResolvedEntity) throws -> any GraphObject {
            // Core Data would raise an exception.
            guard entityDescription(named: entity.name) != nil else {
                throw ModelError("the context's model has no entity named '\(entity.name)'")
            }
            return NSEntityDescription.insertNewObject(forEntityName: entity.name, into: self)
        }

        package func deleteObject(_ object: any GraphObject) {
            if let object = object as? NSManagedObject { delete(object) }
        }

        package func findObject(with id: ManagedObjectID) throws -> (any GraphObject)? { try object(with: id) }

        /// A predicate has no tuples, so each part of the key is tested alone, which can find more than was asked for.
        package func findObjects(
            of entity: ResolvedEntity, where key: [ResolvedProperty], isIn values: [Constant]
        ) throws -> [any GraphObject] {
            let starts = Array(stride(from: 0, to: values.count, by: Swift.max(1, key.count)))
            return try batches(of: starts, width: key.count).flatMap { (batch: ArraySlice<Int>) in
                var request = FetchSpecification()
                request.condition = .and(
                    key.indices.map { (part: Int) in
                        .isIn(.path(PropertyPath([key[part].name])), Array(Set(batch.map { values[$0 + part] })), [])
                    })
                return try findObjects(of: entity, matching: request)
            }
        }

        package func findObjects(of entity: ResolvedEntity, matching request: FetchSpecification) throws
            -> [any GraphObject]
        {
            let found: [NSManagedObject] = try objects(of: entity, matching: request)
            return found
        }

        /// From whole objects, since a fetch of dictionaries would miss the unsaved changes.
        package func forEachRow(
            of entity: ResolvedEntity, matching request: FetchSpecification, reading attributes: [ResolvedAttribute],
            _ body: (ManagedObjectID, [StoredValue]) throws -> Void
        ) throws {
            for object in try findObjects(of: entity, matching: request) {
                try body(object._objectID, attributes.map { try object.graphValue(of: $0) })
            }
        }

        package func prefetch(_ relationship: ResolvedRelationship, of objects: [any GraphObject]) throws {
            guard !relationship.isTransient else { return }
            let saved: [NSManagedObject] = objects.compactMap { $0 as? NSManagedObject }.filter { !$0.isInserted }
            for batch in batches(of: saved, width: 1) {
                var request = FetchSpecification()
                request.condition = .isIn(.path(PropertyPath([])), batch.map { .object($0._objectID) }, [])
                request.prefetchPaths = [[relationship.name]]
                _ = try findObjects(of: relationship.owner, matching: request)
            }
        }

        package func settleConflict(over object: any GraphObject) throws -> Bool {
            switch (mergePolicy as? NSMergePolicy)?.mergeType {
            case .mergeByPropertyObjectTrumpMergePolicyType, .overwriteMergePolicyType: return true
            case .mergeByPropertyStoreTrumpMergePolicyType, .rollbackMergePolicyType: return false
            default:
                let reason = "\(type(of: object)) \(object._objectID) has changed since it was copied"
                throw CocoaError(
                    .init(rawValue: NSManagedObjectMergeError), userInfo: [NSLocalizedDescriptionKey: reason])
            }
        }

        /// Core Data posts no notice of a rollback.
        package func nextSaveReceipt() -> SaveReceipt? { nil }

        package func undoingOnFailure<Result>(_ body: (@escaping () -> [any GraphObject]) throws -> Result) throws
            -> Result
        {
            try ChangeJournal.recording(self) { (journal: ChangeJournal) in try body { journal.takeInsertions() } }
        }

        private func batches<Element>(of elements: [Element], width: Int) -> [ArraySlice<Element>] {
            let size = Swift.max(1, Self.valuesPerFetch / Swift.max(1, width))
            return stride(from: 0, to: elements.count, by: size).map { elements[$0...].prefix(size) }
        }

        private func entityDescription(named name: String) -> NSEntityDescription? {
            persistentStoreCoordinator?.managedObjectModel.entitiesByName[name]
                ?? parent?.entityDescription(named: name)
        }
    }

    extension NSManagedObject: GraphObject {
        package func graphEntity() throws -> (entity: ResolvedEntity, schema: _Schema) {
            guard let schema = (type(of: self) as? any _CoreDataEntity.Type)?._schema, let name = entity.name else {
                throw ModelError("\(type(of: self)) is not a class that modelgen generated")
            }
            return (try schema.model.get().requireEntity(named: name), schema)
        }

        package func graphValue(of attribute: ResolvedAttribute) throws -> StoredValue {
            try graphEntity().schema.storedValue(notifyingPrimitive(attribute.name), of: attribute)
        }

        package func setGraphValue(_ value: StoredValue, of attribute: ResolvedAttribute) throws {
            // A transformable whose object is not Codable reads as nil, so for those nil is written regardless.
            let mayHideValue = attribute.type == .transformable && value.isNull
            // A stored value that cannot be read differs from any, so an import mends it.
            let isUnchanged: Bool =
                mayHideValue
                ? notifyingPrimitive(attribute.name) == nil
                : (try? graphValue(of: attribute))?.isSame(as: value) == true
            guard !isUnchanged else { return }
            setNotifyingPrimitive(attribute.name, try graphEntity().schema.coreDataValue(value, of: attribute))
        }

        package func graphID(of relationship: ResolvedRelationship) -> ManagedObjectID? {
            (notifyingPrimitive(relationship.name) as? NSManagedObject)?._objectID
        }

        package func graphMembers(of relationship: ResolvedRelationship) -> [any GraphObject] {
            // Core Data takes a deleted object out of its relationships only later.
            let members: [NSManagedObject] = members(of: relationship).filter { !$0.isDeleted }
            guard relationship.isToMany, !relationship.isOrdered else { return members }
            return members.map { (uri: $0.objectID.uriRepresentation().absoluteString, object: $0) }
                .sorted { $0.uri < $1.uri }.map(\.object)
        }

        package func setGraphMembers(_ new: [any GraphObject], of relationship: ResolvedRelationship, adding: Bool) {
            let current: [NSManagedObject] = members(of: relationship)
            let present = Set(current)
            var wanted: [NSManagedObject] = new.compactMap { $0 as? NSManagedObject }
            if adding { wanted = current + wanted.filter { !present.contains($0) } }
            guard relationship.isOrdered ? wanted != current : Set(wanted) != present else { return }
            let value: Any? =
                relationship.isOrdered
                ? NSOrderedSet(array: wanted) : relationship.isToMany ? NSSet(array: wanted) : wanted.first
            setValue(value, forKey: relationship.name)
        }

        private func members(of relationship: ResolvedRelationship) -> [NSManagedObject] {
            let value: Any? = notifyingPrimitive(relationship.name)
            let members: [Any] =
                (value as? NSOrderedSet)?.array ?? (value as? NSSet)?.allObjects ?? value.map { [$0] } ?? []
            return members.compactMap { $0 as? NSManagedObject }
        }
    }
#endif
