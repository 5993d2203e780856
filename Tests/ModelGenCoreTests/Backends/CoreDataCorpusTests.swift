import Foundation
import ModelGenCore
import ModelGenTestSupport
import Testing

/// Real models against Core Data's API, and against what Xcode generated from them.
@Suite(.enabled(if: TestData.isAvailable)) struct CoreDataCorpusTests {
    @Test(arguments: CorpusModel.readable, GeneratorOptions.Style.allCases)
    func typeChecks(model: CorpusModel, style: GeneratorOptions.Style) throws {
        let output = try Output(path: model.path) {
            ($0.backend, $0.style, $0.snapshots) = (.coreData, style, style == .swift)
        }
        #expect(output.overlongLines == [])
        expectSilence(try output.typeCheckForCoreData(Self.appTypes(for: model)))
    }

    @Test(
        arguments: ["SwiftGen+", "phimage+", "rentzsch+mogenerator/test", "xcode-actions+"],
        GeneratorOptions.Style.allCases)
    func plainOutputTypeChecksUnderMainActorIsolation(prefix: String, style: GeneratorOptions.Style) throws {
        let model = try #require(CorpusModel.readable.first { $0.name.hasPrefix(prefix) })
        let output = try Output(path: model.path) { ($0.backend, $0.style, $0.isPlain) = (.coreData, style, true) }
        #expect(!output.text.contains("ModelGenCoreData"))
        expectSilence(try output.typeCheckForCoreData(Self.appTypes(for: model), options: Fixtures.mainActor))
    }

    @Test func dropInOutputHasXcodesTypes() throws {
        let rows = try TestData.table("corpus/xcode-types.tsv")
        #expect(rows.count == 1095)
        for (model, rows) in Dictionary(grouping: rows, by: \.[0]) {
            let output = try Self.dropIn(model)
            for row in rows {
                let lines = output[row[2] + "+CoreDataProperties.swift"]?.split(separator: "\n")
                #expect(
                    lines?.contains {
                        $0.replacing("public var id:", with: "var id:") == "    @NSManaged var \(row[3]): \(row[4])"
                    } == true, "\(row)")
            }
        }
    }

    @Test func dropInOutputHasXcodesAccessors() throws {
        let rows = try TestData.table("corpus/xcode-accessors.tsv")
        #expect(rows.count == 266)
        for (model, rows) in Dictionary(grouping: rows, by: \.[0]) {
            let output = try Self.dropIn(model)
            let files = output.files.map(\.contents.unwrapped)
            for row in rows {
                let file = files.first { $0.contains(".init(entityName: \"\(row[1])\")") }
                #expect(file?.contains("@objc(\(row[4])) @NSManaged func \(row[3])\n") == true, "\(row)")
            }
        }
    }

    private static func dropIn(_ model: String) throws -> Output {
        try Output(path: TestData.file("corpus/\(model)").path) {
            ($0.backend, $0.style, $0.isPlain) = (.coreData, .xcode, true)
        }
    }

    /// Stubs for the classes that the corpus's apps declare or import.
    private static func appTypes(for model: CorpusModel) -> String {
        let classes = ["Color", "CustomArray", "CustomClass", "CustomPolyline", "UIColor"]
        return "import CoreData\n" + Fixtures.userTypes(for: model)
            + classes.map { "nonisolated class \($0): NSObject {}\n" }.joined()
    }
}
