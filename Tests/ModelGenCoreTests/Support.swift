import Foundation
import ModelGenCore
import ModelGenSchema
import ModelGenTestSupport
import Testing

/// What the generator made of one model.
struct Output {
    let files: [GeneratedFile]
    let diagnostics: [Diagnostic]

    init(_ model: ModelDescription, _ configure: (inout GeneratorOptions) -> Void = { _ in }) throws {
        var options = GeneratorOptions()
        configure(&options)
        (files, diagnostics) = Generator.generate(try ResolvedModel(model), options: options)
    }

    init(path: String, _ configure: (inout GeneratorOptions) -> Void = { _ in }) throws {
        try self.init(Fixtures.read(path), configure)
    }

    /// From the members of a JSON model, less its version and name.
    init(json: String, name: String = "Shop", _ configure: (inout GeneratorOptions) -> Void = { _ in }) throws {
        let read = ModelJSON.read(Array(#"{"version": 1, "name": "\#(name)", \#(json)}"#.utf8), file: "Shop.json")
        try self.init(#require(read.model, "\(read.diagnostics)"), configure)
    }

    var text: String { files.map(\.contents).joined() }

    /// The lines that pass column 120, less those that one long name or literal takes most of.
    var overlongLines: [String] {
        text.utf8.split(separator: 0x0A).filter { $0.count > 120 }.map { String(decoding: $0, as: UTF8.self) }.filter {
            $0.count > 120 && !$0.matches(of: #/"(?:[^"\\]|\\.)*"|[\w:]+/#).contains { $0.output.count > 80 }
        }
    }

    var warnings: [String] { diagnostics.filter { $0.severity == .warning }.map(\.message) }

    var errors: [String] { diagnostics.filter { $0.severity == .error }.map(\.message) }

    subscript(name: String) -> String? { files.first { $0.name == name }?.contents }

    /// Writes the files, and further ones of an app's, and returns them all.
    func write(to folder: TemporaryFolder, adding others: [String: String] = [:]) throws -> [URL] {
        try #require(errors == [])
        return try files.map { try folder.write($0.contents, to: $0.name) }
            + others.map { try folder.write($0.value, to: $0.key) }
    }

    /// The compiler's complaints about the files together with `code`, against the runtime.
    func typeCheck(_ code: String = "", options: [String] = []) throws -> String {
        let folder = try TemporaryFolder()
        defer { withExtendedLifetime(folder) {} }
        return try SwiftCompiler.typeCheck(write(to: folder, adding: ["App.swift": code]), options: options).complaints
    }

    /// The same against Core Data.
    func typeCheckForCoreData(_ code: String = "", options: [String] = []) throws -> String {
        let folder = try TemporaryFolder()
        defer { withExtendedLifetime(folder) {} }
        return try CoreDataCompiler.typeCheck(write(to: folder, adding: ["App.swift": code]), options: options)
            .complaints
    }
}

/// Unlike an `#expect` with `try` inside, this shows what the compiler said.
func expectSilence(_ complaints: String, sourceLocation: SourceLocation = #_sourceLocation) {
    #expect(complaints == "", sourceLocation: sourceLocation)
}

extension String {
    /// Generated code with each attribute, list and operator back on the line that it was broken from.
    var unwrapped: String {
        self.replacing(#/([(\[])\n +/#) { $0.1 }.replacing(#/\n +([)\]])/#) { $0.1 }
            .replacing(#/(,|@objc\([^)]*\))\n +/#) { $0.1 + " " }.replacing(#/\n +(\?\?|as\?|->) /#) { " \($0.1) " }
    }
}

extension Subprocess {
    /// Empty if it succeeded in silence.
    var complaints: String { status == 0 ? errors : "status \(status)\n\(errors)" }
}

enum Fixtures {
    static let mainActor = ["-default-isolation", "MainActor"]

    static func model(_ name: String) -> String { Project.file("Tests/Reference/Models/\(name)").path }

    static func read(_ path: String) throws -> ModelDescription {
        try #require(ModelReader.read(path: path, version: nil, name: nil).model)
    }

    /// The types that SwiftGen's model leaves to the app.
    static let swiftGenTypes = """
        nonisolated enum IntegerEnum: Int16 { case zero, one }
        nonisolated enum StringEnum: String { case a, b }
        nonisolated struct IntegerOptionSet: OptionSet { let rawValue: Int16 }

        """

    /// The types that the Library model, and `everyKindOfProperty`, leave to the app.
    static let libraryTypes = """
        enum BookBinding: Int16 { case paperback, hardback }
        struct Review: Codable {}
        struct Flags: OptionSet { let rawValue: Int }
        """

    /// Each kind of property as required, optional, read-only, renamed and transient, in an entity and its child.
    static let everyKindOfProperty: String = {
        let types =
            AttributeType.allCases.filter { $0 != .composite && $0 != .undefined }.map { #""type": "\#($0)""# } + [
                #""type": "int32", "scalar": true"#, #""type": "date", "scalar": true"#,
                #""type": "composite", "composite": "Spot""#, #""type": "int16", "swiftType": "BookBinding""#,
                #""type": "int16", "swiftType": "Flags", "default": 0"#,
                #""type": "transformable", "swiftType": "Review""#,
                #""type": "transformable", "swiftType": "[Int]""#,
                #""type": "transformable", "customClassName": "[URL]""#,
            ]
        let links = ["", #", "toMany": true"#, #", "toMany": true, "ordered": true"#].map {
            #""destination": "Parent""# + $0
        }
        let traits = [
            #""optional": false"#, #""optional": true"#, #""optional": false, "readOnly": true"#,
            #""swiftName": "renamed@""#, #""transient": true"#,
        ]
        func properties(_ kinds: [String], prefix: String) -> String {
            kinds.flatMap { kind in traits.map { "\(kind), \($0)" } }.enumerated()
                .map { #"{"name": "\#(prefix)\#($0)", \#($1.replacing("@", with: "\(prefix)\($0)"))}"# }.joined(
                    separator: ",\n")
        }
        return """
            "entities": [
                {"name": "Parent", "attributes": [\(properties(types, prefix: "a"))],
                 "relationships": [\(properties(links, prefix: "r"))]},
                {"name": "Child", "parent": "Parent", "attributes": [{"name": "b", "type": "url"},
                    {"name": "c", "type": "undefined", "transient": true}],
                 "fetchedProperties": [{"name": "f", "entity": "Parent",
                    "predicate": "SELF IN $FETCH_SOURCE.r5 OR SELF IN $FETCH_SOURCE.r0.r10 OR a0 == $FETCH_SOURCE.r0.a1"}]}],
            "composites": [{"name": "Spot", "attributes": [\(properties(Array(types.prefix(13)), prefix: "m"))]}]
            """
    }()

    static func userTypes(for model: CorpusModel) -> String { model.name.hasPrefix("SwiftGen") ? swiftGenTypes : "" }
}
