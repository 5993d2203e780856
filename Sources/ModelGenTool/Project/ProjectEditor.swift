import ModelGenCore
import ModelGenCoreDataHashes

/// Makes changes to an Xcode project, by adding and removing its objects as Xcode would.
///
/// An ID is derived from the path that it is for, so two people who make one change get the same text. A new object goes
/// where Xcode's sorting by ID would put it, so Xcode's next save moves nothing.
struct ProjectEditor {
    private let project: XcodeProject
    private var text: ProjectText
    private var newIDs: Set<String> = []
    /// The children of the groups that are to be made, by their folders.
    private var newGroups: [FilePath: [String]] = [:]
    /// For the objects that have left out a list because it was empty, by their IDs.
    private var newLists: [String: (key: String, mentions: [String])] = [:]

    init(_ project: XcodeProject) {
        self.project = project
        self.text = ProjectText(project.bytes)
    }

    /// The text with the changes made.
    mutating func finish() -> [UInt8] {
        for (folder, children) in newGroups.sorted(by: { $0.key < $1.key }) { addGroup(for: folder, holding: children) }
        for (id, list) in newLists {
            guard let object = project.objects[id] else { continue }
            text.insert(Self.lines(listing: list.mentions, as: list.key).joined(separator: "\n"), into: object)
        }
        return text.bytes
    }

    /// Returns false, having done nothing, where the project lacks what the change needs, such as a build phase.
    mutating func apply(_ change: ProjectChange) -> Bool {
        switch change {
        case .add(let file, let targets, let neighbour):
            return add(file, to: targets, beside: neighbour)
        case .exclude(let file, let targets):
            guard targets.allSatisfy({ exceptions(for: file, in: $0) != nil }) else { return false }
            for target in targets { toggleException(for: file, in: target) }
        case .remove(let file):
            remove(file)
        case .makeCurrent(let version):
            for group in project.ids(ofKind: "XCVersionGroup", at: version.folder) { makeCurrent(version, in: group) }
        case .wrap(let model, let version):
            for id in project.ids(ofKind: "PBXFileReference", at: model) { wrap(model, beside: version, as: id) }
            for target in project.targets {
                guard let (_, path, entry) = exceptions(for: model, in: target), let entry else { continue }
                text.replace(entry, with: ProjectText.quoted(Self.bundlePath(path)) + ",")
            }
        }
        return true
    }

    private mutating func add(_ file: FilePath, to targets: [BuildTarget], beside neighbour: FilePath) -> Bool {
        let listing = targets.filter { exceptions(for: file, in: $0) == nil }
        let phases = listing.compactMap { project.phases("PBXSourcesBuildPhase", of: $0.id).first }
        guard phases.count == listing.count, project.paths[project.mainGroup ?? ""] != nil else { return false }
        for target in targets where !listing.contains(target) { toggleException(for: file, in: target) }
        guard !phases.isEmpty else { return true }
        let neighbours = project.ids(ofKind: "PBXFileReference", at: neighbour)
        let reference =
            project.ids(ofKind: "PBXFileReference", at: file).first ?? addReference(to: file, beside: neighbours.first)
        for phase in phases {
            // What is built for some platforms only has its properties on those alone.
            let sibling = project.list("files", of: phase).compactMap { project.objects[$0] }.first {
                neighbours.contains($0["fileRef"]?.string ?? "")
            }
            let filters = ["platformFilter", "platformFilters"].compactMap { sibling?.entry($0) }
            let buildFile = addObject(
                "PBXBuildFile", id: newID(for: file, role: phase), comment: "\(file.name) in Sources",
                members: ["fileRef = \(Self.mention(reference, file.name));"] + filters.map(text.text))
            append(buildFile, to: "files", of: phase)
        }
        return true
    }

    private mutating func addReference(to file: FilePath, beside neighbour: String?) -> String {
        let id = newID(for: file, role: "file")
        let group = group(for: file.folder, preferring: neighbour)
        let mention = addObject(
            "PBXFileReference", id: id, comment: file.name,
            members: ["lastKnownFileType = sourcecode.swift;"]
                + Self.location(of: file, from: group.flatMap { project.paths[$0] } ?? file.folder))
        if let group {
            append(mention, to: "children", of: group, after: neighbour)
        } else {
            newGroups[FileSystem.canonical(file.folder), default: []].append(mention)
        }
        return id
    }

    /// Groups need not mirror folders, so the group that has the folder's files comes before one that has its path.
    private func group(for folder: FilePath, preferring neighbour: String?) -> String? {
        let key = PathKey(folder)
        let name = FileSystem.canonical(folder).name.lowercased()
        let files = ([neighbour].compactMap { $0 } + project.paths.keys.sorted()).lazy.filter {
            guard let path = project.paths[$0], path.name.hasSuffix(SwiftFile.suffix) else { return false }
            return path.folder.name.lowercased() == name && PathKey(path.folder) == key
        }
        let groups = files.compactMap { project.parents[$0] }.filter { project.paths[$0] != nil }
        return groups.first ?? project.ids(ofKind: "PBXGroup", at: folder).first
    }

    private mutating func addGroup(for folder: FilePath, holding children: [String]) {
        var above = folder.folder
        while project.ids(ofKind: "PBXGroup", at: above).isEmpty, above.folder != above { above = above.folder }
        guard let parent = project.ids(ofKind: "PBXGroup", at: above).first ?? project.mainGroup,
            let base = project.paths[parent]
        else { return }
        let mention = addObject(
            "PBXGroup", id: newID(for: folder, role: "group"), comment: folder.name,
            members: Self.lines(listing: children, as: "children") + Self.location(of: folder, from: base))
        append(mention, to: "children", of: parent)
    }

    private mutating func remove(_ file: FilePath) {
        let references = project.ids(ofKind: "PBXFileReference", at: file)
        let buildFiles = project.ids(ofKind: "PBXBuildFile").filter {
            references.contains(project.objects[$0]?["fileRef"]?.string ?? "")
        }
        let gone = Set(references + buildFiles)
        for entry in project.objectList.entries.filter({ gone.contains($0.key ?? "") }) + listings(of: gone) {
            text.remove(entry)
        }
        for target in project.targets where exceptions(for: file, in: target)?.entry != nil {
            toggleException(for: file, in: target)
        }
    }

    /// The list in which a target has, or would have, an exception for a file of a synchronized folder.
    private func exceptions(for file: FilePath, in target: BuildTarget) -> (
        list: ProjectValue, path: String, entry: ProjectValue.Entry?
    )? {
        for folder in project.synchronizedFolders(holding: file) {
            guard let set = project.exceptionSets(of: folder, for: target.id).first,
                let list = project.objects[set]?["membershipExceptions"], let base = project.paths[folder]
            else { continue }
            let path = file.relative(to: base)
            return (list, path, list.entries.first { $0.value.string?.lowercased() == path.lowercased() })
        }
        return nil
    }

    /// An exception puts a file into a target that lacks its folder, and takes it out of one that has the folder.
    private mutating func toggleException(for file: FilePath, in target: BuildTarget) {
        guard let (list, path, entry) = exceptions(for: file, in: target) else { return }
        if let entry { return text.remove(entry) }
        let element = ProjectText.quoted(path) + ","
        if let next = list.entries.first(where: { ($0.value.string ?? "").lowercased() > path.lowercased() }) {
            text.insert(element, before: next)
        } else {
            text.insert(element, into: list)
        }
    }

    private mutating func makeCurrent(_ version: FilePath, in group: String) {
        let listed = project.ids(ofKind: "PBXFileReference", at: version).first { project.parents[$0] == group }
        let mention = listed.map { Self.mention($0, version.name) } ?? addVersion(version, of: group)
        if listed == nil { append(mention, to: "children", of: group) }
        guard let object = project.objects[group] else { return }
        let member = "currentVersion = \(mention);"
        if let entry = object.entry("currentVersion") {
            text.replace(entry, with: member)
        } else {
            text.insert(member, into: object, after: object.entry("children"))
        }
    }

    private mutating func addVersion(_ version: FilePath, of group: String) -> String {
        addObject(
            "PBXFileReference", id: newID(for: version, role: group), comment: version.name,
            members: ["lastKnownFileType = wrapper.xcdatamodel;"] + Self.location(of: version, from: version.folder))
    }

    /// The group of versions takes the ID of the model's reference, and with that its place in groups and targets.
    private mutating func wrap(_ model: FilePath, beside version: FilePath, as id: String) {
        guard let reference = project.objectList.entry(id) else { return }
        let bundle = version.folder
        let versions = [bundle.appending(model.name), version].map { addVersion($0, of: id) }
        let fileKeys = ["isa", "lastKnownFileType", "explicitFileType", "fileEncoding"]
        let kept = reference.value.entries.filter { !fileKeys.contains($0.key ?? "") }.map { entry in
            guard let key = entry.key, ["name", "path"].contains(key), let path = entry.value.string else {
                return text.text(of: entry)
            }
            return "\(key) = \(ProjectText.quoted(Self.bundlePath(path)));"
        }
        text.remove(reference)
        _ = addObject(
            "XCVersionGroup", id: id, comment: bundle.name,
            members: Self.lines(listing: versions, as: "children") + ["currentVersion = \(versions[1]);"] + kept
                + ["versionGroupType = wrapper.xcdatamodel;"])

        // Xcode would otherwise correct the comments at its next save.
        let buildFiles = project.objectList.entries.filter { $0.value["fileRef"]?.string == id }
        for entry in buildFiles + listings(of: Set([id] + buildFiles.compactMap(\.key))) {
            text.replace(entry, with: text.text(of: entry).replacing("/* \(model.name) ", with: "/* \(bundle.name) "))
        }
    }

    /// Where groups and build phases list these objects.
    private func listings(of ids: Set<String>) -> [ProjectValue.Entry] {
        project.objectList.entries.flatMap { ($0.value["children"] ?? $0.value["files"])?.entries ?? [] }
            .filter { ids.contains($0.value.string ?? "") }
    }

    private static func bundlePath(_ model: String) -> String {
        let stem = FilePath(model).withoutTrailingSlashes.string.stem(before: ModelBundle.versionSuffix)
        return stem.map { $0 + ModelBundle.suffix } ?? model
    }

    /// Returns how other objects mention it.
    private mutating func addObject(_ kind: String, id: String, comment: String, members: [String]) -> String {
        let mention = Self.mention(id, comment)
        let members = ["isa = \(kind);"] + members
        let body =
            kind.hasSuffix("Group") ? "\n" + members.map { "\t\($0)\n" }.joined() : members.map { $0 + " " }.joined()
        let section = project.objectList.entries.filter { $0.value["isa"]?.string == kind }
        if let next = section.first(where: { $0.key ?? "" > id }) {
            text.insert("\(mention) = {\(body)};", before: next)
        } else if section.isEmpty, kind == "XCVersionGroup" {
            text.append("\(mention) = {\(body)};", asSection: kind, to: project.objectList)
        } else {
            text.insert("\(mention) = {\(body)};", into: project.objectList, after: section.last)
        }
        return mention
    }

    private mutating func append(_ mention: String, to key: String, of id: String, after neighbour: String? = nil) {
        guard let list = project.objects[id]?[key] else {
            return newLists[id, default: (key, [])].mentions.append(mention)
        }
        text.insert(mention + ",", into: list, after: list.entries.first { $0.value.string == neighbour })
    }

    private mutating func newID(for path: FilePath, role: String) -> String {
        var seed = Array((path.relative(to: project.folder) + "\n" + role).utf8)
        while true {
            seed = SHA256.digest(seed)
            let id = seed.prefix(12).map { String(0x100 + Int($0), radix: 16, uppercase: true).dropFirst() }.joined()
            if project.objects[id] == nil, newIDs.insert(id).inserted { return id }
        }
    }

    private static func mention(_ id: String, _ comment: String) -> String {
        "\(ProjectText.quoted(id)) /* \(comment.filter { !$0.isNewline }) */"
    }

    private static func lines(listing mentions: [String], as key: String) -> [String] {
        ["\(key) = ("] + mentions.map { "\t\($0)," } + [");"]
    }

    private static func location(of path: FilePath, from folder: FilePath) -> [String] {
        let relative = path.relative(to: folder)
        return (relative == path.name ? [] : ["name = \(ProjectText.quoted(path.name));"])
            + ["path = \(ProjectText.quoted(relative));", "sourceTree = \"<group>\";"]
    }
}
