/// What a container may do to bring an existing store to its model.
///
/// Changes that lose nothing need no permission. Names that do not apply to the store at hand are ignored, so one
/// policy serves the stores of every earlier release of an app.
public struct MigrationPolicy: Sendable {
    struct Step {
        let name: String
        let replaced: [String]
        let body: @Sendable (MigrationStep) throws -> Void
    }

    typealias Observer = @Sendable (MigrationProgress) throws -> Void

    private(set) var allowedLosses: Set<String> = []
    private(set) var steps: [Step] = []
    private(set) var observers: [Observer] = []
    private var converters: [String: [Converter]] = [:]

    /// Migrates where nothing is lost, and refuses otherwise.
    public static let inferred: MigrationPolicy = MigrationPolicy()

    /// Also accepts the changes to these entities and properties, such as `"Commit.url"`, whatever they lose.
    public static func allowingLoss(of subjects: [String]) -> MigrationPolicy { inferred.allowingLoss(of: subjects) }

    /// Also accepts the changes to these entities and properties, such as `"Commit.url"`, whatever they lose.
    public func allowingLoss(of subjects: [String]) -> MigrationPolicy {
        changed { $0.allowedLosses.formUnion(subjects) }
    }

    /// Gives an attribute its values where its type has changed, and its missing ones where it has become required.
    ///
    /// `attribute` is the new name, such as `"Commit.size"`. The closure runs only on a store in which the attribute's
    /// type is `Old`, so an attribute can have one for each type that it has had. Unless `Old` is optional, nil stays
    /// nil. If `convert` throws, the store is left as it was.
    public static func converting<Old: AttributeValue, New: AttributeValue>(
        _ attribute: String, _ convert: @escaping @Sendable (Old) throws -> New
    ) -> MigrationPolicy {
        inferred.converting(attribute, convert)
    }

    /// Adds a conversion, as the static method of the same name describes.
    public func converting<Old: AttributeValue, New: AttributeValue>(
        _ attribute: String, _ convert: @escaping @Sendable (Old) throws -> New
    ) -> MigrationPolicy {
        changed { $0.converters[attribute, default: []].append(Converter(attribute, values: convert)) }
    }

    /// Converts from or to a transformable, whose side of the closure has its `Codable` type.
    @_disfavoredOverload
    public static func converting<Old: Decodable & SendableMetatype, New: Encodable & SendableMetatype>(
        _ attribute: String, _ convert: @escaping @Sendable (Old) throws -> New
    ) -> MigrationPolicy {
        inferred.converting(attribute, convert)
    }

    /// Adds a conversion from or to a transformable, whose side of the closure has its `Codable` type.
    @_disfavoredOverload
    public func converting<Old: Decodable & SendableMetatype, New: Encodable & SendableMetatype>(
        _ attribute: String, _ convert: @escaping @Sendable (Old) throws -> New
    ) -> MigrationPolicy {
        changed { $0.converters[attribute, default: []].append(Converter(attribute, codables: convert)) }
    }

    /// Adds code that moves or mends data, once in a store's life, after the steps that were added before it.
    ///
    /// It runs inside the migration's transaction, even if the model is unchanged. A new store records it without
    /// running it. A store that has recorded a step is refused by a policy that lacks it.
    ///
    /// - Parameters:
    ///   - name: What the store records. Never change or reuse it.
    ///   - subjects: The entities and properties, such as `"Book.publisher"`, whose data the step carries over. Their
    ///     loss is accepted when it runs. If it names any, a store that has none of them records it without running it.
    ///   - body: The step. If it throws, the store is left as it was.
    public func step(
        _ name: String, replacing subjects: [String] = [], _ body: @escaping @Sendable (MigrationStep) throws -> Void
    ) -> MigrationPolicy {
        changed { $0.steps.append(Step(name: name, replaced: subjects, body: body)) }
    }

    /// Calls `observer` as a migration goes on, on its thread, and not at all if the store needs none.
    ///
    /// If `observer` throws, the store is left as it was.
    public func reportingProgress(_ observer: @escaping @Sendable (MigrationProgress) throws -> Void) -> MigrationPolicy
    {
        changed { $0.observers.append(observer) }
    }

    /// The conversions for an attribute that the store has as `type`, or does not have. Those for a transformable's
    /// very type come first; another may still decode it, since an app need not keep an old type under its name.
    func converters(of attribute: String, from type: AttributeType?, swiftType: String? = nil) -> [Converter] {
        let all = converters[attribute, default: []].filter { type.map($0.reads.contains) ?? true }
        let names = swiftType.map { [$0, "Optional<\($0)>"] } ?? []
        return all.filter { names.contains($0.swiftType) } + all.filter { !names.contains($0.swiftType) }
    }

    private func changed(_ change: (inout MigrationPolicy) -> Void) -> MigrationPolicy {
        var policy = self
        change(&policy)
        return policy
    }
}
