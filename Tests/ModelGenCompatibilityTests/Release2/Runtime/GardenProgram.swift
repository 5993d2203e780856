// swift-format-ignore-file

import ModelGenRuntime

/// A program that uses what release 0.2.0 added. Each part takes a copy of Garden.store, and returns what it saw.
enum GardenProgram {
    static func open(_ url: URL) throws -> PersistentContainer {
        try PersistentContainer(model: GardenSchema.model, url: url)
    }

    static func migrate(_ url: URL) async throws -> [String] {
        let container = try await PersistentContainer.open(
            model: GardenSchema.model, url: url, migration: .inferred.reportingProgress { _ = $0.fractionCompleted })
        return try await container.read { try $0.fetch(Insect.all().sorted(by: \.name)).map(\.name) }
    }

    static func query(_ url: URL) throws -> [String] {
        let context = try open(url).newContext()
        let order: [SortKey<Plant>] = [SortKey(\.bed.name, options: .localizedStandard), SortKey(\.height, .descending)]
        let crowded = Filter<Bed> { $0.plants.count > 1 }
        let trees = try context.fetchIDs(Tree.all().filter(Filter<Plant> { $0.height > 100 }))
        let beds = try context.fetchIDs(Bed.all())
        let growing = Plant.all()
            .filter { $0.isEdible && $0.height < $0.fullHeight }
            .filter { !$0.objectID.isIn(trees) && $0.bed.matches(crowded) }
            .filter { $0.bed.isIn(beds) }
        let heights: [Int32?] = try context.distinct(Plant.all().values(of: \.fullHeight))
        let tally: [(value: Bool?, count: Int)] = try context.counts(Plant.all().values(of: \.isEdible))
        let genera: [String?] = try context.fetch(Plant.all().sorted(by: order).values(of: \.genus))
        return [
            "sorted \(genera.compactMap { $0 })", "growing \(try context.fetch(growing).map(\.genus))",
            "distinct \(heights.compactMap { $0 })", "counts \(tally.map(\.count))",
        ]
    }

    static func edit(_ url: URL) throws -> [String] {
        let context = try open(url).newContext()
        guard let bed = try Bed.find(name: "Bed 10", in: context), let tree = try context.first(Tree.all()) else { return [] }
        tree.height += 1
        _ = Insect(context: context, name: "moth")
        var seen = ["changed \(context.changedProperties(of: tree).sorted())"]
        seen.append("inserted \(context.insertedObjects.count), updated \(context.updatedObjects.count)")
        try context.validate()
        context.delete(bed)
        seen.append("deleted \(context.deletedObjects.count)")
        try context.save()
        return seen + ["left \(try context.fetch(Plant.all().sorted(by: \.genus)).map(\.genus))"]
    }

    @MainActor static func watch(_ url: URL) async throws -> [String] {
        let container = try open(url)
        let context = container.viewContext
        context.mergesChangesAutomatically = true
        let request = Plant.all().sorted(by: \.genus)
        let plants = try LiveResults(request, in: context)
        let sections = try LiveSections(request, by: \.isEdible, in: context)
        var changes = container.changes().makeAsyncIterator()
        var values = container.observe { try $0.fetch(request, as: Plant.Snapshot.self) }.makeAsyncIterator()
        var seen = ["observed \(try await values.next(isolation: MainActor.shared)?.count ?? 0)"]

        let deleted: Int = try await container.deleteAll(Plant.all().filter { !$0.isEdible })
        let change = await changes.next(isolation: MainActor.shared)
        seen.append("deleted \(deleted), heard of \(change?.deleted.count ?? 0), external \(change?.isExternal ?? true)")
        seen.append("observed \(try await values.next(isolation: MainActor.shared)?.count ?? 0)")
        try context.mergeChanges()
        seen.append("listed \(plants.map(\.genus)) in \(sections.map(\.count))")
        plants.request = request.filter { $0.genus.hasPrefix("M") }
        seen.append("found \(plants.objectIDs.count)")
        try container.close()
        return seen
    }

    static func maintain(_ url: URL) async throws -> [String] {
        let backup = url.appendingPathExtension("backup")
        let container = try open(url)
        try container.backup(to: backup)
        var seen = ["deleted \(try await container.deleteAll(Insect.all()))"]
        try container.compact()
        try container.close()
        do {
            _ = try container.newContext().count(Insect.all())
        } catch let error as StoreError where error.code == .closed {
            seen.append("closed")
        }
        try PersistentContainer.restoreStore(at: url, from: backup)
        try PersistentContainer.destroyStore(at: backup)
        seen.append("restored \(try await open(url).read { try $0.count(Insect.all()) })")
        return seen + ["backup exists \(FileManager.default.fileExists(atPath: backup.path))"]
    }
}
