@_spi(Generated) import ModelGenRuntime

/// What a migration costs: in time where it changes no row, and in memory where a step changes them all.
enum Migrations {
    static let name: String = "Migrations"

    private static func model(row change: (inout EntityDescription) -> Void = { _ in }) -> ManagedObjectModel {
        ManagedObjectModel(description(row: change))
    }

    private static func description(row change: (inout EntityDescription) -> Void = { _ in }) -> ModelDescription {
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
        return ModelDescription(name: "Rows", entities: [row, group])
    }

    private static var changes: [(name: String, model: ManagedObjectModel)] {
        let optional = AttributeDescription(name: "added", type: .string, isOptional: true)
        let required = AttributeDescription(name: "added", type: .string, defaultValue: .string("none"))
        let renamed = model {
            $0.attributes[0].name = "code"
            $0.attributes[0].renamedFrom = ["key"]
            $0.unique = [["code"]]
        }
        let additions = (0...20).map { count in
            description { row in
                row.attributes += (0..<count).map {
                    AttributeDescription(name: "added\($0)", type: .int64, defaultValue: .integer(1))
                }
            }
        }
        return [
            ("Add an optional attribute", model { $0.attributes.append(optional) }),
            ("Add an attribute with a default", model { $0.attributes.append(required) }),
            ("Rename a unique attribute", renamed),
            (
                "20 versions that each add one",
                ManagedObjectModel(additions[20], versions: additions.map { ModelVersion($0) })
            ),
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
            try timeOpening(beside: large, times: times)
            #if os(Linux) || os(macOS)
                try Process.run(URL(fileURLWithPath: CommandLine.arguments[0]), arguments: ["--step", large.path])
                    .waitUntilExit()
            #endif
        }
    }

    /// Times what an app does at each launch: it makes its model, with the versions as a generated schema has them, and
    /// opens a store that has had them all.
    private static func timeOpening(beside file: URL, times: Int) throws {
        let digests = (0..<50).map { _ in String(UInt64.random(in: 1 << 60 ... .max), radix: 16) }
        func time(versions count: Int) throws -> Double {
            func open() throws {
                let versions = digests.prefix(count).map { ModelVersion(_digest: $0, changes: "never read") }
                let model = ManagedObjectModel(description(), versions: versions)
                try PersistentContainer(model: model, url: file.appendingPathExtension("v\(count)")).close()
            }
            try open()
            return try cpuTime { for _ in 0..<200 { try open() } } / 200
        }
        let pairs = try (0..<times).map { _ in (try time(versions: 1), try time(versions: 50)) }
        printHeader("Work", "1 version, ms", "50 versions, ms", "Ratio")
        printRow(
            "Open a current store", rounded(median(pairs.map(\.0)), digits: 2),
            rounded(median(pairs.map(\.1)), digits: 2),
            rounded(median(pairs.map { $1 / $0 }), digits: 2))
    }

    /// Peak memory is a whole process's, so this has one to itself.
    static func runStep(on file: URL) throws {
        let rows = EntityRequest(entityName: "Row")
        let doubling = ModelVersion(description()).withStep("double") { step in
            try step.forEach("Row") { old, row in
                try row.setValue((old.value("n", as: Int64.self) ?? 0) * 2, forKey: "n")
            }
        }
        let model = ManagedObjectModel(description(), versions: [ModelVersion(description()), doubling])
        let time = try cpuTime { try PersistentContainer(model: model, url: file).close() }
        let peak = try peakMemory()
        var doubled = 0
        try PersistentContainer(model: model, url: file).newContext().forEachBatch(of: rows) {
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
