import ModelGenCore
import ModelGenSchema

/// How a repository's projects differ from the files of a run. `check` reports it, and the commands that write apply it.
///
/// The edits join the transaction that writes those files, so a project never names a file that a failure left unwritten.
package struct ProjectUpdate {
    /// A project's new text, and what that changes.
    struct Edit {
        let project: XcodeProject
        let bytes: [UInt8]
        let changes: [ProjectChange]
    }

    private(set) var edits: [Edit] = []
    /// The changes that modelgen cannot make, each with why not.
    private var byHand: [Diagnostic] = []
    /// For the projects that a tool writes.
    private var reminders: [Diagnostic] = []

    /// For the files that `adopt` or `generate` is about to create and remove.
    init(of outputs: [OutputPlan.Output], created: [FilePath], removed: [FilePath], in repository: Repository)
        throws(ToolError)
    {
        let models = outputs.map(\.job.modelPath)
        let memberships =
            repository.targets.isEmpty ? [] : outputs.map { Membership(of: $0, created: created, in: repository) }
        var changes = memberships.flatMap { $0.changes() }
        // A name that changes only its letter case still leads to the same file.
        let staying = Set(removed.isEmpty ? [] : created.map(PathKey.init))
        let removed = removed.filter { !staying.contains(PathKey($0)) }
        for project in repository.projects {
            let leftOver = Set(project.paths.values).filter { path in memberships.contains { $0.isLeftOver(path) } }
            let gone = removed.filter(project.lists) + leftOver.sorted().map(\.fromWorkingFolder)
            changes += gone.map { (project.file, .remove($0)) }
        }
        changes += try Self.versionChanges(forModelsAt: models, in: repository)
        try self.init(changes, in: repository, changingFilesOf: created.isEmpty && removed.isEmpty ? [] : models)
    }

    /// For a version that is about to be added to its bundle, and the lone model that may be moving into that.
    init(adding version: FilePath, moving model: FilePath?, in repository: Repository) throws(ToolError) {
        var changes = Self.changes(makingCurrent: version, in: repository)
        if let model {
            changes += repository.projects.filter { $0.lists(model) }.map { ($0.file, .wrap(model, beside: version)) }
        }
        try self.init(changes, in: repository, changingFilesOf: [version.folder])
    }

    /// A warning for each project that cannot be read, or names another current version than one of these models does.
    package static func versionWarnings(forModelsAt models: [FilePath]) throws(ToolError) -> [Diagnostic] {
        let repository = try Repository(around: models)
        let update = try ProjectUpdate(
            versionChanges(forModelsAt: models, in: repository), in: repository, changingFilesOf: [])
        return (repository.faults + update.differences).map { .warning($0.message, at: $0.position) }
    }

    private init(
        _ changes: [(owner: FilePath, change: ProjectChange)], in repository: Repository,
        changingFilesOf models: [FilePath]
    ) throws(ToolError) {
        var generators: [ProjectGenerator] = []
        for (owner, group) in Dictionary(grouping: changes, by: \.owner).sorted(by: { $0.key < $1.key }) {
            var seen: Set<ProjectChange> = []
            let changes = group.map(\.change).filter { seen.insert($0).inserted }
            if let generator = repository.generator(of: owner) {
                generators.append(generator)
            } else if let project = repository.projects.first(where: { $0.file == owner }) {
                edit(project, making: changes)
            } else {
                // Every target of a package has a folder of its own, so only a list in the manifest can be at fault.
                let additions = changes.filter { if case .add = $0 { true } else { false } }
                leave(additions, in: owner, since: "the target's sources or exclude leave this file out")
            }
        }
        // Such a project is often not checked in, and then only its description shows that there is one.
        for folder in models.flatMap(Repository.folders(above:))
        where !repository.projects.contains(where: { $0.folder == folder }) {
            if let generator = try ProjectGenerator(in: folder) { generators.append(generator) }
        }
        reminders = Set(generators).sorted { $0.specification < $1.specification }.map {
            .warning("the model's files have changed; \($0.advice)", at: SourcePosition(file: $0.specification))
        }
    }

    /// What is left for the user to do once the update is applied.
    package var warnings: [Diagnostic] { byHand.map { .warning($0.message, at: $0.position) } + reminders }

    /// An error for each difference. A project that a tool writes is a product, and draws only a warning.
    package var differences: [Diagnostic] {
        let editable = edits.flatMap { edit in
            edit.changes.map {
                Diagnostic.error(
                    "the project is out of step: \($0.instruction)", at: SourcePosition(file: edit.project.file))
            }
        }
        return editable + byHand + reminders
    }

    /// The `.xcodeproj` folders that it edits.
    package var editedProjects: [FilePath] { edits.map(\.project.file.folder) }

    package func stage(in transaction: inout FileTransaction) {
        for edit in edits { transaction.edit(edit.project.file, from: edit.project.bytes, to: edit.bytes) }
    }

    private mutating func edit(_ project: XcodeProject, making changes: [ProjectChange]) {
        guard project.isEditable else {
            return leave(
                changes, in: project.file, since: "modelgen does not edit a project that is saved as XML or JSON")
        }
        var editor = ProjectEditor(project)
        let made = changes.filter { editor.apply($0) }
        leave(
            changes.filter { !made.contains($0) }, in: project.file,
            since: "modelgen finds no place for this in the project")
        if !made.isEmpty { edits.append(Edit(project: project, bytes: editor.finish(), changes: made)) }
    }

    private mutating func leave(_ changes: [ProjectChange], in owner: FilePath, since reason: String) {
        byHand += changes.map { .error("\(reason); by hand, \($0.instruction)", at: SourcePosition(file: owner)) }
    }

    /// A project names a current version of its own, and Xcode writes that back over the bundle's `.xccurrentversion`.
    private static func versionChanges(forModelsAt models: [FilePath], in repository: Repository) throws(ToolError)
        -> [(owner: FilePath, change: ProjectChange)]
    {
        var changes: [(owner: FilePath, change: ProjectChange)] = []
        for bundle in models.map(VersionList.modelPath(holding:))
        where repository.projects.contains(where: { !$0.ids(ofKind: "XCVersionGroup", at: bundle).isEmpty }) {
            guard let current = try ModelBundle(path: bundle).currentFolder().folder else { continue }
            changes += Self.changes(makingCurrent: current, in: repository)
        }
        return changes
    }

    private static func changes(makingCurrent version: FilePath, in repository: Repository)
        -> [(owner: FilePath, change: ProjectChange)]
    {
        repository.projects.filter { project in
            let references = project.ids(ofKind: "PBXFileReference", at: version)
            return project.ids(ofKind: "XCVersionGroup", at: version.folder).contains {
                !references.contains(project.objects[$0]?["currentVersion"]?.string ?? "")
            }
        }.map { ($0.file, .makeCurrent(version)) }
    }
}
