import Foundation
import ModelGenCore
import ModelGenTestSupport
import Testing

/// The build plugin's reader of modelgen.json, which is linked into this target, beside the real one.
struct BuildConfigurationTests {
    private static let listed = """
        {
          "$schema": "schema.json", "version": 1, "templates": "Shared", "access": "public",
          "models": [
            { "path": "Café.model.json", "name": "Bar" },
            { "path": "../Up \\u00e9/./B.xcdatamodeld/", "templates": "/Own", "exclude": ["A"] }
          ]
        }
        """

    @Test(arguments: [
        #"{ "version": 1 }"#, #"{ "version": 1, "templates": "T", "models": [] }"#, listed, "\u{FEFF}" + listed,
        listed.replacing("\n", with: "\r\n"), "\n// One\n/* Two */" + listed + " // Three",
        #"{ "version": 1, /* "templates": "T", */ "models": [{ "path": "a//b", },], }"#,
    ])
    func bothReadersFindTheSameModelsAndTemplates(_ text: String) throws {
        let folder = try TemporaryFolder()
        defer { withExtendedLifetime(folder) {} }
        let file = try folder.write(text, to: "Target/modelgen.json")
        let real = try Configuration(path: FilePath(file.path))
        let plugin = try BuildConfiguration(contentsOf: file)
        func standardized(_ path: FilePath?) -> String? {
            path.map { URL(fileURLWithPath: $0.string).standardizedFileURL.path }
        }
        #expect(plugin.templates?.path == standardized(real.defaults.templatesFolder))
        #expect(plugin.models.map(\.url.path) == real.jobs.map { standardized($0.modelPath) })
        #expect(plugin.models.map(\.name) == real.jobs.map(\.name))
        #expect(plugin.models.map(\.templates?.path) == real.jobs.map { standardized($0.templatesFolder) })
    }

    @Test(arguments: [
        ("{ \"version\": 1,\n<<<<<<< HEAD\n}", "not valid JSON"), ("", "not valid JSON"), ("[]", "the top level"),
        (#"{ "version": 1, "models": [{ "name": "A" }] }"#, "'models[0].path' is missing"),
        (#"{ "version": 1, "templates": ["T"] }"#, "'templates' has the wrong type"),
    ])
    func bothRefuseAFaultInTheKeysThatTheyShare(_ text: String, cause: String) throws {
        let folder = try TemporaryFolder()
        defer { withExtendedLifetime(folder) {} }
        let file = try folder.write(text, to: "modelgen.json")
        #expect(throws: ToolError.self) { try Configuration(path: FilePath(file.path)) }
        let error = try #require(throws: BuildConfiguration.ReadError.self) { try BuildConfiguration(contentsOf: file) }
        #expect(error.message.contains(cause))
    }
}
