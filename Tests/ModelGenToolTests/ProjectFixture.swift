import Foundation
import ModelGenTestSupport
import Testing

/// Writes a `project.pbxproj` as Xcode lays it out. Every file is in the group App, whose folder is App.
struct ProjectFixture {
    static let path = "Notes.xcodeproj/project.pbxproj"
    static let model = "Notes.xcdatamodeld"

    /// The files of each target, as seen from App.
    var targets: [String: [String]]
    /// The targets that have the synchronized folder Sync, and each target's exceptions there.
    var synchronizing: [String] = []
    var exceptions: [String: [String]] = [:]

    var text: String {
        let files = Set(targets.values.joined()).sorted()
        let ids = Dictionary(uniqueKeysWithValues: files.enumerated().map { ($1, "F\($0)") })
        func list(_ elements: [String]) -> String { "(\n" + elements.map { "\t\t\t\t\($0),\n" }.joined() + "\t\t\t)" }
        func object(_ id: String, _ kind: String, _ members: String...) -> String {
            "\t\t\(id) = {\n" + (["isa = \(kind)"] + members).map { "\t\t\t\($0);\n" }.joined() + "\t\t};\n"
        }
        let inGroup = #"sourceTree = "<group>""#
        var objects = [
            object("Root", "PBXProject", "mainGroup = Main", "targets = \(list(targets.keys.sorted()))"),
            object("Main", "PBXGroup", "children = \(list(["AppGroup", "Sync"]))", inGroup),
            object("AppGroup", "PBXGroup", "children = \(list(files.map { ids[$0]! }))", "path = App", inGroup),
            object(
                "Sync", "PBXFileSystemSynchronizedRootGroup",
                "exceptions = \(list(exceptions.keys.sorted().map { "E" + $0 }))", "path = Sync", inGroup),
            object("V1 /* Notes.xcdatamodel */", "PBXFileReference", "path = Notes.xcdatamodel", inGroup),
        ]
        objects += files.map {
            $0 == Self.model
                ? object(
                    ids[$0]!, "XCVersionGroup", "children = \(list(["V1"]))", "currentVersion = V1", "path = \($0)",
                    inGroup)
                : object(ids[$0]!, "PBXFileReference", "path = \"\($0)\"", inGroup)
        }
        for (name, built) in targets.sorted(by: { $0.key < $1.key }) {
            objects += built.map { object(name + ids[$0]!, "PBXBuildFile", "fileRef = \(ids[$0]!)") }
            objects += [
                object("S" + name, "PBXSourcesBuildPhase", "files = \(list(built.map { name + ids[$0]! }))"),
                object(
                    name, "PBXNativeTarget", "buildPhases = \(list(["S" + name]))", "name = \(name)",
                    "fileSystemSynchronizedGroups = \(list(synchronizing.contains(name) ? ["Sync"] : []))"),
            ]
        }
        objects += exceptions.sorted { $0.key < $1.key }.map { name, paths in
            object(
                "E" + name, "PBXFileSystemSynchronizedBuildFileExceptionSet",
                "membershipExceptions = \(list(paths.map { "\"\($0)\"" }))", "target = \(name)")
        }
        return "// !$*UTF8*$!\n{\n\tobjects = {\n" + objects.joined() + "\t};\n\trootObject = Root;\n}\n"
    }
}

extension TemporaryFolder {
    /// The project's objects, as Foundation reads them.
    func projectObjects() throws -> [String: [String: Any]] {
        let list = try PropertyListSerialization.propertyList(
            from: Data(contentsOf: self[ProjectFixture.path]), format: nil)
        return try #require((list as? [String: Any])?["objects"] as? [String: [String: Any]])
    }

    /// The paths of the files in a target's Sources phase, as seen from the project's folder.
    func files(ofTarget name: String) throws -> [String] {
        let objects = try projectObjects()
        func path(of id: String) -> [String] {
            let parent = objects.first { ($0.value["children"] as? [String])?.contains(id) == true }
            return (parent.map { path(of: $0.key) } ?? []) + [objects[id]?["path"] as? String].compactMap { $0 }
        }
        return try #require(objects["S" + name]?["files"] as? [String]).map {
            path(of: objects[$0]?["fileRef"] as? String ?? "").joined(separator: "/")
        }.sorted()
    }
}
