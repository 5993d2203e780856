import Foundation
import ModelGenCore
import ModelGenTestSupport
import Testing

@Suite struct ReferenceTests {
    @Test func checkedInOutputIsWhatTheGeneratorWrites() throws {
        let check = try Subprocess.run(
            Project.executable("modelgen"), ["check", "--config", "Tests/Reference/modelgen.json"], in: Project.root)
        #expect(check.status == 0, "\(check.output)\(check.errors)")
    }

    @Test(arguments: [GeneratorOptions.Access.internal, .package, .public])
    func compilesWithTheUpcomingImportRules(access: GeneratorOptions.Access) throws {
        let output = try Output(path: Fixtures.model("Awkward.model.json")) {
            ($0.access, $0.snapshots) = (access, true)
        }
        let features = ["InternalImportsByDefault", "MemberImportVisibility", "ExistentialAny"]
        let options = features.flatMap { ["-enable-upcoming-feature", $0] } + ["-package-name", "app"]
        expectSilence(try output.typeCheck(options: options + Fixtures.mainActor))
    }

    /// Every member of a back end's base class that an attribute could collide with, taken from its source.
    @Test(arguments: GeneratorOptions.Backend.allCases)
    func noMemberOfTheBaseClassBreaksTheOutput(backend: GeneratorOptions.Backend) throws {
        let files =
            backend == .runtime
            ? SwiftCompiler.sources(in: "Sources/ModelGenRuntime").filter {
                $0.lastPathComponent.hasPrefix("ManagedObject")
            }
            : ["Tests/CoreDataStandIn", "Sources/ModelGenCoreData/Objects"].flatMap(SwiftCompiler.sources)
        var names: Set<String> = []
        for file in files {
            names.formUnion(
                try String(contentsOf: file, encoding: .utf8).matches(of: /(?:var|let|func) (\w+)/).map { String($0.1) }
            )
        }
        #expect(names.isSuperset(of: ["objectID", "willSave", "_set", "value"]))
        // Core Data allows no such property under any Swift name, so it is an error there.
        if backend == .coreData { names.remove("description") }
        let attributes = names.union(["class", "self"]).sorted().map { #"{"name": "\#($0)", "type": "date"}"# }
        let output = try Output(
            json: """
                "entities": [{"name": "A", "unique": [["value"]], "attributes": [\(attributes.joined(separator: ","))],
                    "relationships": [{"name": "others", "destination": "A", "toMany": true, "ordered": true}],
                    "fetchedProperties": [{"name": "alike", "entity": "A", "predicate": "value == $FETCH_SOURCE.value"}]}]
                """
        ) { ($0.backend, $0.snapshots) = (backend, true) }
        expectSilence(try backend == .runtime ? output.typeCheck() : output.typeCheckForCoreData())
    }
}
