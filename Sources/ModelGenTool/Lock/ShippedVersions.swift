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
        package var warnings: [Diagnostic] = []
        /// The versions that `lock --accept` would have to name.
        package var departedVersions: [String] = []
        /// How many recorded versions were compared.
        package var versionCount: Int = 0
        /// False where locking again would fail, or would hide that the wrong version is current.
        package var isLockARemedy: Bool = true
    }

    /// Records every version of the jobs' models. Do not write the lock after an error.
    ///
    /// A recorded version that has changed or is gone is an error, unless `accepted` names it.
    package static func record(
        _ jobs: [Job], in lock: inout LockFile, accepting accepted: Set<String> = []
    ) throws(ToolError) -> (versions: Int, diagnostics: [Diagnostic]) {
        try lock.followMoves(of: jobs)
        var diagnostics: [Diagnostic] = []
        var count = 0
        for key in Set(jobs.map { lock.key(for: VersionList.modelPath(holding: $0.modelPath)) }).sorted() {
            let list = try VersionList(lock.modelPath(for: key))
            let old = lock.models[key] ?? LockFile.Record()
            let new = try record(of: list, replacing: old, reporting: &diagnostics)
            diagnostics += departures(of: list, from: old, to: new, accepting: accepted)
            diagnostics += try unmigratedVersion(in: list, recorded: old)
            lock.models[key] = new
            count += new.versions.count
        }
        for (key, old) in lock.models.sorted(by: { $0.key < $1.key }) {
            let path = lock.modelPath(for: key)
            guard FileSystem.kind(of: path) == nil else { continue }
            lock.models[key] = nil
            diagnostics += departures(of: VersionList(missing: path), from: old, to: .init(), accepting: accepted)
        }
        return (count, diagnostics)
    }

    /// An error for each recorded fact that the new record would drop, or a warning where its version is accepted.
    private static func departures(
        of list: VersionList, from old: LockFile.Record, to new: LockFile.Record, accepting accepted: Set<String>
    ) -> [Diagnostic] {
        var faults = old.versions.sorted { $0.key < $1.key }.compactMap { name, hashes in
            change(in: name, of: list, from: hashes, to: new.versions[name]).map { (version: name, fault: $0) }
        }
        if let current = list.current, let fault = returnToEarlierVersion(in: list, recorded: old) {
            faults.append((current, fault))
        }
        return faults.map { version, fault in
            if accepted.contains(version) {
                return .warning("\(fault.message); the lock now accepts that", at: fault.position)
            }
            let remedy = "undo that or, if no user has a store that it affects, pass --accept '\(version)'"
            return .error("\(fault.message); \(remedy)", at: fault.position)
        }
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

    /// Unless it `comparesAll`, it passes over the models that are not the jobs'. A model that is gone counts regardless,
    /// since no job can name it.
    package static func compare(_ jobs: [Job], with lock: LockFile, comparesAll: Bool) throws(ToolError)
        -> LockComparison
    {
        var lock = lock
        try lock.followMoves(of: jobs)
        let wanted = Set(jobs.map { lock.key(for: VersionList.modelPath(holding: $0.modelPath)) })
        var comparison = LockComparison()
        for (key, recorded) in lock.models.sorted(by: { $0.key < $1.key }) {
            let path = lock.modelPath(for: key)
            let isGone = FileSystem.kind(of: path) == nil
            guard isGone || comparesAll || wanted.contains(key) else { continue }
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
                comparison.departedVersions.append(name)
            }
            if var fault = returnToEarlierVersion(in: list, recorded: recorded) {
                fault.message += "; make that one current again, in the Xcode project too"
                toMend.append(fault)
            }
            toMend += try versionsLeftNotCurrent(in: list, recorded: recorded)
            comparison.faults += toMend
            comparison.warnings += try unmigratedVersion(in: list, recorded: recorded)
            comparison.versionCount += recorded.versions.count
            if !toMend.isEmpty { comparison.isLockARemedy = false }
        }
        return comparison
    }

    /// A warning where the current version is new, and differs from another only in what the hashes leave out.
    private static func unmigratedVersion(
        in list: VersionList, recorded: LockFile.Record
    ) throws(ToolError) -> [Diagnostic] {
        guard let current = list.current, recorded.versions[current] == nil else { return [] }
        // The callers report each version's errors.
        var errors: [Diagnostic] = []
        guard let checksum = try list.hashes(of: current, reporting: &errors)?.checksum else { return [] }
        for name in list.names where name != current {
            var hashes = recorded.versions[name]
            if hashes == nil { hashes = try list.hashes(of: name, reporting: &errors) }
            guard hashes?.checksum == checksum, try list.contents(of: name) != list.contents(of: current) else {
                continue
            }
            let message =
                "the new version '\(current)' has the same hashes as '\(name)', so Core Data will not migrate stores "
                + "to it; if they need the change, such as an index, give the entity a hash modifier (versionHashModifier)"
            return [.warning(message, at: list.position(of: current))]
        }
        return []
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
