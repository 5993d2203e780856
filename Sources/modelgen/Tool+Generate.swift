import ModelGenCore
import ModelGenSchema

/// The commands that generate code.
extension Tool {
    /// `check` names every file, and shows the diffs of this many.
    private static let shownDiffs: Int = 5

    mutating func generate() throws(ToolError) -> Status {
        let jobs = try arguments.jobs()
        warnOfUnreadConfiguration()
        guard let plan = try pipeline.plan(jobs, adopts: arguments.has(.adopt)) else { return .found }
        reportPipeline()
        let obstacles = plan.obstacles
        guard obstacles.isEmpty || arguments.has(.adopt) else {
            Self.report(obstacles)
            Self.printError("Nothing was written. Move what is in the way, or pass --adopt to keep it as .orig.\n")
            if jobs.contains(where: { $0.options.backend == .coreData }) {
                Self.printError(
                    "'\(Self.invocation) adopt' takes Xcode's files over, and keeps what you wrote in them.\n")
            }
            return .found
        }
        let displaced = try plan.displacedMembers()
        try plan.apply()
        Self.report(displaced + plan.classFaults)
        let removed = plan.changes.count { $0.kind == .orphaned }
        let notes: [String] = [
            (plan.unchangedCount, "unchanged"), (removed, "removed"),
            (obstacles.count, "kept as .orig, to look through and delete"),
        ]
        .filter { $0.0 > 0 }.map { "\($0) \($1)" }
        let written = "Wrote \((plan.changes.count - removed).counted("file")) to \(Self.folders(of: jobs))"
        try conclude(written + (notes.isEmpty ? "." : " (\(notes.joined(separator: ", ")))."))
        return .done
    }

    mutating func check() throws(ToolError) -> Status {
        let jobs = try arguments.jobs()
        warnOfUnreadConfiguration()
        guard let plan = try pipeline.plan(jobs, adopts: arguments.has(.adopt)) else { return .found }
        let mismatches = pipeline.subjects.flatMap {
            SourceChecker(job: $0.job, model: $0.model, sources: $0.sources).errors
        }
        guard !plan.changes.isEmpty || !plan.classFaults.isEmpty || !mismatches.isEmpty else {
            try conclude("Up to date: \(plan.unchangedCount.counted("file")) in \(Self.folders(of: jobs)).")
            return .done
        }
        reportPipeline()
        var diffsLeft = Self.shownDiffs
        for change in plan.changes {
            switch change.kind {
            case .missing:
                Self.report([.error("missing: the model generates this file", at: SourcePosition(file: change.path))])
            case .orphaned:
                Self.report([
                    .error("orphaned: the model no longer generates this file", at: SourcePosition(file: change.path))
                ])
            case .stale(let path, let bytes):
                let isRenamed = path.name != change.path.name
                let reason =
                    isRenamed ? "its name is now \(change.path.name)" : "it is not what the model generates"
                Self.report([.error("stale: \(reason)", at: SourcePosition(file: path))])
                if diffsLeft > 0 { try Self.print(UnifiedDiff.text(from: bytes, to: change.contents, path: path)) }
                diffsLeft -= 1
            case .blocked:
                break
            }
        }
        Self.report(plan.obstacles + plan.classFaults.map { .error($0.message, at: $0.position) } + mismatches)
        if !plan.changes.isEmpty {
            let adoption = plan.obstacles.isEmpty || arguments.has(.adopt) ? [] : [Flag.adopt.spelling]
            let words = (["generate"] + adoption + arguments.words).map(Self.shellWord).joined(separator: " ")
            Self.printError(
                "To bring \(plan.changes.count.counted("file")) up to date, run: \(Self.invocation) \(words)\n")
        }
        return .found
    }

    /// Writes one model to the file that the build plugin has promised. That file is nobody's but the build's.
    mutating func buildStep() throws(ToolError) -> Status {
        var job = Job(modelPath: FilePath(arguments.operands[0]))
        if let path = arguments.path(.config) {
            let configuration = try Configuration(path: path)
            try requirePlanned(configuration, path: path)
            let listed: Job? = arguments[.entry].flatMap { UInt16($0) }.flatMap {
                configuration.jobs.dropFirst(Int($0)).first
            }
            job = listed ?? configuration.jobs(for: job.modelPath)[0]
        }
        job.options.singleFile = true
        job.options.existingClasses = Set(
            (arguments[.userClasses] ?? "").split(separator: "/" as Character).map(String.init))
        // The build says which files are the target's, so the key `sources` and the output folders play no part.
        let listed = try arguments.path(.sourceList).map { path throws(ToolError) in try FileSystem.read(path) } ?? []
        let paths = listed.split(separator: 0).map { FilePath(String(decoding: $0, as: UTF8.self)) }
        let sources = try UserSources(reading: paths, claimsClassFiles: false)
        Self.report(sources.faults)
        guard let model = try pipeline.model(of: job),
            let files = try pipeline.files(of: model, for: job, sources: sources)
        else {
            return .found
        }
        let path = FilePath(arguments.operands[1])
        let text = files.map(\.contents).joined()
        guard (try? FileSystem.read(path)) != Array(text.utf8) else { return .done }
        var transaction = FileTransaction()
        transaction.write(text, to: path, replacing: true)
        try transaction.commit()
        return .done
    }

    /// SwiftPM asks a plugin for its commands again when a file comes or goes, but not when one is edited. Going on
    /// with the old commands would leave a model out, or miss the edits to it.
    private func requirePlanned(_ configuration: Configuration, path: FilePath) throws(ToolError) {
        let jobs = configuration.jobs
        let named: [FilePath?] =
            jobs.isEmpty
            ? [configuration.defaults.templatesFolder] : jobs.flatMap { [$0.modelPath, $0.templatesFolder] }
        let planned = (arguments[.planned] ?? "").split(whereSeparator: \.isNewline).map {
            FilePath(String($0))
        }
        let now = named.compactMap { $0 }.map(FileSystem.canonical)
        let then = planned.map(FileSystem.canonical)
        guard jobs.isEmpty ? Set(now) != Set(then) : now != then else { return }
        throw ToolError(
            "the models or templates named here have changed since the build was planned; "
                + "run 'touch Package.swift' and build again", file: path)
    }

    /// Without its options, the same model would be generated quite differently.
    private func warnOfUnreadConfiguration() {
        guard let model = arguments.operands.first.map(FilePath.init), !arguments.has(.config),
            FileSystem.exists(Configuration.defaultPath),
            let configuration = try? Configuration(path: Configuration.defaultPath),
            configuration.jobs.contains(where: { FileSystem.canonical($0.modelPath) == FileSystem.canonical(model) })
        else { return }
        let message =
            "this file lists \(model), but is not read when a model is named; leave the model out, or pass --config"
        Self.report([.warning(message, at: SourcePosition(file: Configuration.defaultPath))])
    }

    private static func folders(of jobs: [Job]) -> String {
        var seen: Set<FilePath> = []
        let paths = jobs.flatMap { [$0.output, $0.classOutput ?? $0.output] }.map(\.withoutTrailingSlashes)
        return paths.filter { seen.insert($0).inserted }.map { $0 == .workingFolder ? "this folder" : $0.string }.listed
    }

    static func shellWord(_ word: String) -> String {
        if word.allSatisfy({ $0.isLetter || $0.isNumber || "+,-./:=@_".contains($0) }) { return word }
        return "'" + word.map { $0 == "'" ? #"'\''"# : String($0) }.joined() + "'"
    }
}
