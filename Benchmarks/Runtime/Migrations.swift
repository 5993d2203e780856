import ModelGenRuntime

/// What a migration costs: in time where it changes no row, and in memory where a step changes them all.
enum Migrations {
    static let name: String = "Migrations"

    private static func model(row change: (inout EntityDescription) -> Void = { _ in }) -> ManagedObjectModel {
        var row = EntityDescription(
            name: "Row",
            attributes: [
                AttributeDescription(name: "key", type: .string), AttributeDescription(name: "n", type: .int64),
            ],
            relationships: [RelationshipDescription(name: "group", destination: "Group", inverse: "rows")],
            unique: [["key"]])
        change(&row)
        let rows = RelationshipDescription(name: "rows", destination: "Row", inverse: "group", isToMany: true)
        let group = EntityDescription(name: "Group", relationships: [rows])
        return ManagedObjectModel(ModelDescription(name: "Rows", entities: [row, group]))
    }

    private static var changes: [(name: String, model: ManagedObjectModel)] {
        let optional = AttributeDescription(name: "added", type: .string, isOptional: true)
        let required = AttributeDescription(name: "added", type: .string, defaultValue: .string("none"))
        let renamed = model {
            $0.attributes[0].name = "code"
            $0.attributes[0].renamedFrom = ["key"]
            $0.unique = [["code"]]
        }
        return [
            ("Add an optional attribute", model { $0.attributes.append(optional) }),
            ("Add an attribute with a default", model { $0.attributes.append(required) }),
            ("Rename a unique attribute", renamed),
        ]
    }

    /// Times each change on a tenth of 1,000,000 rows and on all, and has another process run a step over them.
    static func run(times: Int) throws {
        try withScratchFile { large in
            let small = large.appendingPathExtension("small")
            try fill(small, rows: 100_000)
            try fill(large, rows: 1_000_000)
            printHeader("Migration", "100000, ms", "1000000, ms", "Growth")
            for (name, model) in changes {
                let pairs = try (0..<times).map { _ in (try time(small, to: model), try time(large, to: model)) }
                printRow(
                    name, rounded(median(pairs.map(\.0)), digits: 1), rounded(median(pairs.map(\.1)), digits: 1),
                    rounded(median(pairs.map { $1 / $0 }), digits: 1))
            }
            #if os(Linux) || os(macOS)
                try Process.run(URL(fileURLWithPath: CommandLine.arguments[0]), arguments: ["--step", large.path])
                    .waitUntilExit()
            #endif
        }
    }

    /// Peak memory is a whole process's, so this has one to itself.
    static func runStep(on file: URL) throws {
        let rows = EntityRequest(entityName: "Row")
        let policy = MigrationPolicy.inferred.step("double") { step in
            try step.forEach(rows) { old, row in
                try row.setValue((old.value("n", as: Int64.self) ?? 0) * 2, forKey: "n")
            }
        }
        let time = try cpuTime { try PersistentContainer(model: model(), url: file, migration: policy).close() }
        let peak = try peakMemory()
        var doubled = 0
        try PersistentContainer(model: model(), url: file, migration: policy).newContext().forEachBatch(of: rows) {
            doubled += try $0.count { try $0.value(forKey: "n") as? Int64 == 2 }
        }
        guard doubled == 1_000_000 else { throw WrongResult(description: "the step changed \(doubled) rows") }
        print("\nA step over \(doubled) rows: \(rounded(time, digits: 0)) ms, and \(peak) MB at the peak.")
    }

    private static func fill(_ file: URL, rows: Int) throws {
        let container = try PersistentContainer(model: model(), url: file)
        for start in stride(from: 0, to: rows, by: 10_000) {
            let context = container.newContext()
            let group = try context.insertObject(entityName: "Group")
            for number in start..<start + 10_000 {
                let row = try context.insertObject(entityName: "Row")
                try row.setValue("the key of row \(1_000_000 + number)", forKey: "key")
                try row.setValue(Int64(1), forKey: "n")
                try row.setValue(group, forKey: "group")
            }
            try context.save()
        }
        try container.close()
    }

    /// The time to open a copy of the store with the model.
    private static func time(_ file: URL, to model: ManagedObjectModel) throws -> Double {
        let copy = file.appendingPathExtension("copy")
        try PersistentContainer.destroyStore(at: copy)
        try FileManager.default.copyItem(at: file, to: copy)
        // Or the migration's first sync would pay for writing the copy out.
        try FileHandle(forWritingTo: copy).synchronize()
        return try cpuTime { try PersistentContainer(model: model, url: copy).close() }
    }
}
