/// A model and the classes of its entities. A generated schema has one as its `model`.
public final class ManagedObjectModel: Sendable {
    package let schema: _Schema
    package let prepared: Result<PreparedModel, any Error>

    /// A model written by hand. An entity that `classes` does not name has plain `ManagedObject`s.
    ///
    /// Its errors are thrown when a container is made with it.
    public convenience init(_ description: ModelDescription, classes: [String: ManagedObject.Type] = [:]) {
        self.init(_schema: _Schema(description, classes: classes, transformables: [:]))
    }

    /// For generated code.
    @_spi(Generated) public init(_schema schema: _Schema) {
        self.schema = schema
        prepared = Result { try PreparedModel(schema) }
    }
}
