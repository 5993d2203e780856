#if canImport(CoreData)
    import CoreData

    extension NSManagedObjectContext {
        private static let accessorErrorKey: String = "modelgen.accessorError"

        /// The first failure of a generated accessor in this context since this was last set to nil.
        ///
        /// A property cannot throw, so a value that it refuses is not set, and a fetched property whose fetch fails is
        /// empty. Each failure is logged, and the first is kept here. The next `save()` that validates an object throws
        /// and clears it, and saves nothing. Use it on the context's queue.
        public var accessorError: (any Error)? {
            get { userInfo.object(forKey: Self.accessorErrorKey) as? any Error }
            set {
                if let newValue {
                    userInfo.setValue(newValue, forKey: Self.accessorErrorKey)
                } else {
                    userInfo.removeObject(forKey: Self.accessorErrorKey)
                }
            }
        }
    }

    extension _CoreDataEntity {
        /// Throws the context's `accessorError`, and clears it.
        ///
        /// Core Data lets only validation refuse a save. So the generated `validateForInsert()` and
        /// `validateForUpdate()` call this, as must one that you write in their place.
        public func validateAccessors() throws {
            guard let failure = managedObjectContext?.accessorError else { return }
            managedObjectContext?.accessorError = nil
            throw failure
        }
    }

    extension NSManagedObject {
        /// Logs a failure, and keeps it for the context's next save to throw.
        func recordFailure(_ message: String) {
            let text = "\(type(of: self)): \(message)"
            logProblem(text)
            guard let context = managedObjectContext, context.accessorError == nil else { return }
            context.accessorError = ModelError(text)
        }

        /// Records a failure only once for the object and the context, or showing the object would fail every save.
        func recordFailureOnce(_ message: String) {
            let key = "modelgen.reported \(objectID.uriRepresentation()) \(message)"
            guard let notes = managedObjectContext?.userInfo, notes.object(forKey: key) == nil else { return }
            notes.setValue(true, forKey: key)
            recordFailure(message)
        }

        /// Has the next save validate an object whose setter has failed, and so changed nothing.
        func requestValidation() {
            guard let key = entity.attributesByName.keys.min() else { return }
            willChangeValue(forKey: key)
            didChangeValue(forKey: key)
        }

        /// What `body` returns, or nil after its error has been recorded.
        func recordingFailure<Value>(_ action: @autoclosure () -> String, _ body: () throws -> Value?) -> Value? {
            do {
                return try body()
            } catch {
                recordFailure("cannot \(action()): \(error)")
                return nil
            }
        }
    }

    func logProblem(_ message: String) {
        NSLog("%@", "modelgen: \(message)")
    }
#endif
