import Foundation
import ModelGenTestSupport
import Testing

/// What users have from the first release must keep working. This target is itself built from that release's output.
@Suite struct Release1Tests {
    let release = Project.file("Tests/ModelGenCompatibilityTests/Release1")
    let status = Project.file("Tests/ModelGenCompatibilityTests/Status.swift")

    @Test func aStoreOfFormat1OpensWhole() throws {
        let folder = try TemporaryFolder()
        try FileManager.default.copyItem(at: release.appendingPathComponent("Archive.store"), to: folder["store"])
        try ArchiveContent.check(folder["store"])
    }

    @Test func theReleasedCodeMakesAStoreToday() throws {
        let folder = try TemporaryFolder()
        try ArchiveContent.write(to: folder["store"])
        try ArchiveContent.check(folder["store"])
    }

    @Test func theReleasedCoreDataCodeTypeChecks() throws {
        let result = try CoreDataCompiler.typeCheck([
            status, release.appendingPathComponent("CoreData/Archive+Generated.swift"),
        ])
        #expect(result.status == 0, "\(result.errors)")
    }

    /// A name that went missing from the context would render as nothing, and so not compile with these call sites.
    @Test func theReleasedModelConfigurationAndTemplatesStillGenerate() throws {
        let folder = try TemporaryFolder()
        try FileManager.default.copyItem(at: release, to: folder["copy"])
        let run = try Subprocess.run(Project.executable("modelgen"), ["generate"], in: folder["copy"])
        #expect(run.status == 0, "\(run.errors)")
        let calls = try folder.write(
            """
            func use(_ folder: Folder, _ invoice: Invoice) {
                folder.addToItems(invoice)
                _ = (Invoice.Snapshot(invoice).total, folder.drafts)
                _ = Invoice.over(amount: 1).filter { $0.folder.name == folder.name }
            }
            """,
            to: "Calls.swift")
        let onRuntime = try SwiftCompiler.typeCheck([status, calls, folder["copy/Runtime/Archive+Generated.swift"]])
        let onCoreData = try CoreDataCompiler.typeCheck([
            status, calls, folder["copy/CoreData/Archive+Generated.swift"],
        ])
        #expect(onRuntime.status == 0 && onCoreData.status == 0, "\(onRuntime.errors)\(onCoreData.errors)")
    }
}
