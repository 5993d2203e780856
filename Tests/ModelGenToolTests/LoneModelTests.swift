import Foundation
import ModelGenTestSupport
import Testing

/// An `.xcdatamodel` that is in no bundle moves into one to get a second version.
@Suite struct LoneModelTests {
    private let folder: TemporaryFolder
    private let lone = "App/Notes.xcdatamodel"
    private let bundle = "App/Notes.xcdatamodeld"
    private let xml = #"<model><entity name="Note" representedClassName="Note"/></model>"#

    init() throws {
        folder = try TemporaryFolder()
        try folder.write(xml, to: lone + "/contents")
        try folder.write("class Note: NSManagedObject {}\n", to: "App/Note.swift")
        let files = ["Notes.xcdatamodel", "Note.swift"]
        try folder.write(ProjectFixture(targets: ["App": files, "Mac": files]).text, to: ProjectFixture.path)
    }

    @discardableResult
    private func addVersion(_ name: String = "Notes 2", status: Int32 = 0) throws -> Subprocess {
        try folder.modelgen("convert", lone, lone, "--add-version", name, status: status)
    }

    @Test func theProjectTheConfigurationAndTheLockFollowIt() throws {
        try folder.modelgen("adopt")
        let configuration = try folder.read("modelgen.json")
        #expect(try addVersion().output.hasPrefix("Moved \(lone) into \(bundle).\n"))
        #expect(try !folder.list("App").contains("Notes.xcdatamodel"))
        #expect(try folder.read(bundle + "/Notes.xcdatamodel/contents") == xml)
        #expect(try folder.read("modelgen.json") == configuration.replacing(lone, with: bundle))
        #expect(try folder.read("modelgen.lock").contains(#""path": "\#(bundle)""#))
        #expect(try folder.files(ofTarget: "Mac").contains(bundle))

        let objects = try folder.projectObjects()
        let group = try #require(objects.values.first { $0["isa"] as? String == "XCVersionGroup" })
        let children = try #require(group["children"] as? [String])
        #expect(children.map { objects[$0]?["path"] as? String } == ["Notes.xcdatamodel", "Notes 2.xcdatamodel"])
        #expect(group["currentVersion"] as? String == children.last)
        #expect(try folder.modelgen("check").errors == "")

        try folder.edit(bundle + "/Notes.xcdatamodel/contents") { $0.replacing(#"name="Note""#, with: #"name="N""#) }
        #expect(try folder.modelgen("check", status: 1).errors.contains("the shipped version 'Notes' has changed"))
    }

    @Test func theLinesThatNameItsOldExtensionsAreListed() throws {
        try folder.write(
            "// \"mom\"\nlet url = main.url(forResource: name, withExtension: \"mom\")", to: "App/Stack.swift")
        try folder.write(#"[bundle pathForResource:@"Notes.mom" ofType:nil];"#, to: "App/Stack.m")
        try folder.write(#"let resources = [.process("Notes.xcdatamodel")]"#, to: "Package.swift")
        let places = try addVersion().errors.split(separator: "\n").filter { $0.contains(": warning: ") }
        #expect(places.map { $0.prefix { $0 != " " } } == ["App/Stack.m:1:", "App/Stack.swift:2:", "Package.swift:1:"])
    }

    @Test func aSynchronizedFoldersExceptionFollowsIt() throws {
        try folder.write(xml, to: "Sync/Old.xcdatamodel/contents")
        let fixture = ProjectFixture(targets: ["App": []], exceptions: ["App": ["Old.xcdatamodel"]])
        try folder.write(fixture.text, to: ProjectFixture.path)
        try folder.modelgen("convert", lone, "Sync/Old.xcdatamodel/", "--add-version", "New")
        #expect(try folder.projectObjects()["EApp"]?["membershipExceptions"] as? [String] == ["Old.xcdatamodeld"])
    }

    @Test func nothingChangesWhereANameIsTaken() throws {
        try addVersion("notes", status: 1)
        try folder.write("", to: bundle + "/Other")
        let before = try folder.allFiles()
        try addVersion(status: 1)
        #expect(try folder.allFiles() == before)
    }
}
