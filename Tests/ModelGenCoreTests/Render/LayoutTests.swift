import Foundation
import ModelGenCore
import ModelGenSchema
import ModelGenTestSupport
import Testing

/// Comments, line lengths and blank lines.
@Suite struct LayoutTests {
    @Test func commentsSayWhatTheTypeDoesNot() throws {
        let output = try Output(
            json: """
                "entities": [
                    {"name": "RushOrder", "unique": [["code"], ["day", "buyer"]],
                     "attributes": [
                        {"name": "code", "type": "string", "min": 7, "pattern": "[A-Z]+", "doc": "As printed."},
                        {"name": "day", "type": "date", "optional": true, "max": "2100-01-01"},
                        {"name": "stars", "type": "int16", "min": 1, "max": 5, "default": 3},
                        {"name": "size", "type": "int32", "derived": "lines.@count"},
                        {"name": "note", "type": "string", "optional": true},
                        {"name": "draft", "type": "string", "optional": true, "transient": true}],
                     "relationships": [
                        {"name": "buyer", "destination": "Line", "swiftName": "customer", "deleteRule": "deny"},
                        {"name": "lines", "destination": "Line", "inverse": "order", "toMany": true, "maxCount": 9,
                         "deleteRule": "cascade"}]},
                    {"name": "Line", "className": "LineMO",
                     "relationships": [{"name": "order", "destination": "RushOrder", "inverse": "lines", "optional": true}]}]
                """)
        let lines = try #require(output["RushOrder+CoreDataProperties.swift"]).split(separator: "\n")
        #expect(
            lines.filter { $0.hasPrefix("    ///") }.map { $0.dropFirst(8) } == [
                "As printed.", "", "Required and unique. At least 7 characters. Must match `[A-Z]+`.",
                #"Unique together with `customer`. No later than "2100-01-01T00:00:00Z"."#,
                "From 1 to 5. Defaults to 3.", "Derived from `lines.@count` at each save.", "Not stored.",
                "Required. Unique together with `day`. The rush order cannot be deleted while this is set.",
                "At most 9 members. Deleting the rush order deletes these. The inverse is `LineMO.order`.",
            ])
    }

    private static let longNames: String = {
        let long = String(repeating: "Long", count: 9)
        let words = String(repeating: "some words, ", count: 30)
        return """
            "entities": [
                {"name": "A\(long)", "unique": [["a\(long)", "class", "b\(long)"]], "doc": "\(words)",
                 "attributes": [
                    {"name": "a\(long)", "type": "uuid", "doc": "\(words)", "jsonKey": "a, \\"b\\", c"},
                    {"name": "class", "type": "int16"},
                    {"name": "b\(long)", "type": "string", "swiftType": "M\(long)", "default": "a", "readOnly": true},
                    {"name": "c\(long)", "type": "composite", "composite": "C\(long)"}],
                 "relationships": [{"name": "r\(long)", "destination": "B\(long)", "toMany": true, "ordered": true}],
                 "fetchedProperties": [{"name": "f\(long)", "entity": "B\(long)",
                    "predicate": "SELF IN $FETCH_SOURCE.r\(long)"}]},
                {"name": "B\(long)", "parent": "A\(long)"}],
            "composites": [{"name": "C\(long)", "attributes": [
                {"name": "x\(long)", "type": "date", "default": "2020-01-01"}, {"name": "y\(long)", "type": "url"}]}],
            "fetchRequests": [{"name": "q\(long)", "entity": "A\(long)", "limit": 3,
                "predicate": "class IN $list\(long) OR class BETWEEN $range"}]
            """
    }()

    @Test(arguments: [
        (GeneratorOptions.Backend.runtime, GeneratorOptions.Style.swift), (.coreData, .swift), (.coreData, .xcode),
    ])
    func longNamesStillGiveShortLines(backend: GeneratorOptions.Backend, style: GeneratorOptions.Style) throws {
        let output = try Output(json: Self.longNames) {
            ($0.backend, $0.style, $0.snapshots, $0.access) = (backend, style, true, .public)
        }
        #expect(output.overlongLines == [])
        let mode = "public enum M\(String(repeating: "Long", count: 9)): String { case a }"
        expectSilence(try backend == .runtime ? output.typeCheck(mode) : output.typeCheckForCoreData(mode))
    }

    @Test func theSchemaLiteralReadsBackAsTheModel() throws {
        let json = Array(#"{"version": 1, "name": "Shop", \#(Self.longNames)}"#.utf8)
        let model = try #require(ModelJSON.read(json, file: nil).model)
        let parts = try #require(Output(model)["Shop+Schema.swift"]).split(separator: "\"\"\"")
        #expect(ModelJSON.read(Array(parts[1].utf8), file: nil).model == model)
    }

    private func formatted(_ template: String) throws -> String {
        let output = try Output(json: #""entities": [{"name": "A"}]"#) {
            $0.templates["properties"] = .init(text: template, path: "T")
        }
        return String(try #require(output["A+CoreDataProperties.swift"]).split(separator: "Runtime\n\n")[1])
    }

    @Test(arguments: [(5, ", ", ""), (30, ", ", "\n        "), (50, ",\n        ", "\n        ")])
    func aListIsBrokenAsAWholeAndThenByElement(length: Int, separator: String, start: String) throws {
        let names = ["a", "b"].map { String(repeating: $0, count: length) }
        let attributes = names.map { #"{"name": "\#($0)", "type": "bool"}"# }.joined(separator: ",")
        let output = try Output(json: #""entities": [{"name": "A", "attributes": [\#(attributes)]}]"#)
        let list = (["context: ManagedObjectContext"] + names.map { $0 + ": Bool" }).joined(separator: separator)
        #expect(output.text.contains("    convenience init(\(start)\(list)\(start.dropLast(4))) {\n"))
    }

    @Test func whatATemplateWritesKeepsItsMeaning() throws {
        let list = Array(repeating: "argument", count: 20).joined(separator: ", ")
        let template = """
            let text = #\"\"\"
                {

                f(\(list))
                \"\"\"


                \"\"\"#
            f(\(list)) // g(\(list))
            let pattern = /(\(list))/
            let label = "\\(f("(\(list))"))"
            func `a name, (\(list))`() {}

            """
        #expect(try formatted(template) == template)
    }

    @Test func blankLinesAreTidied() throws {
        #expect(try formatted("struct S {\n\n    a\n\n\n    b\n\n}\n") == "struct S {\n    a\n\n    b\n}\n")
    }
}
