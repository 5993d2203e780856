import ModelGenCore
import ModelGenSchema

/// The entries that release 0.2 made in `modelgen.lock` for models on the runtime, whose guard is now their versions.
extension LockFile {
    /// Takes out the entries of the models that only the runtime uses, so that what is left is Core Data's.
    ///
    /// Returns, for each that has no versions yet, its job and whether it is still as the entry records it.
    package mutating func removeRuntimeModels(of jobs: [Job]) throws(ToolError) -> [(job: Job, isUnchanged: Bool)] {
        func key(of job: Job) -> String { self.key(for: VersionList.modelPath(holding: job.modelPath)) }
        let onCoreData = Set(jobs.filter { $0.options.backend == .coreData }.map(key))
        var unguarded: [(job: Job, isUnchanged: Bool)] = []
        for (job, key) in zip(jobs, jobs.map(key)) where !onCoreData.contains(key) {
            guard let record = models.removeValue(forKey: key),
                !FileSystem.exists(VersionFolder.path(forModelAt: job.modelPath))
            else { continue }
            let list = try VersionList(modelPath(for: key))
            // Reading the model for its versions will report its errors.
            var ignored: [Diagnostic] = []
            let current = list.current ?? list.names.first ?? ""
            let checksum = try list.hashes(of: current, reporting: &ignored)?.checksum
            unguarded.append((job, checksum == record.versions[current]?.checksum))
        }
        return unguarded
    }

    /// Whether it has an entry for the model.
    package func lists(_ model: FilePath) -> Bool { models[key(for: VersionList.modelPath(holding: model))] != nil }

    package var modelCount: Int { models.count }

    /// Tells how to start the versions of a model that `removeRuntimeModels` has returned.
    package func error(for command: LockCommandLine, isUnchanged: Bool) -> Diagnostic {
        let start =
            "this file lists \(command.job.modelPath), but a model on the runtime is now guarded by its versions"
        let remedy =
            isUnchanged
            ? "; to freeze it, run: \(command.text())"
            : ", and this one has changed since; freeze the model as it shipped, with: \(command.text()) --from SHIPPED"
        return .error(start + remedy, at: SourcePosition(file: path))
    }
}
