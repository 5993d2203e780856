import ModelGenCore
import ModelGenSchema

/// Chooses the options under which a project's code keeps its meaning, and the fewest declarations stay by hand.
struct OptionChooser {
    let model: ResolvedModel
    let classes: UserClasses
    let sources: UserSources

    /// The output is always plain, so that the project needs no new dependency.
    func options(from given: GeneratorOptions) -> GeneratorOptions {
        var base = given
        base.backend = .coreData
        base.isPlain = true
        base.snapshots = false
        base.baseClass = given.baseClass ?? foreignBaseClass
        // The app is written against what Xcode generates today, so that must come out the same.
        let fromXcode = model.entities.filter { $0.isGeneratedByXcode && !given.exclude.contains($0.name) }
        let mustBePublic = fromXcode.contains { classes[$0].declaration?.access ?? .public >= .public }
        let levels = model.entities.compactMap { classes[$0].declaration?.access }
        let isMostlyPublic = 2 * levels.count { $0 >= .public } > levels.count
        let accesses: [GeneratorOptions.Access] =
            mustBePublic
            ? [.public]
            : (isMostlyPublic ? [.public, .internal] : [.internal, .public])
                + (levels.contains(.package) ? [.package] : [])
        var candidates: [GeneratorOptions] = []
        for style in fromXcode.isEmpty ? [GeneratorOptions.Style.xcode, .swift] : [.xcode] {
            for access in accesses {
                var options = base
                options.style = style
                options.access = access
                if !addsHarmfulInitializer(options) { candidates.append(options) }
            }
        }
        guard candidates.count > 1 else { return candidates.first ?? base }
        // Of equals, the first wins.
        return candidates.map { ($0, score(of: $0)) }.min { $0.1 > $1.1 }?.0 ?? base
    }

    /// Where the classes that nobody declares go: with the others, or else beside the model.
    func outputFolder(for job: Job, builtBy targets: [BuildTarget]) -> FilePath {
        let folders = Dictionary(grouping: model.entities.compactMap { classes[$0].declaration?.file.folder }) { $0 }
        if let commonest = folders.max(by: { ($0.value.count, $1.key) < ($1.value.count, $0.key) }) {
            return commonest.key
        }
        // A package compiles nothing that stands among its resources, or outside the folders that it lists.
        let packages = targets.filter { $0.owner.name == PackageManifest.fileName }
        var home = job.modelPath.folder.name == "Resources" ? job.modelPath.folder.folder : job.modelPath.folder
        if !packages.isEmpty, !packages.compile(home.appending("Generated")) {
            home =
                sources.files.map(\.path.folder).filter(packages.compile).min { $0.string.count < $1.string.count }
                ?? home
        }
        let roots = (job.sources ?? []).filter { FileSystem.kind(of: $0) == .folder }
        let isInside = roots.contains {
            (FileSystem.canonical(home).string + "/").hasPrefix(FileSystem.canonical($0).string + "/")
        }
        return (isInside ? home : roots.first ?? home).appending("Generated")
    }

    /// How many declarations could go: first of those in Xcode's files, which `adopt` drops itself, then of all.
    private func score(of options: GeneratorOptions) -> (Int, Int) {
        let redundant = RedundantDeclarations.find(in: sources, model: model, options: options)
        return (redundant.count { $0.declaration.file.name.hasSuffix(GeneratedFile.propertiesSuffix) }, redundant.count)
    }

    /// A superclass from another module may be `Identifiable` already, and naming it keeps modelgen from adding that.
    private var foreignBaseClass: String? {
        let roots = Set(model.entities.compactMap { classes[$0].isObjectiveC ? nil : classes[$0].ancestors.last })
        return roots.count == 1 ? roots.subtracting(ClassFinder.baseClasses).first : nil
    }

    /// Whether a generated initializer would need an import, or be a better match for calls that reach the user's today.
    private func addsHarmfulInitializer(_ options: GeneratorOptions) -> Bool {
        Planner.plan(model, options: options, sources: sources).plan.entities.contains { plan in
            guard let ours = plan.initializer?.parameters else { return false }
            if ours.contains(where: { sources.lacksType(namedIn: $0.type.description) }) { return true }
            let labels = ["context"] + ours.map(\.label.bare)
            let fewestLabels = ["context"] + ours.filter { $0.defaultValue == nil }.map(\.label.bare)
            let own = plan.userClass.own["init"]
            let isReplaced = own.contains {
                $0.parameters.map(\.label) == labels
                    && $0.parameters.dropFirst().map(\.type) == ours.map(\.type.description)
            }
            return !isReplaced
                && (own + plan.userClass.inherited.filter { $0.kind == .initializer }).contains { theirs in
                    let needed = theirs.parameters.filter { !$0.hasDefault }.map(\.label)
                    return Set(needed).isSubset(of: labels)
                        && Set(fewestLabels).isSubset(of: theirs.parameters.map(\.label))
                }
        }
    }
}
