import ModelGenCore

/// One way in which a project is out of step with the files of a model.
enum ProjectChange: Hashable {
    /// The neighbour is the file whose group it joins, if they share a folder.
    case add(FilePath, to: [BuildTarget], neighbour: FilePath)
    /// These targets would get it from a synchronized folder, although they leave its class out.
    case exclude(FilePath, from: [BuildTarget])
    case remove(FilePath)
    /// The folder of a model's version.
    case makeCurrent(FilePath)
    /// A lone model gives way to the bundle that holds it and this version.
    case wrap(FilePath, beside: FilePath)

    /// What a person would do.
    var instruction: String {
        switch self {
        case .add(let file, let targets, _): "add \(file) to \(Self.naming(targets))"
        case .exclude(let file, let targets): "leave \(file) out of \(Self.naming(targets))"
        case .remove(let file): "remove \(file)"
        case .makeCurrent(let version): "make '\(version.name)' the current version of \(version.folder.name)"
        case .wrap(let model, let version): "replace \(model) with \(version.folder)"
        }
    }

    private static func naming(_ targets: [BuildTarget]) -> String {
        (targets.count == 1 ? "the target " : "the targets ") + targets.map { "'\($0.name)'" }.listed
    }
}
