typealias Context = ManagedObjectContext

func makeContext() throws -> Context { try PersistentContainer(model: LibrarySchema.model).newContext() }
