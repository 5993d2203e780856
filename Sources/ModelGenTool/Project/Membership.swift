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
        let required = ofClass.filter(modelTargets.contains)
        // What moves out of a properties file goes wherever that file is built, since generated code may use it.
        let properties = files.first { $0.name == name + GeneratedFile.propertiesSuffix && !created.contains($0) }
        if let properties, properties != file, targets.compile(properties) {
            return (targets.compiling(properties).union(required), [])
        }
        // A target that has only some of the classes could not compile a relationship to another.
        let related = (entities[name]?.properties ?? []).compactMap { ($0 as? ResolvedRelationship)?.destination }
            .compactMap { classFiles[output.sources.className(of: $0.description)] }.map(home)
        let able = ofClass.filter { target in required.contains(target) || related.allSatisfy { $0.contains(target) } }
        return (able.isEmpty ? ofClass : able, file.name.hasSuffix(GeneratedFile.propertiesSuffix) ? required : [])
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
