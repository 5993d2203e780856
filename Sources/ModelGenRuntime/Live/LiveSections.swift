import Observation

#if canImport(Combine)
    import Combine
#endif

/// A `LiveResults` that is split into one section for each value of a field.
///
/// The sections are in ascending order of that value, unless the request's first sort is by the field, which then decides.
/// Within a section the objects are in the request's order.
@MainActor
public final class LiveSections<Root: ManagedObject, Value> {
    /// The objects that have one value, as they were when the section was read from its list.
    @MainActor
    public struct Section {
        /// Nil for the objects that have none.
        public let value: Value?
        fileprivate let keys: [Int64]
        fileprivate let list: LiveList
    }

    private let list: LiveList
    private let field: Field<Root, Value>

    /// Which objects are listed, and in what order. Setting it reloads the list at once.
    public var request: EntityRequest<Root> {
        get { EntityRequest(list.access(.request, list.givenRequest)) }
        set { list.setRequest(newValue) }
    }

    /// Why the list could not be brought up to date. It keeps its rows meanwhile, and tries again at the next change.
    public var error: (any Error)? { list.access(.error, list.error) }

    private var groups: [KeyGroup] { list.access(.contents, list.contents) }

    /// Runs the request, and follows it from then on. `context` must stay on the main actor.
    public init(_ request: EntityRequest<Root>, by field: Field<Root, Value>, in context: ManagedObjectContext) throws {
        list = try LiveList(request, section: Root.all().sorted(by: field).specification.sortKeys.first, in: context)
        self.field = field
        #if canImport(Combine)
            list.onChange = { [weak self] in self?.objectWillChange.send() }
        #endif
    }

    /// Splits by a key path, such as `\.year`. A sub-entity names the field itself: `Comic.Fields().year`.
    public convenience init(
        _ request: EntityRequest<Root>, by key: KeyPath<Root.Fields, Field<Root, Value>>,
        in context: ManagedObjectContext
    ) throws where Root: _RootEntity, Root.Fields._Entity == Root {
        try self.init(request, by: request.values(of: key).field, in: context)
    }

    /// Splits by a to-one, such as `\.author`. Each section's value is the ID that it leads to.
    @_disfavoredOverload
    public convenience init<Target>(
        _ request: EntityRequest<Root>, by key: KeyPath<Root.Fields, ToOneField<Root, Target>>,
        in context: ManagedObjectContext
    ) throws where Root: _RootEntity, Root.Fields._Entity == Root, Value == ManagedObjectID {
        try self.init(request, by: request.values(of: key).field, in: context)
    }

    /// Splits by a to-one of a sub-entity, such as `Comic.Fields().artist`.
    @_disfavoredOverload
    public convenience init<Target>(
        _ request: EntityRequest<Root>, by toOne: ToOneField<Root, Target>, in context: ManagedObjectContext
    ) throws where Value == ManagedObjectID {
        try self.init(request, by: toOne.objectID, in: context)
    }
}

extension LiveSections: @MainActor RandomAccessCollection {
    /// Always zero.
    public var startIndex: Int { 0 }

    /// How many sections there are. None is empty.
    public var endIndex: Int { groups.count }

    /// The section at a position.
    public subscript(position: Int) -> Section {
        let group = groups[position]
        return Section(value: field.decode(group.value), keys: group.keys, list: list)
    }
}

extension LiveSections.Section: @MainActor RandomAccessCollection {
    /// Always zero.
    public var startIndex: Int { 0 }

    /// How many objects there are.
    public var endIndex: Int { keys.count }

    /// The object at a position, which is loaded with its neighbours if need be.
    public subscript(position: Int) -> Root { list.object(at: position, of: keys) }
}

@available(macOS 14, iOS 17, tvOS 17, watchOS 10, *)
extension LiveSections: Observable {}

#if canImport(Combine)
    extension LiveSections: ObservableObject {}
#endif
