import ModelGenTestSupport
import Testing

/// What is generated beside a hand-written class respects the rules that the class has.
@Suite struct AddedMemberTests {
    /// The properties file of Folder, which has a required name and ordered notes.
    private func generated(beside members: String, style: String = "xcode", prefix: String = "") throws -> String {
        let folder = try TemporaryFolder()
        try folder.writeNotesModel()
        try folder.edit(TemporaryFolder.modelFile) {
            $0.replacing(#"toMany="YES""#, with: #"toMany="YES" ordered="YES""#)
        }
        try folder.write(
            """
            public struct Title {}
            \(prefix) public class Folder: NSManagedObject {
            \(members)
            }
            """, to: "App/Folder.swift")
        try folder.write(
            """
            {"version": 1, "backend": "coredata", "plain": true, "style": "\(style)", "access": "public",
             "models": [{"path": "App/Notes.xcdatamodeld", "output": "App", "sources": ["App"]}]}
            """, to: "modelgen.json")
        try folder.modelgen("generate")
        return try folder.read("App/Folder+CoreDataProperties.swift")
    }

    @Test(arguments: [
        ("@NSManaged func insertObject(_ note: Note, inNotesAtIndex index: Int)", "insertObject:inNotesAtIndex:"),
        ("@NSManaged func removeObjectFromNotes(atIndex: Int)", "removeObjectFromNotesAtIndex:"),
        ("@NSManaged func removeObject(fromNotesAtIndex: Int)", "removeObjectFromNotesAtIndex:"),
        (
            "@objc func replaceObjectInNotesAt(index: Int, withObject: Note) {}",
            "replaceObjectInNotesAtIndex:withObject:"
        ),
        ("}\n@objc extension Folder { func addNotesObject(_ note: Note) {}", "addNotesObject:"),
    ])
    func aSelectorIsDeclaredOnce(method: String, selector: String) throws {
        let code = try generated(beside: method)
        #expect(!code.contains("@objc(\(selector))"))
        #expect(code.ranges(of: "@objc(").count == 9)
    }

    @Test func onlyAMethodThatObjectiveCSeesTakesASelector() throws {
        let method = "func addNotes(_ notes: [Note]) {}"
        #expect(try generated(beside: method).contains("@objc(addNotes:)"))
        #expect(try !generated(beside: method, prefix: "@objcMembers").contains("@objc(addNotes:)"))
        #expect(try generated(beside: "@NSManaged func add(notes: NSSet)").contains("@objc(addNotes:)"))
    }

    @Test(arguments: [
        "@NSManaged public private(set) var notes: NSOrderedSet?", "@NSManaged fileprivate var notes: NSOrderedSet?",
        "public var notes: [Note] { [] }",
    ])
    func aToManyThatOtherFilesCannotSetGetsNoMethods(property: String) throws {
        #expect(try !generated(beside: property).contains("func addToNotes"))
    }

    @Test func whatChangesAPropertyIsNoMoreOpenThanItsSetter() throws {
        let code = try generated(
            beside: "@NSManaged public internal(set) var notes: NSOrderedSet?\n@NSManaged var name: String",
            style: "swift")
        #expect(code.contains("\n    func addToNotes"))
        #expect(code.contains("\n    convenience init("))
    }

    @Test func theInitializerCallsAHandWrittenSetter() throws {
        let code = try generated(beside: "public var name: Title { get { Title() } set {} }", style: "swift")
        #expect(code.contains("init(context: NSManagedObjectContext, name: Title)"))
        #expect(code.contains("self.name = name"))
    }

    @Test(arguments: [
        "@NSManaged private(set) var name: String", #"private(set) var name: String { get { "" } set {} }"#,
        "var name: UIColor { get { .red } set {} }",
    ])
    func noInitializerGoesRoundASetter(property: String) throws {
        #expect(try !generated(beside: property, style: "swift").contains("convenience init"))
    }
}
