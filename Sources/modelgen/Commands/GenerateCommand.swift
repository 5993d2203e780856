import ModelGenCore
import ModelGenSchema
import ModelGenTool

/// `modelgen generate`: writes the Swift files of the models, all or nothing.
struct GenerateCommand: CommandRunner {
    let invocation: Invocation

    func run() throws(ToolError) -> ExitStatus {
        let jobs = try arguments.jobs()
        guard let generation = try invocation.generation(of: jobs) else { return .found }
        invocation.pipeline.report(generation.deadDeclarations())
        invocation.reportPipeline()
        guard !invocation.pipeline.diagnostics.hasErrors else { return .found }
        let plan = generation.plan
        let obstacles = plan.obstacles
        guard obstacles.isEmpty || arguments.has(.adopt) else {
            Console.report(obstacles)
            Console.printError("Nothing was written. Move what is in the way, or pass --adopt to keep it as .orig.\n")
            if jobs.contains(where: { $0.options.backend == .coreData }) {
                Console.printError(
                    "'\(Invocation.program) adopt' takes Xcode's files over, and keeps what you wrote in them.\n")
            }
            return .found
        }
        let displaced = try plan.displacedMembers()
        try generation.apply()
        invocation.note(editedProjects: generation.projectUpdate.editedProjects)
        Console.report(displaced + plan.handEdits.warnings + plan.classFaults + generation.projectUpdate.warnings)
        let removed = plan.changes.count { $0.kind == .orphaned }
        let notes: [String] = [
            (plan.unchangedCount, "unchanged"), (removed, "removed"),
            (obstacles.count, "kept as .orig, to look through and delete"),
        ]
        .filter { $0.0 > 0 }.map { "\($0) \($1)" }
        let written = "Wrote \((plan.changes.count - removed).counted("file")) to \(jobs.listedFolders)"
        try invocation.conclude(written + (notes.isEmpty ? "." : " (\(notes.joined(separator: ", ")))."))
        return .done
    }
}
