/// A class whose instances a back end stores. Both back ends' base classes conform; do not adopt it yourself.
public protocol ManagedEntity: AnyObject, SendableMetatype {
    /// For the back ends: the object's ID in the form that they share.
    var _objectID: ManagedObjectID { get }
}

extension ManagedEntity {
    /// For generated code: the class, from inside a nested type that hides its name.
    public typealias _Class = Self

    /// A request for every object of this entity and its sub-entities, to refine or fetch.
    public static func all() -> EntityRequest<Self> { EntityRequest(FetchSpecification()) }
}

extension Identifiable where Self: ManagedEntity {
    /// The same in every context and after every load, unlike Swift's default, which is the instance's address.
    public var id: ManagedObjectID { _objectID }
}
