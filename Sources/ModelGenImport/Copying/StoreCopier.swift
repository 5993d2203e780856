/// One import, from the opening of the Core Data store to the new file's getting its name.
///
/// It first writes a store of the *old* model, straight through SQL. That store then reaches the app's model as any
/// other would, by the ordinary migration, so there is one mechanism for renames, drops and steps.
struct StoreCopier {
    let source: URL
    /// Models that may have written the store, beside the app's.
    let earlierModels: [ManagedObjectModel]
    let transformables: Transformables
    let acceptedLosses: Set<CoreDataImportReport.Kind>
    let progress: (Double) throws -> Void
    private let report: ReportBuilder = ReportBuilder()

    /// Without a model, the copy keeps the store's own.
    func run(to destination: URL, model: ManagedObjectModel?, migration: MigrationPolicy) throws -> CoreDataImportReport
    {
        try requireFree(destination)
        let catalog = try SourceCatalog(SourceDatabase(url: source))
        let candidates = try ([model].compactMap { $0 } + earlierModels).map { try $0.schema.model.get() }
        let old = try StoreModel(catalog: catalog).find(among: candidates)
        try catalog.checkIntegrity()
        let layout = try SourceLayout(model: old, catalog: catalog)
        for field in layout.tables.flatMap(\.assumedFields) { report.note(.assumedColumn, field.subject) }
        report.note(.cloudKitTable, "CloudKit", count: layout.cloudKitTables.count)

        let scratch = try makeScratchFolder(for: destination)
        defer { scratch.remove() }
        let draft = try StoreDraft(
            model: old, at: scratch.url.appendingPathComponent("store"), permissionsLike: catalog.database.file)
        var description = try withConcreteEntities(layout, in: catalog.database)
        let nextKey = try copy(layout, from: catalog.database, to: draft, schema: model?.schema)
        try refuseLosses()
        for key in try draft.createIndexes() {
            report.note(.duplicateKey, key)
            Self.removeUniqueKey(key, from: &description)
        }
        try draft.record(ManagedObjectModel(description), nextKey: nextKey)
        try progress(1)

        if let model { try PersistentContainer(model: model, url: draft.url, migration: migration).close() }
        try requireFree(destination)
        try draft.publish(as: destination)
        return report.report
    }

    private func makeScratchFolder(for destination: URL) throws -> ScratchFolder {
        do {
            try StoreFiles.createFolder(for: destination)
            return try ScratchFolder(for: destination)
        } catch let error as StoreError {
            throw CoreDataImportError(.other, path: destination.path, detail: error.description)
        }
    }

    private func refuseLosses() throws {
        let refused = CoreDataImportReport.Kind.losses.subtracting(acceptedLosses)
        let findings = report.report.findings.filter { refused.contains($0.kind) }
        guard !findings.isEmpty else { return }
        var lines = findings.map(\.description)
        if findings.contains(where: { $0.kind == .missingExternalFile }) {
            lines.append("Bring the hidden folder \(ExternalFiles.folderName(of: source)) along with the store")
        }
        lines.append("To copy the rest all the same, set acceptedLosses, or give the command --accept-loss")
        throw CoreDataImportError(.wouldLoseData, path: source.path, detail: lines.joined(separator: ". "))
    }

    private func requireFree(_ destination: URL) throws {
        guard destination.isFileURL else {
            throw CoreDataImportError(.other, path: destination.absoluteString, detail: "it is not a file URL")
        }
        var info = stat()
        if lstat(destination.path, &info) == 0 { throw CoreDataImportError(.destinationExists, path: destination.path) }
    }

    /// Copies the rows and the links into the draft. Returns the first key that is free.
    private func copy(_ layout: SourceLayout, from database: SourceDatabase, to draft: StoreDraft, schema: _Schema?)
        throws -> Int64
    {
        try database.run("ATTACH \(SQL.literal(draft.url.path)) AS draft")
        let keys = try KeyMap(layout: layout, database: database)
        let functions = CopyFunctions(in: database)
        let rows = RowCopier(
            database: database, layout: layout, keys: keys, draft: draft, functions: functions,
            externalFiles: ExternalFiles(besideAnyOf: [source, database.file]),
            conversions: try transformables.conversions(
                from: layout.model, to: schema, path: database.path, report: report),
            report: report)
        var links = LinkCopier(database: database, layout: layout, keys: keys, draft: draft, report: report)

        // Roughly, the rows take six tenths of the time, and the links and the indexes two each.
        let total = try layout.tables.reduce(0) { try $0 + database.count($1.source(as: "t")) }
        var done = 0
        try progress(0)
        for table in layout.tables {
            try rows.copy(table) { count in
                done += count
                try progress(0.6 * Double(done) / Double(total))
            }
        }
        let relationships = links.relationships
        for (number, relationship) in zip(1..., relationships) {
            try links.copy(relationship)
            try progress(0.6 + 0.2 * Double(number) / Double(relationships.count))
        }
        try database.finish()
        try database.run("DETACH draft")
        return keys.nextKey
    }

    /// A migration takes an abstract entity to have no objects, and would drop any in silence.
    private func withConcreteEntities(_ layout: SourceLayout, in database: SourceDatabase) throws -> ModelDescription {
        var description = layout.model.description
        for entity in layout.model.entities where entity.description.isAbstract {
            let rows = "\(layout.table(of: entity).source(as: "t")) WHERE t.Z_ENT = \(layout.numbers[entity])"
            guard try database.hasRow(rows) else { continue }
            description.entities[entity.index].isAbstract = false
            report.note(.abstractEntity, entity.name)
        }
        return description
    }

    /// `label` is as the runtime names a key: `Entity.first,second`.
    private static func removeUniqueKey(_ label: String, from model: inout ModelDescription) {
        for (index, entity) in model.entities.enumerated() where label.hasPrefix(entity.name + ".") {
            let names = Set(label.dropFirst(entity.name.count + 1).split(separator: ",").map(String.init))
            model.entities[index].unique.removeAll { Set($0) == names }
            if Set(entity.identity) == names { model.entities[index].identity = [] }
        }
    }
}
