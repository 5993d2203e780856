import ModelGenChanges

/// The versions of a model, oldest first.
///
/// A store that is current is recognized by the digests alone, so opening it reads no version's model.
package struct ModelHistory: Sendable {
    package let versions: [ModelVersion]
    /// What a store records of each version. Each covers the one before it, so two versions with one model differ.
    private(set) var digests: [String] = []
    private(set) var stepNames: Set<String> = []

    init(_ versions: [ModelVersion]) throws {
        self.versions = versions
        for version in versions {
            digests.append(version.digest ?? Self.digest(of: version, after: digests.last))
            if let name = version.step?.name, !stepNames.insert(name).inserted {
                throw MigrationError([(name, "two steps have this name, and a store could not tell which it has had")])
            }
        }
    }

    private static func digest(of version: ModelVersion, after previous: String?) -> String {
        var parts = [previous ?? "", version.step?.name ?? ""] + version.dropped.sorted() + [""]
        parts += version.replaced.sorted()
        if case .whole(let model) = version.content { parts.append(model.canonicalText) }
        return String(stableHash(of: parts.joined(separator: "\0")), radix: 16)
    }

    /// Each version's model.
    package func models() throws -> [StoredModel] {
        var models: [StoredModel] = []
        for version in versions {
            switch version.content {
            case .whole(let model):
                models.append(model)
            case .changes(let json, let removed, let swiftTypes):
                let (changes, diagnostics) = ModelJSON.read(Array(json.utf8), file: nil)
                guard var model = changes else { throw ModelError(diagnostics) }
                let outdated = Set(removed + model.entities.map(\.name))
                model.entities += models.last?.description.entities.filter { !outdated.contains($0.name) } ?? []
                models.append(StoredModel(model, swiftTypes: swiftTypes))
            }
        }
        return models
    }
}
