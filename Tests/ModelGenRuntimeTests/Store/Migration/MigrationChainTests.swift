import Foundation
import ModelGenTestSupport
import Testing

@testable import ModelGenRuntime

/// Random histories of a model, with few names so that they are reused, and with returns to earlier releases.
@Suite struct MigrationChainTests {
    /// A model whose parts are known by number, whatever they are called.
    struct Release {
        struct Part {
            var name: String
            var earlierNames: [String] = []
            var owner = 0
            var type = AttributeType.int16
            /// The number of a relationship's inverse.
            var inverse: Int?
            var isToMany = false
            var isOrdered = false
        }

        var entities = [0: Part(name: "A"), 1: Part(name: "B")]
        var properties = [
            10: Part(name: "p"), 11: Part(name: "q"), 12: Part(name: "p", owner: 1),
            13: Part(name: "r", inverse: 14, isToMany: true, isOrdered: true),
            14: Part(name: "r", owner: 1, inverse: 13),
            15: Part(name: "s", inverse: 16, isToMany: true),
            16: Part(name: "s", owner: 1, inverse: 15, isToMany: true),
        ]
        var hasParent = false

        func subject(_ part: Part) -> String { "\(entities[part.owner]!.name).\(part.name)" }

        var model: ManagedObjectModel {
            let all = entities.sorted { $0.key < $1.key }.map { number, part in
                var entity = EntityDescription(name: part.name, parent: hasParent ? "Base" : nil)
                entity.renamedFrom = part.earlierNames
                for (_, own) in properties.sorted(by: { $0.key < $1.key }) where own.owner == number {
                    guard let inverse = own.inverse.flatMap({ properties[$0] }) else {
                        var attribute = AttributeDescription(name: own.name, type: own.type, isOptional: true)
                        attribute.renamedFrom = own.earlierNames
                        entity.attributes.append(attribute)
                        entity.unique.append([own.name])
                        continue
                    }
                    var link = RelationshipDescription(
                        name: own.name, destination: entities[inverse.owner]!.name, inverse: inverse.name,
                        isToMany: own.isToMany, isOptional: true)
                    link.isOrdered = own.isOrdered
                    link.renamedFrom = own.earlierNames
                    entity.relationships.append(link)
                }
                return entity
            }
            let base = hasParent ? [EntityDescription(name: "Base")] : []
            return ManagedObjectModel(ModelDescription(name: "Chain", entities: all + base))
        }

        /// Takes a name, and gives its own to whichever part had that.
        static func rename(_ number: Int, to name: String, in parts: inout [Int: Part]) {
            let part = parts[number]!
            guard part.name != name else { return }
            if let other = parts.first(where: { $0.value.name == name && $0.value.owner == part.owner })?.key {
                parts[other]!.earlierNames.append(name)
                parts[other]!.name = part.name
            }
            parts[number]!.earlierNames.append(part.name)
            parts[number]!.name = name
            for key in parts.keys { parts[key]!.earlierNames = Set(parts[key]!.earlierNames).sorted() }
        }

        mutating func change(newNumber: Int, using random: inout SeededGenerator) {
            let number = properties.keys.sorted().randomElement(using: &random)!
            let (part, name) = (properties[number]!, ["p", "q", "r", "s", "t", "u"].randomElement(using: &random)!)
            switch Int.random(in: 0..<8, using: &random) {
            case 0...2: Self.rename(number, to: name, in: &properties)
            case 3: Self.rename(part.owner, to: ["A", "B", "C", "Z"].randomElement(using: &random)!, in: &entities)
            case 4 where !properties.values.contains { $0.owner == part.owner && $0.name == name }:
                properties[newNumber] = Part(name: name, owner: part.owner)
            case 5 where part.inverse == nil: properties[number] = nil
            case 5, 6:
                if part.inverse == nil { properties[number]!.type = part.type == .int16 ? .int32 : .decimal }
                properties[number]!.isOrdered = part.isToMany && !part.isOrdered
                properties[number]!.isToMany = part.inverse != nil
            default: hasParent.toggle()
            }
        }

        func objects(of entity: Int, in context: ManagedObjectContext) throws -> [ManagedObject] {
            try context.all(entities[entity]!.name)
        }

        /// By the number of each property: each object's key, with its value or the keys of its members.
        func content(_ context: ManagedObjectContext) throws -> [Int: [Int64: [String]]] {
            try properties.mapValues { part in
                var values: [Int64: [String]] = [:]
                for object in try objects(of: part.owner, in: context) {
                    values[object.key] =
                        switch try object.value(forKey: part.name) {
                        case let members as [ManagedObject]: members.map { "\($0.key)" }
                        case let members as Set<ManagedObject>: members.map { "\($0.key)" }.sorted()
                        case let member as ManagedObject: ["\(member.key)"]
                        case let value: value.map { ["\($0)"] } ?? []
                        }
                }
                return values
            }
        }

        func edit(_ context: ManagedObjectContext, round: Int, using random: inout SeededGenerator) throws {
            for (number, part) in properties.sorted(by: { $0.key < $1.key }) {
                for (index, object) in try objects(of: part.owner, in: context).enumerated() {
                    guard let inverse = part.inverse.flatMap({ properties[$0] }) else {
                        try object.setValue(number * 500 + round * 10 + index, forKey: part.name)
                        continue
                    }
                    let members = try objects(of: inverse.owner, in: context).shuffled(using: &random)
                    if part.isToMany { try object.setValue(Array(members.prefix(3)), forKey: part.name) }
                }
            }
            try context.save()
        }
    }

    @Test(arguments: testSeeds) func everyValueLinkAndOrderIsKeptOrTheChangeRefused(seed: UInt64) throws {
        let folder = try TemporaryFolder()
        var random = SeededGenerator(seed: seed)
        var current = Release()
        func open(_ next: Release, losing: [String] = []) throws -> ManagedObjectContext {
            let (old, new) = (try current.model.schema.model.get(), try next.model.schema.model.get())
            let versions = [ModelVersion(old.description), ModelVersion(new.description, dropping: losing)]
            let model = ManagedObjectModel(new.description, versions: losing.isEmpty ? [] : versions)
            return try PersistentContainer(model: model, url: folder["store"]).newContext()
        }
        // Only since the last removal: a name that was removed and added again looks like one that stayed.
        var earlier: [Release] = []
        var context = try open(current)
        for name in ["A", "B"] { for _ in 0..<4 { try context.make(name) } }
        var migrations = 0
        for round in 0..<30 {
            try current.edit(context, round: round, using: &random)
            let before = try current.content(context)
            var next = current
            let back = Int.random(in: 0..<4, using: &random) == 0 ? earlier.indices.randomElement(using: &random) : nil
            if let back { next = earlier[back] } else { next.change(newNumber: 20 + round, using: &random) }
            let removed = current.properties.filter { next.properties[$0.key] == nil }.values.map(next.subject)
            do {
                // Naming what also stays would accept more than the removal.
                context = try open(
                    next, losing: removed.filter { !next.properties.values.map(next.subject).contains($0) })
            } catch is MigrationError {
                #expect(try current.content(open(current)) == before)
                continue
            }
            for (number, now) in try next.content(context) {
                guard let was = before[number] else {
                    #expect(now.values.allSatisfy { $0.isEmpty }, "round \(round): a new property has values")
                    continue
                }
                let isOrdered = current.properties[number]!.isOrdered && next.properties[number]!.isOrdered
                let comparable = { (values: [String]) in isOrdered ? values : values.sorted() }
                try #require(
                    now.mapValues(comparable) == was.mapValues(comparable), "round \(round): \(current) to \(next)")
            }
            earlier = back.map { Array(earlier[..<$0]) } ?? (removed.isEmpty ? earlier + [current] : [])
            current = next
            migrations += 1
        }
        #expect(migrations >= 15)
        #expect(try context.sql("PRAGMA integrity_check") == ["ok"])
    }
}
