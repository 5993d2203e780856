import ModelGenCore
import ModelGenImport

extension ManagedObjectModel {
    /// The models at these paths as one, with the versions that `modelgen lock` has frozen beside it.
    ///
    /// Without them the copy would pass for one that has had every step. The steps themselves are the app's code, so a
    /// store that needs one is refused.
    static func locked(_ description: ModelDescription, from paths: [String]) throws -> ManagedObjectModel {
        let folders = try paths.map {
            try VersionFolder(LockCommandLine(for: Job(modelPath: FilePath($0)), program: "modelgen"))
        }
        let faults = folders.flatMap(\.faults)
        guard faults.isEmpty else { throw ModelError(faults) }
        guard let folder = folders.first(where: { !$0.versions.isEmpty }) else {
            return ManagedObjectModel(description)
        }
        guard paths.count == 1 else {
            throw ModelError([
                .error("a model that has versions cannot be merged", at: SourcePosition(file: folder.path))
            ])
        }
        let versions = folder.versions.map { file in
            let version = ModelVersion(
                file.model, digest: file.digest, dropping: file.answers.dropped, isRetroactive: file.isRetroactive)
            guard let step = file.answers.step else { return version }
            let message =
                "the store needs the step '\(step)', which only the app can run; leave out --model, and the app "
                + "migrates the copy when it opens it"
            return version.withStep(step, replacing: file.answers.replaced) { _ in
                throw ModelError([.error(message, at: SourcePosition(file: file.path))])
            }
        }
        return ManagedObjectModel(description, versions: versions)
    }
}
