#if canImport(CoreData)
    import CoreData

    extension EntityRequest where Root: _CoreDataEntity {
        /// The same request for Core Data's own API, such as a fetched results controller.
        ///
        /// It throws for what Core Data cannot run: a sort by a count or by an enum's own order, or an ID that was read from text.
        public var nsFetchRequest: NSFetchRequest<Root> {
            get throws { try specification.fetchRequest(for: Root.resolvedEntity(), in: nil) }
        }
    }

    extension FetchSpecification {
        func fetchRequest<Result: NSManagedObject>(
            for entity: ResolvedEntity, in context: NSManagedObjectContext?
        ) throws -> NSFetchRequest<Result> {
            let request: NSFetchRequest<Result> = NSFetchRequest(entityName: entity.name)
            // To Core Data a limit of 0 is no limit.
            let wanted: Condition = limit == 0 ? .constant(false) : try condition.expanded(for: entity)
            if wanted != .constant(true) { request.predicate = try NSPredicate.predicate(for: wanted, in: context) }
            request.sortDescriptors = try sortKeys.map { (key: SortKey) in
                let path = try PredicateFormat.keyPath(for: key.operand)
                guard entity.attribute(at: key.operand) != nil else {
                    throw ModelError("Core Data cannot sort by '\(path)', which is not an attribute")
                }
                guard key.order == nil else {
                    throw ModelError("Core Data cannot sort '\(path)' by its type's own order; sort by its rawValue")
                }
                guard let name = key.options.sortSelectorName, entity.attribute(at: key.operand)?.type == .string else {
                    return NSSortDescriptor(key: path, ascending: !key.isDescending)
                }
                return NSSortDescriptor(key: path, ascending: !key.isDescending, selector: NSSelectorFromString(name))
            }
            request.fetchLimit = limit ?? 0
            request.fetchOffset = offset
            if !prefetchPaths.isEmpty {
                request.relationshipKeyPathsForPrefetching = prefetchPaths.map { $0.joined(separator: ".") }
            }
            return request
        }
    }

    extension NSPredicate {
        fileprivate static func predicate(for condition: Condition, in context: NSManagedObjectContext?) throws
            -> NSPredicate
        {
            func native(_ constant: Constant) throws -> Any {
                switch constant {
                case .value(let value):
                    return value.coreDataValue ?? NSNull()
                case .object(let id):
                    guard let native = id.coreDataID(in: context) else {
                        throw ModelError("no store is known for the ID \(id)")
                    }
                    // Unsaved objects are tested in memory, where a relationship holds the object and not its ID.
                    return context?.registeredObject(for: native) ?? native
                }
            }
            let rendered = try PredicateFormat(condition)
            let arguments: [Any] = try rendered.arguments.map { (argument: PredicateFormat.Argument) -> Any in
                switch argument {
                case .keyPath(let path): path
                case .constant(let constant): try native(constant)
                case .list(let constants): try constants.map(native)
                }
            }
            return NSPredicate(format: rendered.format, argumentArray: arguments)
        }
    }

    extension ResolvedEntity {
        /// The attribute at the end of a path; nil for any other operand.
        func attribute(at operand: Operand) -> ResolvedAttribute? {
            guard case .path(let path) = operand, let last = path.keys.last else { return nil }
            let owner: ResolvedEntity? = path.keys.dropLast().reduce(self) { (entity: ResolvedEntity?, key: String) in
                (entity?.property(named: key) as? ResolvedRelationship)?.destination
            }
            return owner?.property(named: last) as? ResolvedAttribute
        }
    }
#endif
