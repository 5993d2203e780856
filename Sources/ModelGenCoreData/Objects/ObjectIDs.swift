#if canImport(CoreData)
    import CoreData

    extension NSManagedObject: ManagedEntity {
        /// For the back ends. A new object gets its permanent ID first, so that the ID stays valid across a save.
        public var _objectID: ManagedObjectID {
            if objectID.isTemporaryID {
                _ = recordingFailure("get a permanent ID") { try managedObjectContext?.obtainPermanentIDs(for: [self]) }
            }
            return ManagedObjectID(objectID)
        }
    }

    extension ManagedObjectID {
        /// The same ID in the form that snapshots and structs hold.
        public init(_ id: NSManagedObjectID) {
            self.init(store: id.uriRepresentation().absoluteString, key: 0, native: id)
        }

        /// Core Data's own ID. For one that was read from text it takes a context whose store it names.
        func coreDataID(in context: NSManagedObjectContext?) -> NSManagedObjectID? {
            if let id = ((native as? ReadingBox)?.native ?? native) as? NSManagedObjectID { return id }
            // Any other kind of URL would raise an exception.
            guard let url = URL(string: store), url.scheme == "x-coredata" else { return nil }
            return context?.persistentStoreCoordinator?.managedObjectID(forURIRepresentation: url)
        }
    }

    extension NSManagedObjectContext {
        /// The object with this ID; nil where there is none, or it is deleted.
        public func object(with id: ManagedObjectID) throws -> NSManagedObject? {
            guard let native = id.coreDataID(in: self) else { return nil }
            do {
                let object: NSManagedObject = try existingObject(with: native)
                return object.isDeleted ? nil : object
            } catch let error as CocoaError where error.code.rawValue == NSManagedObjectReferentialIntegrityError {
                return nil
            }
        }

        /// The object with this ID; nil also where it is of another class.
        public func object<Object: NSManagedObject>(with id: ManagedObjectID, as type: Object.Type) throws -> Object? {
            try object(with: id) as? Object
        }
    }

    extension ToOneField {
        /// Passes objects whose to-one is the object with this ID.
        public static func == (field: Self, id: NSManagedObjectID) -> Filter<Root> { field == ManagedObjectID(id) }

        /// Passes all other objects.
        public static func != (field: Self, id: NSManagedObjectID) -> Filter<Root> { field != ManagedObjectID(id) }

        /// Passes objects whose to-one is the object with one of `ids`.
        @_disfavoredOverload
        public func isIn(_ ids: some Sequence<NSManagedObjectID>) -> Filter<Root> {
            isIn(ids.map { ManagedObjectID($0) })
        }
    }

    extension Field where Value == ManagedObjectID {
        /// Passes objects that have one of `ids`.
        @_disfavoredOverload
        public func isIn(_ ids: some Sequence<NSManagedObjectID>) -> Filter<Root> {
            isIn(ids.map { ManagedObjectID($0) })
        }
    }
#endif
