import ModelGenCore
import ModelGenSchema

/// Decides which targets each file of one model belongs in.
///
/// A file that extends a class goes where its class is built. A new class goes where the other classes are. Beyond that,
/// which targets have a file that is in the project already is the user's choice.
struct Membership {
    private let output: OutputPlan.Output
    private let targets: [BuildTarget]
    private let modelTargets: [BuildTarget]
    private let created: Set<FilePath>
    /// By the name of the class.
    private var classFiles: [String: FilePath] = [:]
    private var entities: [String: ResolvedEntity] = [:]
    /// The generated files, and the user's that the run creates or that stand in for generated ones.
    private var files: [FilePath] = []
    /// Where a new class goes.
    private var usualTargets: [BuildTarget] = []

    /// `created` are the files that the run is about to write for the first time, of whichever model.
    init(of output: OutputPlan.Output, created: [FilePath], in repository: Repository) {
        self.output = output
        self.created = Set(created)
        targets = repository.targets
        modelTargets = targets.building(model: output.job.modelPath)
        let classes = UserClasses(sources: output.sources, model: output.model)
        for entity in output.model.entities where !output.job.options.exclude.contains(entity.name) {
            let name = output.sources.className(of: entity.description)
            entities[name] = entity
            classFiles[name] = classes[entity].declaration?.file
        }
        let hasUserClasses = classFiles.values.contains { !self.created.contains($0) }
        let generated = output.files.map(output.path).filter { self.created.contains($0) || FileSystem.exists($0) }
        let theirs = classFiles.values.filter { $0.name.hasSuffix(GeneratedFile.classSuffix) && !targets.compile($0) }
        // What is saved from a generated file stands in one whose name starts alike.
        let stems = Set(generated.map(Self.stem))
        let additions = created.filter { stems.contains(Self.stem(of: $0)) }
        files = Set(generated + additions + (modelTargets.isEmpty ? [] : theirs)).sorted()
        for file in files where file.name.hasSuffix(GeneratedFile.classSuffix) {
            classFiles[Self.className(of: file)] = file
        }
        let ofClasses = builders(of: classFiles.values.sorted())
        let built = ofClasses.isEmpty ? builders(of: files) : ofClasses
        let withModel = modelTargets.filter { target in built.isEmpty || built.contains { $0.contains(target) } }
        // A target that lacks the model follows only if it has every class, as one of tests may.
        let withAll = built.isEmpty ? [] : targets.filter { target in built.allSatisfy { $0.contains(target) } }
        let isComplete =
            built.count >= classFiles.values.count { !self.created.contains($0) }
            && !entities.values.contains(where: \.isGeneratedByXcode)
        usualTargets = withModel.isEmpty || isComplete ? withModel.union(withAll) : withModel
        // Classes that no known target has are built in some other way, such as a pod, and their files go with them.
        if built.isEmpty, hasUserClasses || !isMeantForProject(in: repository) { files = [] }
    }

    /// By the `project.pbxproj` or the `Package.swift` that is to change.
    func changes() -> [(owner: FilePath, change: ProjectChange)] {
        let owners = Set(targets.map(\.owner)).sorted()
        return files.flatMap { file in
            let (wanted, required) = wantedTargets(of: file)
            let classFile = classFiles[Self.className(of: file)]
            let builders = targets.compiling(file)
            let isNew = created.contains(file)
            return owners.flatMap { owner -> [(owner: FilePath, change: ProjectChange)] in
                let present = builders.filter { $0.owner == owner }
                let missing = (isNew || present.isEmpty ? wanted : required).filter {
                    $0.owner == owner && !present.contains($0)
                }
                let surplus = isNew && !wanted.isEmpty ? present.filter { !wanted.contains($0) } : []
                let changes: [ProjectChange?] = [
                    missing.isEmpty ? nil : .add(file, to: missing, neighbour: classFile ?? file),
                    surplus.isEmpty ? nil : .exclude(file, from: surplus),
                ]
                return changes.compactMap { $0.map { (owner, $0) } }
            }
        }
    }

    /// Whether a file that the project lists, and that does not exist, was once generated for this model.
    func isLeftOver(_ file: FilePath) -> Bool {
        guard !files.isEmpty,
            [GeneratedFile.propertiesSuffix, GeneratedFile.classSuffix].contains(where: file.name.hasSuffix),
            !FileSystem.exists(file)
        else { return false }
        let key = PathKey(file)
        return output.layout.places.contains { PathKey($0.path) == PathKey(file.folder) }
            && usualTargets.contains { $0.compiles(key) } && !created.contains { PathKey($0) == key }
    }

    /// The targets that a file joins, and those of them that cannot do without it.
    private func wantedTargets(of file: FilePath) -> (wanted: [BuildTarget], required: [BuildTarget]) {
        let name = Self.className(of: file)
        guard let classFile = classFiles[name], classFile != file else { return (home(of: file), []) }
        let ofClass = home(of: classFile)
        guard file.name.hasSuffix(GeneratedFile.propertiesSuffix) else {
            // What moves out of a properties file goes just where that was built: elsewhere it may lack what it needs.
            let ofProperties = propertiesFile(of: name).map(targets.compiling) ?? []
            return (ofProperties.isEmpty ? ofClass : ofProperties, [])
        }
        let able = ofClass.count > 1 ? those(of: ofClass, thatCanCompile: file) : ofClass
        return (able.isEmpty ? ofClass : able, able.filter(modelTargets.contains))
    }

    private func futureTargets(of file: FilePath) -> [BuildTarget] {
        created.contains(file) ? wantedTargets(of: file).wanted : home(of: file)
    }

    /// Nil where the run creates it.
    private func propertiesFile(of className: String) -> FilePath? {
        files.first { $0.name == className + GeneratedFile.propertiesSuffix && !created.contains($0) }
    }

    /// A target may have a class and yet lack what its properties file names, or have another file of that name.
    private func those(of candidates: [BuildTarget], thatCanCompile file: FilePath) -> [BuildTarget] {
        let name = Self.className(of: file)
        // Xcode generated such a file in every target that has the model.
        let wasXcodes = entities[name]?.isGeneratedByXcode == true
        let sure = (created.contains(file) ? [] : candidates.compiling(file)).union(wasXcodes ? modelTargets : [])
        guard !candidates.allSatisfy(sure.contains), let generated = output.files.first(where: { $0.name == file.name })
        else { return candidates }
        let needs = FileNeeds(of: generated, className: name, sources: output.sources, classFiles: classFiles)
        let homes = needs.alternatives.map { files in
            files.flatMap { $0.name.hasSuffix(GeneratedFile.propertiesSuffix) ? home(of: $0) : futureTargets(of: $0) }
        }
        // What none of them builds comes from another module.
        let local = homes.filter { $0.contains(where: candidates.contains) }
        let key = PathKey(file)
        return candidates.filter { target in
            sure.contains(target)
                || (local.allSatisfy { $0.contains(target) } && !target.listedFiles.contains { $0.isNamesake(of: key) })
        }
    }

    /// The targets that have a file, other than an extension of a class, once the run is done.
    private func home(of file: FilePath) -> [BuildTarget] {
        let builders = targets.compiling(file)
        guard files.contains(file) else { return builders }
        // Xcode generated the class in every target that has the model.
        let wasXcodes = entities[Self.className(of: file)]?.isGeneratedByXcode == true
        let usual = wasXcodes ? usualTargets.union(modelTargets) : usualTargets
        guard created.contains(file) else {
            return builders.union(usual.filter { target in !builders.contains { $0.owner == target.owner } })
        }
        // A target that leaves classes out of a synchronized folder does not want a new one either.
        let classes = classFiles.values.map(PathKey.init)
        let willing = builders.filter { target in
            !target.sourceFolders.contains { $0.isMember && $0.exceptions.contains(where: classes.contains) }
        }
        return usual.union(willing)
    }

    private func builders(of files: [FilePath]) -> [[BuildTarget]] {
        files.filter { !created.contains($0) }.map(targets.compiling).filter { !$0.isEmpty }
    }

    /// Before any class is in the project, output may be a trial in a folder of its own, which must not join the app.
    private func isMeantForProject(in repository: Repository) -> Bool {
        guard output.job.sources == nil else { return true }
        guard !entities.values.contains(where: \.isGeneratedByXcode) else { return false }
        let folder = FileSystem.canonical(output.job.output)
        return repository.projects.contains { project in
            [folder, folder.folder].contains {
                !project.ids(ofKind: "PBXGroup", at: $0).isEmpty && PathKey($0) != PathKey(project.folder)
            }
        }
    }

    /// What precedes the plus sign in a name such as `Note+CoreDataProperties.swift`.
    private static func stem(of file: FilePath) -> String { String(file.name.prefix { $0 != "+" }) }

    /// Empty for a file of the whole model.
    private static func className(of file: FilePath) -> String {
        let isOfModel = [GeneratedFile.schemaSuffix, GeneratedFile.singleFileSuffix].contains(
            where: file.name.hasSuffix)
        return isOfModel ? "" : stem(of: file)
    }
}
