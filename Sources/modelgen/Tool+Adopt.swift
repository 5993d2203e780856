import ModelGenCore
import ModelGenSchema

/// The command that moves a Core Data project onto modelgen.
extension Tool {
    func adopt() throws(ToolError) -> Status {
        let adoption = try Adoption(model: arguments.operands.first.map(FilePath.init), sources: arguments.sources)
        Self.report(adoption.diagnostics)
        guard !adoption.diagnostics.hasErrors else {
            Self.printError("Nothing was changed.\n")
            return .found
        }
        if !arguments.has(.dryRun) { try adoption.commit() }
        try Self.print(AdoptionReport.text(of: adoption, isDryRun: arguments.has(.dryRun)))
        return .done
    }
}
