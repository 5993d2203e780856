#if canImport(CoreData)
    import CoreData

    /// Records what a context's objects were before a piece of work, so that a failure can take back just that work.
    ///
    /// `rollback()` would also drop earlier unsaved changes, and the context's undo manager is the app's. The journal
    /// is used only on the context's queue, where the context posts its changes.
    final class ChangeJournal: @unchecked Sendable {
        private let context: NSManagedObjectContext
        private var inserted: [NSManagedObject] = []
        private var deleted: Set<NSManagedObject> = []
        /// The first value of each property that has changed.
        private var originals: [NSManagedObject: [String: Any]] = [:]
        private var takenCount: Int = 0

        private init(_ context: NSManagedObjectContext) {
            self.context = context
        }

        static func recording<Result>(
            _ context: NSManagedObjectContext, _ body: (ChangeJournal) throws -> Result
        ) throws -> Result {
            // Earlier changes are posted now, so that they are not taken for this work's.
            context.processPendingChanges()
            let journal = ChangeJournal(context)
            let center: NotificationCenter = .default
            let observer: any NSObjectProtocol = center.addObserver(
                forName: NSManagedObjectContext.didChangeObjectsNotification, object: context, queue: nil
            ) { journal.record($0.userInfo ?? [:]) }
            defer { center.removeObserver(observer) }
            do {
                return try body(journal)
            } catch {
                journal.undo()
                throw error
            }
        }

        /// The objects that have been inserted since the last call.
        func takeInsertions() -> [NSManagedObject] {
            context.processPendingChanges()
            defer { takenCount = inserted.count }
            return inserted.dropFirst(takenCount).filter(\.isInserted)
        }

        private func record(_ changes: [AnyHashable: Any]) {
            func objects(_ key: String) -> Set<NSManagedObject> { changes[key] as? Set<NSManagedObject> ?? [] }
            // One that an inner journal has brought back is posted as inserted, but is not new.
            inserted += objects(NSInsertedObjectsKey).filter { deleted.remove($0) == nil }
            deleted.formUnion(objects(NSDeletedObjectsKey))
            for object in objects(NSUpdatedObjectsKey).union(objects(NSDeletedObjectsKey)) {
                originals[object, default: [:]].merge(object.changedValuesForCurrentEvent()) { first, _ in first }
            }
        }

        private func undo() {
            context.processPendingChanges()
            let new = Set(inserted)
            let changed: [NSManagedObject: [String: Any]] = originals.filter { !new.contains($0.key) }
            for object in deleted.subtracting(new) { context.insert(object) }
            for object in new where object.isInserted {
                // Unlinked first, so that no delete rule reaches an object that was there before.
                for key in object.entity.relationshipsByName.keys { object.setValue(nil, forKey: key) }
                context.delete(object)
            }
            for (object, values) in changed {
                for (key, value) in values {
                    let original: Any? = value is NSNull ? nil : value
                    if object.entity.relationshipsByName[key] == nil {
                        object.setNotifyingPrimitive(key, original)
                    } else {
                        object.setValue(original, forKey: key)
                    }
                }
            }
            context.processPendingChanges()
            // Only a refresh makes an object stop counting as changed, and it would drop transient values.
            for object in changed.keys
            where !object.isInserted && !object.hasPersistentChangedValues
                && !object.entity.properties.contains(where: \.isTransient)
            {
                context.refresh(object, mergeChanges: false)
            }
        }
    }
#endif
