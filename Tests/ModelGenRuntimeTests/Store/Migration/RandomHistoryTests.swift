import Foundation
import ModelGenChanges
import ModelGenTestSupport
import Testing

@testable import ModelGenRuntime

/// Random histories, whose first store is opened through every subset of the releases.
@Suite struct RandomHistoryTests {
    /// Two entities, with few names so that they are reused.
    struct History {
        var models: [ModelDescription]
        var versions: [ModelVersion]

        init(changes: Int, using random: inout SeededGenerator) throws {
            let first = try describe(
                entity("A", "", "p int32?", "q string?", #"r >>B "inverse": "r", "ordered": true"#)
                    + entity("B", "", "p int16?", #"r >A? "inverse": "r""#))
            (models, versions) = ([first], [ModelVersion(first)])
            for number in 1...changes {
                var model = models[number - 1]
                for _ in 0..<3 { Self.change(&model, using: &random) }
                try lock(model, step: Bool.random(using: &random) ? "step \(number)" : nil)
            }
        }

        private static func change(_ model: inout ModelDescription, using random: inout SeededGenerator) {
            let index = Int.random(in: 0...1, using: &random)
            var entity = model.entities[index]
            defer { model.entities[index] = entity }
            let free = ["p", "q", "s", "t"].filter { name in !entity.attributes.contains { $0.name == name } }
            let name = free.randomElement(using: &random)
            let type = [AttributeType.int32, .int64, .decimal, .string].randomElement(using: &random)!
            switch (Int.random(in: 0..<7, using: &random), entity.attributes.indices.randomElement(using: &random)) {
            case (0, let some?): entity.attributes.remove(at: some)
            case (1, let some?) where name != nil:
                entity.attributes[some].renamedFrom = [entity.attributes[some].name]
                entity.attributes[some].name = name!
            case (2, let some?): entity.attributes[some].type = type
            case (3, _):
                (entity.renamedFrom, entity.name) = ([entity.name], entity.name + "x")
                model.entities[1 - index].relationships[0].destination = entity.name
            case (4, _):
                entity.relationships[0].isToMany = Int.random(in: 0..<4, using: &random) > 0
                entity.relationships[0].isOrdered = entity.relationships[0].isToMany && Bool.random(using: &random)
            default:
                if let name { entity.attributes.append(AttributeDescription(name: name, type: type, isOptional: true)) }
            }
        }

        /// Answers every change. A step mixes each old row, and those that it led to, into an attribute; it also
        /// replaces one object by another.
        private mutating func lock(_ model: ModelDescription, step name: String?) throws {
            let old = models[models.count - 1]
            let mapping = ModelMapping(from: try ResolvedModel(old), to: try ResolvedModel(model))
            let unsafe = mapping.changes.filter { $0.risk != .safe }.map(\.subject)
            models.append(model)
            guard let name else { return versions.append(ModelVersion(model, dropping: unsafe)) }
            let version = ModelVersion(model).withStep(name, replacing: unsafe) { step in
                for (index, entity) in model.entities.enumerated() {
                    guard let target = entity.attributes.first else { continue }
                    try step.forEach(entity.name) { row, object in
                        let own = try old.entities[index].attributes.map { try row.storedValue($0.name) }
                        let related = try row.members("r").flatMap { member in
                            try old.entities[1 - index].attributes.map { try member.storedValue($0.name) }
                        }
                        let mixed = Int(stableHash(of: "\(own + related)") % 1000)
                        try object.setValue(target.type == .string ? "\(mixed)" : mixed, forKey: target.name)
                    }
                }
                var oldest: ManagedObject?
                try step.forEach(new: model.entities[1].name) { oldest = oldest ?? $0 }
                try step.insert(model.entities[1].name).setValue(oldest?.value(forKey: "r"), forKey: "r")
                oldest.map(step.delete)
            }
            versions.append(version)
        }

        /// A version's model with one more attribute, which only the last release has too.
        func withCounter(_ index: Int) -> ModelDescription {
            var model = models[index]
            model.entities[0].attributes.append(
                AttributeDescription(name: "n", type: .int32, defaultValue: .integer(1)))
            return model
        }

        func counting(_ index: Int) -> ModelVersion {
            ModelVersion(withCounter(index)).withStep("count") { [name = models[index].entities[0].name] step in
                try step.forEach(new: name) {
                    try $0.setValue(($0.value(forKey: "n") as? Int32).map { $0 + 1 }, forKey: "n")
                }
            }
        }
    }

    /// Keys are replaced by their ranks, since which ones a step gets depends on how often the store was opened.
    func content(of context: ManagedObjectContext) throws -> [StoreFiller.Content] {
        let content = try StoreFiller(context).content().sorted { $0.key < $1.key }
        let ranks = Dictionary(uniqueKeysWithValues: zip(content.map(\.key), Int64(0)...))
        return content.map { _, object in
            var object = object
            object.links = object.links.mapValues { $0.map { ranks[$0] ?? -1 } }
            return object
        }
    }

    @Test(arguments: testSeeds) func everyWayThroughTheReleasesEndsTheSame(seed: UInt64) throws {
        var random = SeededGenerator(seed: seed)
        let history = try History(changes: 4, using: &random)
        let releases = try history.versions.indices.map { try release(history.versions[...$0]) }
        let last = try release(history.versions + [history.counting(4)])
        var ways = (0..<16).map { bits in (1...4).filter { bits >> ($0 - 1) & 1 == 1 }.map { releases[$0] } }
        let fork = Int.random(in: 0..<4, using: &random)
        let shared = Array(history.versions[...fork])
        // Development builds, with a change that is locked much later and with none locked at all, and a hotfix.
        ways.append([ManagedObjectModel(history.withCounter(fork), versions: shared)])
        ways.append([ManagedObjectModel(history.withCounter(4), versions: history.versions)])
        ways.append([try release(shared + [history.counting(fork)])])

        let original = try EvolvingStore(releases[0]) { context in
            let members = try (0..<5).map { try context.make("B", ["p": $0 == 2 ? nil : $0]) }
            try context.make("A", ["p": 10, "q": "11", "r": [members[3], members[0], members[1]]])
            try context.make("A", ["r": [members[4]]])
        }
        let source = try PersistentContainer(model: releases[0], url: original.url)
        let ends = try ways.enumerated().map { number, way in
            let url = original.folder["way\(number)"]
            try source.backup(to: url)
            for model in way { try PersistentContainer(model: model, url: url).close() }
            return try content(of: PersistentContainer(model: last, url: url).newContext())
        }
        #expect(ends[0].count == 7)
        #expect(ends[0].compactMap { $0.values["n"] } == [.integer(2), .integer(2)])
        for (number, end) in ends.enumerated() { #expect(end == ends[0], "way \(number)") }
    }
}
