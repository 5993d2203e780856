import ModelGenCore
import ModelGenSchema

/// Narrows a job's sources to those that are built together with its model's classes.
///
/// A repository holds copies that nothing builds, and other targets' types of the same names. Neither may decide what is
/// generated. Where no target is known to have the classes, nothing is left out, and `ClassFinder` goes by nearness.
package struct ModelModule {
    /// What counts of the sources.
    package private(set) var sources: UserSources
    /// Those that have the model or its classes. Empty where the sources could not be narrowed.
    private(set) var targets: [BuildTarget] = []

    private let job: Job
    private let model: ResolvedModel
    private let repository: Repository

    package init(job: Job, model: ResolvedModel, sources all: UserSources, repository: Repository) throws(ToolError) {
        self.job = job
        self.model = model
        self.repository = repository
        self.sources = all
        guard job.sources != nil, !repository.targets.isEmpty else { return }
        targets = try findTargets(in: all)
        guard !targets.isEmpty else { return }
        let classNames = Set(model.entities.map { all.className(of: $0.description) })
        var files = all.files.filter { counts($0.path) }
        files += classesAwaitingATarget(among: all, beside: files)
        files += Self.supertypes(of: classNames, declaredIn: files, among: all.files.filter { isOthers($0.path) })
        // A copy of a generated file is left alone. One that is only missing from the project is to join it.
        let builtNames = Set(all.ownFiles.filter { targets.compile($0.path) }.map(\.path.name))
        let ownFiles = all.ownFiles.filter {
            targets.compile($0.path) || (!builtNames.contains($0.path.name) && !isOthers($0.path))
        }
        let kept = Set(files.map(\.path))
        sources = UserSources(files: all.files.filter { kept.contains($0.path) }, ownFiles: ownFiles)
    }

    /// The model's own targets, unless the classes are elsewhere, as they are when the model is in a resource bundle.
    private func findTargets(in all: UserSources) throws(ToolError) -> [BuildTarget] {
        let builders = repository.targets.building(model: job.modelPath)
        let ours = all.ownFiles.filter { $0.header.isFor(model: model.description.name) }.map(\.path)
        let builtNames = Set(ours.filter(builders.compile).map(\.name))
        var outside = ours.filter { !builtNames.contains($0.name) }
        let classes = model.entities.flatMap { all.types[all.className(of: $0.description)] ?? [] }
            .filter { $0.kind == .class }.map(\.file)
        let hasClasses =
            !builtNames.isEmpty || classes.contains(where: builders.compile)
            || (!builders.isEmpty && model.entities.contains(where: \.isGeneratedByXcode))
        if !hasClasses, outside.isEmpty { outside = classes }
        guard !outside.isEmpty else { return builders }

        let candidates = builders.union(outside.flatMap(repository.targets.compiling))
        guard candidates.count > builders.count else { return hasClasses ? builders : [] }
        // A target that has a model of its own has classes of its own.
        let otherModels = try FolderWalk.paths(
            under: job.sources ?? [], endingIn: [ModelBundle.suffix, ModelBundle.versionSuffix]
        ).filter { ours.isEmpty || $0.name == VersionList.modelPath(holding: job.modelPath).name }
        let taken = otherModels.flatMap(candidates.building(model:))
        return candidates.filter { builders.contains($0) || !taken.contains($0) }
    }

    private func counts(_ file: FilePath) -> Bool {
        if targets.compile(file) || job.sources?.contains(file) == true { return true }
        // A project that a tool writes is often behind the files, so there a file counts until another target has it.
        return targets.contains { repository.generator(of: $0.owner) != nil } && !isOthers(file)
    }

    /// Whether only other targets build it.
    private func isOthers(_ file: FilePath) -> Bool { !targets.compile(file) && repository.targets.compile(file) }

    /// A class file in the output folder takes the place of a generated one, and joins the project as that would.
    private func classesAwaitingATarget(among all: UserSources, beside built: [SwiftFile]) -> [SwiftFile] {
        let declared = UserSources(files: built).types
        let generated = Set(all.ownFiles.map(\.path.name))
        let names = model.entities.filter { !$0.isGeneratedByXcode }.map(\.className).filter { declared[$0] == nil }
        let wanted = Set(names.map { $0 + GeneratedFile.classSuffix }).subtracting(generated)
        let folders = [job.output, job.classOutput ?? job.output].map(PathKey.init)
        return all.files.filter { wanted.contains($0.path.name) && folders.contains(PathKey($0.path.folder)) }
    }

    /// The files of other modules that declare or extend what the classes inherit from, and so give them members.
    private static func supertypes(of classNames: Set<String>, declaredIn own: [SwiftFile], among others: [SwiftFile])
        -> [SwiftFile]
    {
        func declarations(of names: Set<String>, in files: [SwiftFile]) -> [Declaration] {
            files.flatMap(\.declarations).filter { $0.kind != .import && names.contains($0.name) }
        }
        let candidates = others.filter { declarations(of: classNames, in: [$0]).isEmpty }
        let ownTypes = UserSources(files: own).types
        var names = classNames.union(ClassFinder.baseClasses)
        var found: [SwiftFile] = []
        while true {
            let inherited = declarations(of: names, in: own + found).flatMap(\.inherited)
            let isSettled = names.isSuperset(of: inherited)
            names.formUnion(inherited)
            let foreign = names.filter { ownTypes[$0] == nil }
            let count = found.count
            found = candidates.filter { !declarations(of: foreign, in: [$0]).isEmpty }
            if isSettled, found.count == count { return found }
        }
    }
}
