import ModelGenChanges

/// Where a store stands in a model's history.
///
/// A store that records one of the history's digests has had that version and all before it. Any other, such as one of
/// release 0.2 or an imported one, is placed by its model.
struct Placement {
    /// The index of the first version that the store has yet to take.
    let next: Int
    /// The indexes of the versions before `next` that are only a step, and whose step the store has not had.
    private(set) var overdueSteps: [Int] = []

    /// Throws for a store that is newer than the history. `models` are the history's.
    init(of metadata: StoreMetadata, model: StoredModel, in history: ModelHistory, models: [StoredModel]) throws {
        let newer = "so it belongs to a later release of the app. Open it with that release"
        let unknown = metadata.versionSteps.subtracting(history.stepNames).sorted()
        guard unknown.isEmpty else {
            throw MigrationError(unknown.map { ($0, "the store has had this step, which the model lacks, " + newer) })
        }
        if let last = history.digests.lastIndex(where: metadata.versions.contains) {
            next = last + 1
            guard next == models.count, metadata.versions.count > next else { return }
            throw MigrationError([("version \(next + 1)", "the store has had it, and the model lacks it, " + newer)])
        }
        next = Self.versionsHad(by: metadata, model: model, versions: history.versions, models: models)
        overdueSteps = (0..<next).dropFirst().filter { index in
            history.versions[index].step.map { !metadata.hasHad(step: $0.name) } == true
                && models[index].canonicalText == models[index - 1].canonicalText
        }
    }

    /// How many versions a store has had, to judge by its model.
    private static func versionsHad(
        by metadata: StoreMetadata, model: StoredModel, versions: [ModelVersion], models: [StoredModel]
    ) -> Int {
        let (shape, shapes) = (model.shape, models.map(\.shape))
        let lines = model.canonicalText.split(separator: "\n")
        // Rules and defaults only break a tie, since an imported model may have lost some of them.
        let alike = nearest(Array(models.indices)) { shapes[$0].symmetricDifference(shape).count }
        let candidates = nearest(alike) {
            lines.difference(from: models[$0].canonicalText.split(separator: "\n")).count
        }
        guard var index = candidates.first else { return 0 }

        // Where a model recurs, a later version must have been there to be had: its steps are recorded, or it is no
        // later than the one with which the app began its history.
        let firstLocked = versions.prefix(while: \.isRetroactive).count
        for later in candidates.dropFirst() {
            let steps = versions[(index + 1)...later].compactMap(\.step?.name)
            if steps.allSatisfy(metadata.hasHad(step:)), !steps.isEmpty || later <= firstLocked { index = later }
        }
        if shapes[index] == shape { return index + 1 }

        // A model that is no version's has had the hops up to the last one that has left its mark on it.
        let marked = (0...index).dropFirst().last { index in
            let added = shapes[index].subtracting(shapes[index - 1])
            let removed = shapes[index - 1].subtracting(shapes[index])
            return shape.isDisjoint(with: removed) && !shape.isDisjoint(with: added)
                && (!removed.isEmpty || shape.isSuperset(of: added))
        }
        return marked.map { $0 + 1 } ?? 0
    }

    private static func nearest(_ indexes: [Int], by distance: (Int) -> Int) -> [Int] {
        let distances = indexes.map(distance)
        let least = distances.min()
        return zip(indexes, distances).filter { $1 == least }.map(\.0)
    }
}

extension StoredModel {
    /// A fact for each entity and each stored property: its name, and the kind of thing that it holds.
    fileprivate var shape: Set<[String?]> {
        func fact(_ attribute: AttributeDescription, of owner: String) -> [String?] {
            [owner, attribute.name, attribute.type.rawValue, attribute.isOptional.description]
        }
        var facts: Set<[String?]> = []
        for entity in description.entities {
            facts.insert([entity.name, entity.parent])
            facts.formUnion(entity.attributes.filter { !$0.isTransient }.map { fact($0, of: entity.name) })
            for link in entity.relationships where !link.isTransient {
                facts.insert([entity.name, link.name, link.destination, "\(link.isToMany) \(link.isOrdered)"])
            }
        }
        for composite in description.composites {
            facts.formUnion(composite.attributes.map { fact($0, of: composite.name) })
        }
        return facts
    }
}
