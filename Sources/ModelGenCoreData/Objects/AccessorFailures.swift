#if canImport(CoreData)
    import CoreData

    extension NSManagedObjectContext {
        private static let accessorErrorKey: String = "modelgen.accessorError"

        /// The first failure of a generated accessor in this context since this was last set to nil.
        ///
        /// A property cannot throw, so a transformable that does not decode reads as nil, one that does not encode stays
        /// as it was, and a fetched property whose fetch fails is empty. Each is logged, and the first is kept here.
        /// `saveCheckingAccessors()` throws it. Use it on the context's queue.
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

        /// Saves, unless there is an `accessorError`: it then throws that, clears it, and saves nothing.
        public func saveCheckingAccessors() throws {
            guard let error = accessorError else { return try save() }
            accessorError = nil
            throw error
        }
    }

    extension NSManagedObject {
        /// Only an override in the class could fail Core Data's own save, so the failure is logged and kept instead.
        func recordFailure(_ message: String) {
            let text = "\(type(of: self)): \(message)"
            logProblem(text)
            guard let context = managedObjectContext, context.accessorError == nil else { return }
            context.accessorError = ModelError(text)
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
