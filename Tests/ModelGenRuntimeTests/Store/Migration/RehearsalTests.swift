import Foundation
import ModelGenChanges
import ModelGenCore
import ModelGenTestSupport
import Testing

@testable import ModelGenRuntime
@testable import ModelGenTesting

@Suite struct RehearsalTests {
    static func model(_ property: String) -> String {
        entity("Item", "", property, #"parts >>Part "inverse": "item", "ordered": true"#)
            + entity(
                "Part", #""unique": [["code"]]"#, #"code string "pattern": "[A-Z]{2}-\\d+(x|y)?""#,
                #"item >Item? "inverse": "parts""#)
    }

    func history(_ step: @escaping @Sendable (KeyedMigrationStep) throws -> Void) throws -> ManagedObjectModel {
        try release([
            version(Self.model("note string?")),
            version(Self.model("length int64?")).withStep("measure", replacing: ["Item.note"], step),
        ])
    }

    @Sendable static func measure(_ step: KeyedMigrationStep) throws {
        try step.forEach("Item") { old, item in
            try item.setValue(old.value("note", as: String.self)?.count, forKey: "length")
        }
    }

    @Test func aSoundHistoryPasses() throws { try history(Self.measure).rehearseMigrations() }

    @Test func whatAStepChangesOnPurposePasses() throws {
        try history { step in
            try Self.measure(step)
            var parts: [ManagedObject] = []
            try step.forEach(new: "Part") { parts.append($0) }
            step.delete(parts[1])
            try parts[2].setValue(step.insert("Item"), forKey: "item")
            try parts[3].setValue("ZZ-999999999", forKey: "code")
        }
        .rehearseMigrations()
    }

    @Test func aStepThatThrowsOnNilIsCaught() throws {
        let model = try history { step in
            try step.forEach("Item") { old, _ in
                if try old.value("note", as: String.self) == nil { throw CancellationError() }
            }
        }
        let error = #expect(throws: RehearsalError.self) { try model.rehearseMigrations() }
        #expect(error?.description.hasPrefix("Version 2, Item.note: the step 'measure' failed") == true)
    }

    @Test func aStepThatNeverReadsWhatItReplacesIsCaught() throws {
        let model = try history { try $0.forEach("Item") { _, item in try item.setValue(0, forKey: "length") } }
        let error = #expect(throws: RehearsalError.self) { try model.rehearseMigrations() }
        #expect(error?.description.hasPrefix("Version 2, Item.note: the step 'measure' replaces it") == true)
    }

    @Test(arguments: [
        (#"UPDATE "Item.parts" SET position = -position"#, "Item.parts", "changed the order"),
        ("UPDATE Part SET item = NULL", "Item.parts", "changed what it leads to"),
        ("UPDATE Part SET code = code || '0'", "Part.code", "changed \""),
        ("DELETE FROM Part WHERE item IS NULL", "Part", "lost an object"),
    ])
    func aFaultOfTheEngineIsCaught(sql: String, subject: String, words: String) throws {
        let rehearsal = Rehearsal(model: try history(Self.measure), seed: 0, samples: [:]) { _ = try $0.sql(sql) }
        let error = #expect(throws: RehearsalError.self) { try rehearsal.run() }
        #expect(error?.version == 1)
        #expect(error?.subject == subject)
        #expect(error?.description.contains(words) == true)
    }

    @Test func aUniqueKeyThatNoStepPreparesForIsCaught() throws {
        let keyed = try version(entity("Item", #""unique": [["word"]]"#, "word string"))
        let model = try release([
            version(entity("Item", "", "word string")), keyed.withStep("idle", replacing: ["Item.word"]) { _ in },
        ])
        #expect(#expect(throws: RehearsalError.self) { try model.rehearseMigrations() }?.subject == "Item.word")
    }

    @Test func samplesTakeThePlaceOfMadeUpValues() throws {
        let model = try history { step in
            try step.forEach("Item") { old, _ in
                if try old.value("note", as: String.self).map({ $0 != "valid" }) == true { throw CancellationError() }
            }
        }
        #expect(throws: RehearsalError.self) { try model.rehearseMigrations() }
        try model.rehearseMigrations(samples: ["Item.note": ["valid"]])
    }

    @Test func aModelWithoutVersionsHasNothingToRehearse() {
        #expect(throws: ModelError.self) { try ManagedObjectModel(entities: entity("Item")).rehearseMigrations() }
    }

    /// The versions that have no errors, in the order of their names.
    static func versions(of corpus: CorpusModel) -> [ModelDescription] {
        let names = ((try? FileManager.default.contentsOfDirectory(atPath: corpus.path)) ?? [])
            .filter { $0.hasSuffix(".xcdatamodel") }.map { String($0.dropLast(".xcdatamodel".count)) }
        return names.sorted { $0.compare($1, options: .numeric) == .orderedAscending }
            .compactMap { ModelReader.read(path: corpus.path, version: $0, name: nil).model }
    }

    @Test(
        .enabled(if: TestData.isAvailable, "needs MODELGEN_TEST_DATA"),
        arguments: CorpusModel.readable.filter { versions(of: $0).count > 1 })
    func aRealHistoryPassesOnceItsChangesAreAnswered(corpus: CorpusModel) throws {
        let models = try Self.versions(of: corpus).map { try ResolvedModel($0) }
        let later = zip(models, models.dropFirst()).map { old, new in
            let mapping = ModelMapping(from: old, to: new)
            let keys = mapping.uniqueKeysAtRisk.flatMap(\.properties).map(\.qualifiedName)
            return ModelVersion(
                new.description, dropping: mapping.changes.filter { $0.risk != .safe }.map(\.subject) + keys)
        }
        try release([ModelVersion(models[0].description)] + later).rehearseMigrations()
    }
}
