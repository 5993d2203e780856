import ModelGenCoreDataHashes
import ModelGenCoreDataModel

/// Finds the model that wrote a store. The store's version hashes say which that is, and nothing else is trusted.
struct StoreModel {
    let catalog: SourceCatalog

    private var path: String { catalog.database.path }

    /// The store's entities as one of `candidates` has them, or else as its cache does.
    ///
    /// The app's own model is the better one where it matches: a migration from it has nothing to do.
    func find(among candidates: [ResolvedModel]) throws -> ResolvedModel {
        let hashed = candidates.map { (model: $0, hashes: VersionHashes(CoreDataModel($0)).entities) }
        let wanted = catalog.hashes
        if let match = hashed.first(where: { candidate in wanted.allSatisfy { candidate.hashes[$0] == $1 } }) {
            return try assemble(wanted.keys.map { ($0, match.model) })
        }
        if let cached = try cached() { return cached }

        // A store may come from several models merged.
        let origins = wanted.compactMap { name, hash in
            hashed.first { $0.hashes[name] == hash }.map { (name, $0.model) }
        }
        guard origins.count < wanted.count else { return try assemble(origins) }
        let names = Set(wanted.keys).subtracting(origins.map(\.0)).sorted().joined(separator: ", ")
        let reason = candidates.isEmpty ? "its entities are" : "no model given has its version of"
        throw CoreDataImportError(
            .modelMismatch, path: path,
            detail: "it caches no model, and \(reason) \(names); give the version of the model that wrote it")
    }

    private func assemble(_ origins: [(entity: String, model: ResolvedModel)]) throws -> ResolvedModel {
        var description = ModelDescription(name: origins.first?.model.description.name ?? "Model", entities: [])
        let named = origins.compactMap { $0.model.entity(named: $0.entity) }
        for entity in named.sorted(by: { ($0.index, $0.name) < ($1.index, $1.name) }) {
            var copy = entity.description
            // They may lead to an entity that the store lacks, and they store nothing.
            copy.fetchedProperties = []
            copy.relationships.removeAll { catalog.hashes[$0.destination] == nil }
            description.entities.append(copy)
        }
        for composite in origins.sorted(by: { $0.entity < $1.entity }).flatMap(\.model.description.composites)
        where !description.composites.contains(where: { $0.name == composite.name }) {
            description.composites.append(composite)
        }
        let model = try ResolvedModel(description)
        try requireHashes(of: model, subject: "the models given, once merged,", excusing: [])
        return model
    }

    /// Nil where the store caches none.
    private func cached() throws -> ResolvedModel? {
        guard let compressed = try catalog.cachedModel() else { return nil }
        let cache: CachedModel
        let model: ResolvedModel
        do {
            cache = try CachedModel(archive: compressed.inflated(), name: modelName)
            model = try ResolvedModel(cache.description)
        } catch let error as ArchiveError {
            throw error.located(in: path, subject: "its cached model")
        } catch {
            throw CoreDataImportError(.damaged, path: path, detail: "its cached model: \(error)")
        }
        let excused = model.entities.filter { entity in
            entity.lineage.contains { cache.inexactEntities.contains($0.name) || Self.hasUnconfirmedHash($0) }
        }
        try requireHashes(of: model, subject: "its cached model", excusing: Set(excused.map(\.name)))
        return try Self.withoutRefusedRules(model)
    }

    /// The file's name, as far as that can start a Swift type's.
    private var modelName: String {
        let stem = URL(fileURLWithPath: path).deletingPathExtension().lastPathComponent
        let name = stem.filter { $0.isASCII && ($0.isLetter || $0.isNumber) }.drop { $0.isNumber }
        return name.isEmpty ? "Model" : name.prefix(1).uppercased() + name.dropFirst()
    }

    private func requireHashes(of model: ResolvedModel, subject: String, excusing excused: Set<String>) throws {
        let stored = VersionHashes(entities: catalog.hashes, checksum: "")
        let differing = VersionHashes(CoreDataModel(model)).entities(differingFrom: stored).filter {
            !excused.contains($0) || catalog.hashes[$0] == nil
        }
        guard !differing.isEmpty else { return }
        throw CoreDataImportError(
            .modelMismatch, path: path,
            detail: "\(subject) and its version hashes differ in \(differing.joined(separator: ", "))")
    }

    /// Whether its hash follows a rule that too few real stores confirm. A difference may then be ours, so the cache is
    /// believed. The tables must still bear it out.
    private static func hasUnconfirmedHash(_ entity: ResolvedEntity) -> Bool {
        entity.description.versionHashModifier != nil || entity.description.unique.contains { $0 != $0.sorted() }
            || entity.ownAttributes.contains { $0.type == .composite }
            || entity.ownRelationships.contains { $0.inverse === $0 || $0.traits.versionHashModifier != nil }
    }

    /// The model without the derivations and patterns for which the runtime would refuse it. The values stay.
    private static func withoutRefusedRules(_ model: ResolvedModel) throws -> ResolvedModel {
        func dropRefusedPattern(_ attribute: inout AttributeDescription) {
            guard attribute.pattern != nil, (try? WholePattern(of: attribute, in: "")) == nil else { return }
            attribute.pattern = nil
        }
        var description = model.description
        for entity in model.entities {
            for (position, attribute) in entity.ownAttributes.enumerated() {
                dropRefusedPattern(&description.entities[entity.index].attributes[position])
                guard attribute.isDerived, (try? Derivation(attribute)) == nil else { continue }
                description.entities[entity.index].attributes[position].derivation = nil
            }
        }
        for composite in description.composites.indices {
            for position in description.composites[composite].attributes.indices {
                dropRefusedPattern(&description.composites[composite].attributes[position])
            }
        }
        return try ResolvedModel(description)
    }
}
