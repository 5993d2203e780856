#if canImport(CoreData)
    import CoreData

    extension NSManagedObjectContext {
        private static let accessorErrorKey: String = "modelgen.accessorError"

        /// The first failure of a generated accessor in this context since this was last set to nil.
        ///
        /// A property cannot throw, so a value that it refuses is not set, and a fetched property whose fetch fails is
        /// empty. Each failure is logged, and the first is kept here. The next `save()` throws and clears it, and saves
        /// nothing. Use it on the context's queue.
        public var accessorError: (any Error)? {
            get { userInfo.object(forKey: Self.accessorErrorKey) as? any Error }
            set {
                if let newValue {
                    _ = Self.checkEverySave
                    userInfo.setValue(newValue, forKey: Self.accessorErrorKey)
                } else {
                    userInfo.removeObject(forKey: Self.accessorErrorKey)
                }
            }
        }

        /// Puts `saveUnlessAccessorFailed(_:)` in the place of `save()`, at the first failure in the process.
        ///
        /// Core Data lets only an object's validation methods refuse a save, and those are the app's to override.
        private static let checkEverySave: Void = {
            guard
                let own = class_getInstanceMethod(NSManagedObjectContext.self, NSSelectorFromString("modelgen_save:")),
                let original = class_getInstanceMethod(NSManagedObjectContext.self, NSSelectorFromString("save:"))
            else { return }
            method_exchangeImplementations(original, own)
        }()

        @objc(modelgen_save:) private dynamic func saveUnlessAccessorFailed(_ error: NSErrorPointer) -> Bool {
            // The two have changed places, so this call runs Core Data's own.
            guard let failure = accessorError else { return saveUnlessAccessorFailed(error) }
            accessorError = nil
            error?.pointee = failure as NSError
            return false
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
