import ModelGenCore
import ModelGenCoreDataHashes
import ModelGenSchema

/// Records the versions of models in a `LockFile`, and guards them against it.
///
/// Core Data opens a store only with a model version that has the store's hashes, even to migrate it. So a version
/// that has shipped must stay in the bundle as it was, and a change belongs in a new version that is made current.
package enum ShippedVersions {
    /// How the models compare with the lock.
    package struct LockComparison {
        /// An error for each way in which they depart from it.
        package var faults: [Diagnostic] = []
        /// How many recorded versions were compared.
        package var versionCount: Int = 0
        /// False where locking again would fail, or would hide that the wrong version is current.
        package var isLockARemedy: Bool = true
    }

    /// Records every version of the jobs' models. The warnings tell what that accepts. Do not write the lock after an error.
    package static func record(
        _ jobs: [Job], in lock: inout LockFile
    ) throws(ToolError) -> (versions: Int, diagnostics: [Diagnostic]) {
        var diagnostics: [Diagnostic] = []
        var count = 0
        for key in Set(jobs.map { lock.key(for: VersionList.modelPath(holding: $0.modelPath)) }).sorted() {
            let list = try VersionList(lock.modelPath(for: key))
            let new = try record(of: list, replacing: lock.models[key] ?? LockFile.Record(), reporting: &diagnostics)
            lock.models[key] = new
            count += new.versions.count
        }
        for key in lock.models.keys.sorted() where FileSystem.kind(of: lock.modelPath(for: key)) == nil {
            lock.models[key] = nil
            diagnostics.append(.warning("\(key) is gone, and no longer recorded", at: SourcePosition(file: lock.path)))
        }
        return (count, diagnostics)
    }

    private static func record(
        of list: VersionList, replacing old: LockFile.Record, reporting diagnostics: inout [Diagnostic]
    ) throws(ToolError) -> LockFile.Record {
        var new = LockFile.Record(current: list.current)
        for name in list.names {
            var errors: [Diagnostic] = []
            new.versions[name] = try list.hashes(of: name, reporting: &errors)
            // Real bundles hold abandoned drafts, which must not keep the other versions from being guarded.
            guard !errors.isEmpty, let current = list.current, name != current, old.versions[name] == nil else {
                diagnostics += errors
                continue
            }
            new.skipped.append(name)
            diagnostics += errors.map { .warning("'\(name)' is not recorded: \($0.message)", at: $0.position) }
        }
        diagnostics += list.unreadable.map {
            .warning("this version is not recorded: it is in the format from before Xcode 4", at: .init(file: $0))
        }
        for (name, hashes) in old.versions.sorted(by: { $0.key < $1.key }) {
            guard let change = change(in: name, of: list, from: hashes, to: new.versions[name]) else { continue }
            diagnostics.append(.warning("\(change.message); the lock now accepts that", at: change.position))
        }
        if let fault = returnToEarlierVersion(in: list, recorded: old) {
            diagnostics.append(.warning("\(fault.message); the lock now accepts that", at: fault.position))
        }
        guard let current = list.current else { return new }
        // A first lock finds every version new, and then only their numbers tell which came later.
        for name in new.versions.keys.sorted()
        where name != current && old.versions[name] == nil
            && (old.versions[current] != nil || VersionList.isNumbered(name, after: current))
        {
            let message =
                "the new version '\(name)' is recorded as shipped, but '\(current)' is current, so the app and its "
                + "generated code lack the changes; unless it is abandoned, make '\(name)' the current version"
            diagnostics.append(.warning(message, at: list.position(of: name)))
            // Following that advice must not count as going back.
            new.current = nil
        }
        return new
    }

    /// `only` limits the comparison to the models of those jobs. A model that is gone counts regardless, since no job can
    /// name it.
    package static func compare(with lock: LockFile, only jobs: [Job]?) throws(ToolError) -> LockComparison {
        let wanted = jobs.map { Set($0.map { lock.key(for: VersionList.modelPath(holding: $0.modelPath)) }) }
        var comparison = LockComparison()
        for (key, recorded) in lock.models.sorted(by: { $0.key < $1.key }) {
            let path = lock.modelPath(for: key)
            let isGone = FileSystem.kind(of: path) == nil
            guard isGone || wanted?.contains(key) ?? true else { continue }
            let list = isGone ? VersionList(missing: path) : try VersionList(path)
            var toMend: [Diagnostic] = []
            for (name, old) in recorded.versions.sorted(by: { $0.key < $1.key }) {
                let now = list.names.contains(name) ? try list.hashes(of: name, reporting: &toMend) : nil
                guard var fault = change(in: name, of: list, from: old, to: now) else { continue }
                fault.message +=
                    now == nil
                    ? "; restore it, since its stores need it to migrate"
                    : "; its stores would no longer open, so undo that and make the change in a new version"
                comparison.faults.append(fault)
            }
            if var fault = returnToEarlierVersion(in: list, recorded: recorded) {
                fault.message += "; make that one current again, in the Xcode project too"
                toMend.append(fault)
            }
            toMend += try versionsLeftNotCurrent(in: list, recorded: recorded)
            comparison.faults += toMend
            comparison.versionCount += recorded.versions.count
            if !toMend.isEmpty { comparison.isLockARemedy = false }
        }
        return comparison
    }

    /// Xcode causes this when its project still names the earlier version.
    private static func returnToEarlierVersion(in list: VersionList, recorded: LockFile.Record) -> Diagnostic? {
        guard let current = list.current, let shipped = recorded.current, current != shipped,
            recorded.versions[current] != nil, list.names.contains(shipped),
            // Going on to a version that was locked too early is the remedy, and no fault.
            !VersionList.isNumbered(current, after: shipped)
        else { return nil }
        return .error(
            "the current version is '\(current)', but the app shipped with '\(shipped)'",
            at: SourcePosition(file: list.path.appending(ModelBundle.currentVersionFile)))
    }

    /// Nil where the version is as recorded, or has errors of its own.
    private static func change(
        in name: String, of list: VersionList, from old: VersionHashes, to new: VersionHashes?
    ) -> Diagnostic? {
        guard list.names.contains(name) else {
            let message = "the shipped version '\(name)' is gone" + naming(old.entities.keys.sorted(), after: "it held")
            return .error(message, at: SourcePosition(file: list.path))
        }
        guard let new, new.checksum != old.checksum else { return nil }
        let entities = naming(new.entities(differingFrom: old), after: "it differs in")
        return .error("the shipped version '\(name)' has changed" + entities, at: list.position(of: name))
    }

    private static func versionsLeftNotCurrent(
        in list: VersionList, recorded: LockFile.Record
    ) throws(ToolError) -> [Diagnostic] {
        guard let current = list.current, let shipped = recorded.versions[current] else { return [] }
        var faults: [Diagnostic] = []
        for name in list.names where recorded.versions[name] == nil && !recorded.skipped.contains(name) {
            let differing = try list.hashes(of: name, reporting: &faults)?.entities(differingFrom: shipped) ?? []
            let message =
                "the new version '\(name)' is not current, and the shipped '\(current)' still is"
                + naming(differing, after: "they differ in") + "; make '\(name)' the current version, or delete it"
            faults.append(.error(message, at: list.position(of: name)))
        }
        return faults
    }

    private static func naming(_ entities: [String], after words: String) -> String {
        entities.isEmpty ? "" : " (\(words) \(entities.listed))"
    }
}
