import Foundation
import ModelGenRuntime
import ModelGenTestSupport
import Testing

/// What users have from the first release must keep working. The classes in `Generated` are today's output for its
/// model.
@Suite struct Release1Tests {
    let release = Project.file("Tests/ModelGenCompatibilityTests/Release1")
    let status = Project.file("Tests/ModelGenCompatibilityTests/Status.swift")

    @Test func aStoreOfFormat1OpensWhole() throws {
        let folder = try TemporaryFolder()
        try FileManager.default.copyItem(at: release.appendingPathComponent("Archive.store"), to: folder["store"])
        try ArchiveContent.check(folder["store"])
    }

    @Test func theProgramMakesAStoreToday() throws {
        let folder = try TemporaryFolder()
        try ArchiveContent.write(to: folder["store"])
        try ArchiveContent.check(folder["store"])
    }

    @Test func copiedAccessorsReachTheGeneratedProperties() throws {
        let context = try PersistentContainer(model: ArchiveSchema.model).newContext()
        let folder = Folder(context: context, name: "old")
        let photo = Photo(context: context, token: UUID(), created: Date(), data: Data())
        folder.copiedName = "new"
        folder.copiedItems = [photo]
        photo.copiedLabels = ["a"]
        photo.copiedScratch = 7
        photo.copiedSources = [photo]
        #expect(folder.copiedDrafts == [photo])
        photo.copiedStatus = .filed
        try context.save()
        #expect(folder.name == "new")
        #expect(photo.copiedFolder === folder)
        #expect(photo.labels == ["a"])
        #expect(photo.scratch as? Int == 7)
        #expect(photo.sources == [photo])
        #expect(photo.status == .filed)
    }

    /// `rootName` comes from the user's template.
    @Test func theReleasedModelConfigurationAndTemplatesStillGenerate() throws {
        let folder = try TemporaryFolder()
        try FileManager.default.copyItem(at: release, to: folder["copy"])
        let run = try Subprocess.run(Project.executable("modelgen"), ["generate"], in: folder["copy"])
        #expect(run.status == 0, "\(run.errors)")
        let calls = try folder.write(
            """
            func use(_ folder: Folder, _ invoice: Invoice) {
                folder.addToItems(invoice)
                _ = (Invoice.Snapshot(invoice).total, folder.drafts, Invoice.rootName)
                _ = Invoice.over(amount: 1).filter { $0.folder.name == folder.name }
            }
            """,
            to: "Calls.swift")
        let onRuntime = try SwiftCompiler.typeCheck([status, calls, folder["copy/Runtime/Archive+Generated.swift"]])
        let onCoreData = try CoreDataCompiler.typeCheck([
            status, calls, folder["copy/CoreData/Archive+Generated.swift"],
        ])
        #expect(onRuntime.status == 0, "\(onRuntime.errors)")
        #expect(onCoreData.status == 0, "\(onCoreData.errors)")
    }
}
