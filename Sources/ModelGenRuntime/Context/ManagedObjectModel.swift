/// A model, the classes of its entities, and the versions that led to it. A generated schema has one as its `model`.
public final class ManagedObjectModel: Sendable {
    package let schema: _Schema
    package let prepared: Result<PreparedModel, any Error>

    /// A model written by hand. An entity that `classes` does not name has plain `ManagedObject`s.
    ///
    /// `versions` are those that have shipped, oldest first. The last is usually `description` itself. Any errors are
    /// thrown when a container is made with the model.
    public convenience init(
        _ description: ModelDescription, classes: [String: ManagedObject.Type] = [:], versions: [ModelVersion] = []
    ) {
        self.init(_schema: _Schema(description, classes: classes, transformables: [:]), versions: versions)
    }

    /// For generated code.
    @_spi(Generated) public init(_schema schema: _Schema, versions: [ModelVersion] = []) {
        self.schema = schema
        prepared = Result { try PreparedModel(schema, versions: versions) }
    }

    /// For generated code: the model of the last of these versions, which has no classes.
    @_spi(Generated) public init(_lastOf versions: ArraySlice<ModelVersion>) {
        let last = Result { try ModelHistory(Array(versions)).models().last?.description }
        let schema = _Schema((try? last.get()) ?? ModelDescription(name: "Store", entities: []))
        self.schema = schema
        prepared = last.flatMap { _ in Result { try PreparedModel(schema, versions: Array(versions)) } }
    }
}
