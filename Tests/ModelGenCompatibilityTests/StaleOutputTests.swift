import Foundation
import ModelGenTestSupport
import Testing

/// Generated code belongs to its release, and the compiler must say what to do about any other's.
@Suite struct StaleOutputTests {
    /// A schema as 0.1 and 0.2 wrote it, with the protocol that each named.
    private func releasedSchema(_ number: Int, module: String) -> String {
        """
        @_exported import \(module)

        nonisolated enum Old\(number)Schema: ModelGenContract\(number) {
            static let _schema: _Schema = .init(
                json: json,
                classes: [:]\(number == 1 ? "" : #", transformables: ["Note.tags": [String].self]"#)
            )

            private static let json: String = "{}"
        }
        """
    }

    @Test(arguments: ["runtime", "coredata"]) func anotherReleasesOutputSaysToRegenerate(backend: String) throws {
        let folder = try TemporaryFolder()
        for name in ["Current", "Other"] {
            let model = try folder.write(
                #"{"version": 1, "name": "\#(name)", "entities": [{"name": "\#(name)Note"}]}"#, to: "\(name).model.json"
            )
            let run = try Subprocess.run(
                Project.executable("modelgen"),
                ["generate", model.path, "--output", name, "--backend", backend, "--single-file"], in: folder.url)
            try #require(run.status == 0, "\(run.errors)")
        }
        let module = backend == "runtime" ? "ModelGenRuntime" : "ModelGenCoreData"
        let other = try folder.read("Other/Other+Generated.swift").replacing(
            #/_Release\.\w+/#, with: "_Release.v99_0_0")
        let stale = [
            try folder.write(releasedSchema(1, module: module), to: "Release1.swift"),
            try folder.write(releasedSchema(2, module: module), to: "Release2.swift"),
            try folder.write(other, to: "Later.swift"),
        ]
        let files = stale + [folder["Current/Current+Generated.swift"]]

        let result = try backend == "runtime" ? SwiftCompiler.typeCheck(files) : CoreDataCompiler.typeCheck(files)

        let errors = result.errors.split(separator: "\n").filter { $0.contains(": error: ") }
        for file in stale {
            let own = errors.filter { $0.contains(file.lastPathComponent) }
            #expect(own.contains { $0.contains("run `modelgen generate`") }, "\(result.errors)")
        }
        #expect(!errors.contains { $0.contains("Current+Generated.swift") }, "\(result.errors)")
    }
}
