import Foundation
import ModelGenTestSupport
import Testing

/// The command, started as the command plugin starts it.
struct CommandPluginTests {
    private let folder: TemporaryFolder

    init() throws {
        folder = try TemporaryFolder()
        for (target, keys) in [
            ("Pairs", #""models": [{ "path": "Zoo.model.json", "output": "Generated" }]"#),
            ("Top", #""output": ".", "models": [{ "path": "Zoo.model.json" }]"#),
            ("Built", #""models": [{ "path": "Zoo.model.json" }]"#),
        ] {
            try folder.write(jsonModel("Cat"), to: "\(target)/Zoo.model.json")
            try folder.write(#"{ "version": 1, \#(keys) }"#, to: "\(target)/modelgen.json")
        }
    }

    private func modelgen(_ command: String, chosen: [String] = []) throws -> Subprocess {
        let targets = chosen.isEmpty ? ["Bare", "Built", "Pairs", "Top"] : chosen
        let variables = [
            "MODELGEN_TARGET_CONFIGURATIONS=" + targets.map { $0 + "/modelgen.json" }.joined(separator: "\n"),
            "MODELGEN_CHOSEN_TARGETS=" + chosen.joined(separator: "\n"),
        ]
        return try Subprocess.run("env", variables + [Project.executable("modelgen"), command], in: folder.url)
    }

    @Test func eachTargetThatNamesAnOutputHasItsTurn() throws {
        let stale = try modelgen("check")
        #expect(stale.status == 1)
        #expect(stale.errors.contains("generate --config Pairs/modelgen.json"))
        #expect(stale.errors.contains("generate --config Top/modelgen.json"))
        #expect(try modelgen("generate").status == 0)
        #expect(try modelgen("check").status == 0)
        #expect(try folder.list("Built") == ["Zoo.model.json", "modelgen.json"])
    }

    @Test func aChosenTargetMustNameAnOutput() throws {
        let run = try modelgen("generate", chosen: ["Bare", "Built"])
        #expect(run.status == 2)
        #expect(run.errors.contains(#"no modelgen.json that names an "output" in Bare or Built"#))
    }

    @Test func aBrokenConfigurationIsReportedAndTheOthersGoOn() throws {
        try folder.write("{", to: "Built/modelgen.json")
        let run = try modelgen("generate")
        #expect(run.status == 2)
        #expect(run.errors.hasPrefix("Built/modelgen.json:1"))
        #expect(try folder.list("Pairs/Generated").count == 3)
    }

    @Test func thePackagesOwnConfigurationComesFirst() throws {
        try folder.write(#"{ "version": 1, "models": [{ "path": "Built/Zoo.model.json" }] }"#, to: "modelgen.json")
        #expect(try modelgen("generate").output == "Wrote 3 files to this folder.\n")
    }
}
