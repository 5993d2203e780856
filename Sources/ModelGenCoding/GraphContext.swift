/// The context of either back end, which JSON and structs are saved into. Do not adopt it yourself.
public protocol EntityContext: AnyObject {
    /// The base class of its objects.
    associatedtype _Object: ManagedEntity
}

/// All that JSON and structs need from a back end's context.
///
/// Importing and exporting are written once, over this protocol and `GraphObject`. The runtime's context and Core
/// Data's adopt them, and speak in the model's resolved properties and in `StoredValue`s. Nothing here saves.
package protocol GraphContext: EntityContext {
    /// The schema to look for a class in. On Core Data one context can serve several.
    func graphSchema(for type: AnyClass) throws -> _Schema

    /// The schema to look for an entity in; nil where it is known that none has it.
    func graphSchema(forEntity name: String) -> _Schema?

    func insertObject(of entity: ResolvedEntity) throws -> any GraphObject

    func deleteObject(_ object: any GraphObject)

    /// Nil where there is none, or it is deleted.
    func findObject(with id: ManagedObjectID) throws -> (any GraphObject)?

    /// The objects, saved or not, whose `key` is one of some distinct tuples, and perhaps others, by a few statements.
    ///
    /// `values` holds the tuples end to end.
    func findObjects(
        of entity: ResolvedEntity, where key: [ResolvedProperty], isIn values: [Constant]
    ) throws -> [any GraphObject]

    func findObjects(of entity: ResolvedEntity, matching request: FetchSpecification) throws -> [any GraphObject]

    /// Hands over the ID of each object that the request finds, and its values of these stored attributes.
    func forEachRow(
        of entity: ResolvedEntity, matching request: FetchSpecification, reading attributes: [ResolvedAttribute],
        _ body: (ManagedObjectID, [StoredValue]) throws -> Void
    ) throws

    /// Loads a to-many of all these objects at once, ahead of changing it in each.
    func prefetch(_ relationship: ResolvedRelationship, of objects: [any GraphObject]) throws

    /// Whether a snapshot's or a struct's edit replaces one that was made to its object since, by the context's merge policy.
    ///
    /// Under the default policy it throws the back end's own error for a conflict.
    func settleConflict(over object: any GraphObject) throws -> Bool

    /// The receipt for the unsaved changes; nil where the back end cannot tell a save from a rollback.
    func nextSaveReceipt() -> SaveReceipt?

    /// Undoes every change that `body` made if it throws. Calls nest.
    ///
    /// Each call of the function that `body` is given returns the objects that have been inserted since the last.
    func undoingOnFailure<Result>(_ body: (@escaping () -> [any GraphObject]) throws -> Result) throws -> Result
}

/// All that JSON and structs need from a back end's objects. Setting what is there already changes nothing.
package protocol GraphObject: ManagedEntity {
    func graphEntity() throws -> (entity: ResolvedEntity, schema: _Schema)

    func graphValue(of attribute: ResolvedAttribute) throws -> StoredValue

    /// The value is of the attribute's type.
    func setGraphValue(_ value: StoredValue, of attribute: ResolvedAttribute) throws

    /// The ID of a to-one's object, which is not loaded.
    func graphID(of relationship: ResolvedRelationship) -> ManagedObjectID?

    /// None or one for a to-one. Those of an unordered to-many come in an order that is the same each time.
    func graphMembers(of relationship: ResolvedRelationship) throws -> [any GraphObject]

    /// The members are distinct. With `adding`, a to-many keeps those that it has.
    func setGraphMembers(_ members: [any GraphObject], of relationship: ResolvedRelationship, adding: Bool)
}

extension EntityContext {
    func graph() throws(ModelError) -> any GraphContext {
        guard let graph = self as? any GraphContext else {
            throw ModelError("\(Self.self) is not a back end's context")
        }
        return graph
    }
}

extension ManagedEntity {
    func graphObject() throws(ModelError) -> any GraphObject {
        guard let object = self as? any GraphObject else { throw ModelError("\(Self.self) is not a managed object") }
        return object
    }
}

extension _Schema {
    func requireEntity(for type: AnyClass) throws(ModelError) -> ResolvedEntity {
        let name = try model.get().description.name
        guard let entity = entity(for: type) else { throw ModelError("\(type) is not a class of the model \(name)") }
        return entity
    }
}
