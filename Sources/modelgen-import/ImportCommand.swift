import ModelGenCore
import ModelGenImport

/// One run of `modelgen-import`. Its exit statuses are those of `modelgen`.
@main
struct ImportCommand {
    private enum Status: Int32 {
        case done = 0
        /// The store or a model is refused, or a file is in the way.
        case refused = 1
        /// Wrong usage, or an I/O failure.
        case failed = 2
    }

    let arguments: ImportArguments

    static func main() {
        // Past a file size limit, a write should fail like any other and be cleaned up, not end the process.
        signal(SIGXFSZ, SIG_IGN)
        do {
            try ImportCommand(arguments: ImportArguments(Array(CommandLine.arguments.dropFirst()))).run()
        } catch {
            Interruption.resume()
            let (message, status) = explain(error)
            // There is nowhere left to report a failure of this.
            try? FileHandle.standardError.write(contentsOf: Data((message + "\n").utf8))
            exit(status.rawValue)
        }
    }

    private static func explain(_ error: any Error) -> (String, Status) {
        switch error {
        case let error as ImportArguments.UsageError:
            ("error: \(error.message)\n\n" + ImportArguments.help.dropLast(), .failed)
        case let error as ToolError: (error.diagnostics.map(\.description).joined(separator: "\n"), .failed)
        case let error as ModelError: (error.diagnostics.map(\.description).joined(separator: "\n"), .refused)
        case let error as CoreDataImportError: ("error: \(error)", error.code == .other ? .failed : .refused)
        case let error as MigrationError:
            ("error: \(error)\nWithout --model, the copy keeps its own model.", .refused)
        default: ("error: \(error.localizedDescription)", .failed)
        }
    }

    private func run() throws {
        switch arguments.action {
        case .help: try write(ImportArguments.help)
        case .version: try write("modelgen-import \(Release.version)\n")
        case .printModel(let store): try write(ModelJSON.write(model(of: store)))
        case .copy(let store, let output): try copy(store, to: output)
        }
    }

    /// The model of a store, whether Core Data's or the runtime's.
    private func model(of path: String) throws -> ModelDescription {
        do {
            return try open(path, current: mergedModel()).ownModel().description
        } catch let refusal as CoreDataImportError where refusal.code == .notACoreDataStore {
            do {
                let stored = try StoreMetadata.storedModel(at: URL(fileURLWithPath: path))
                var model = stored.description
                for (index, entity) in model.entities.enumerated() {
                    for (slot, attribute) in entity.attributes.enumerated() {
                        model.entities[index].attributes[slot].swiftType =
                            stored.swiftTypes["\(entity.name).\(attribute.name)"]
                    }
                }
                return model
            } catch let error as StoreError where error.code == .notAStore {
                throw refusal
            }
        }
    }

    private func copy(_ path: String, to output: String) throws {
        let description = try mergedModel()
        var store = try open(path, current: description)
        if arguments.acceptsLoss { store.acceptedLosses = CoreDataImportReport.Kind.losses }
        let line = ProgressLine()
        defer { line.clear() }
        store.progress = {
            try Interruption.check()
            line.show("Copying", $0)
        }
        let migration = MigrationPolicy.inferred.reportingProgress {
            try Interruption.check()
            line.show("Migrating", $0.fractionCompleted)
        }
        // Code that is generated from the model reads these as JSON.
        let typed = TransformableTypes.of(try description.map { try ResolvedModel($0) } ?? store.ownModel())
        Interruption.listen()
        let report = try store.copy(
            to: URL(fileURLWithPath: output), model: description.map { try .locked($0, from: arguments.models) },
            migration: migration,
            typedTransformables: Set(typed.keys))
        line.clear()
        try write("\(report)\n")
    }

    private func open(_ path: String, current: ModelDescription?) throws -> CoreDataStore {
        var versions = [current].compactMap { $0 }
        for model in arguments.models where model.hasSuffix(".xcdatamodeld") || model.hasSuffix(".xcdatamodeld/") {
            for name in try FileManager.default.contentsOfDirectory(atPath: model).sorted()
            where name.hasSuffix(".xcdatamodel") {
                // A version that has errors cannot have written a store.
                if let version = ModelReader.read(path: model + "/" + name).model { versions.append(version) }
            }
        }
        return try CoreDataStore(
            url: URL(fileURLWithPath: path), earlierModels: versions.map { ManagedObjectModel($0) })
    }

    /// The current versions of the models as one; nil where none is named.
    private func mergedModel() throws -> ModelDescription? {
        var merged: ModelDescription?
        for path in arguments.models {
            let outcome = try ModelReader.load(path: FilePath(path))
            guard let model = outcome.model else { throw ModelError(outcome.diagnostics) }
            merged?.entities += model.entities
            merged?.composites += model.composites
            merged = merged ?? model
        }
        return merged
    }

    private func write(_ text: String) throws { try FileHandle.standardOutput.write(contentsOf: Data(text.utf8)) }
}
