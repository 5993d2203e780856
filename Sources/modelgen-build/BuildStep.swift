import ModelGenCore
import ModelGenSchema

#if canImport(FoundationEssentials)
    import FoundationEssentials
#else
    import Foundation
#endif

/// The build plugin's tool, which writes one model to the file that the plugin has promised.
///
/// It is a program of its own so that a user's first build compiles nothing that only `modelgen`'s commands need. Its
/// arguments come from the plugin of the same release, and are promised to nobody else.
@main
struct BuildStep {
    /// Each argument is `key=value`.
    private enum Key: String {
        case model, output, config
        /// A file that lists the target's sources, parted by zero bytes.
        case sourceList
        /// Which of the configuration's models is meant, counted from 0.
        case entry
        /// The paths that the configuration named when the build was planned, one to a line.
        case planned
        /// The classes that have files of their own, parted by slashes.
        case userClasses
    }

    private var values: [Key: String] = [:]

    static func main() {
        Console.run { words throws(ToolError) in try BuildStep(words: words).run() }
    }

    private init(words: [String]) throws(ToolError) {
        for word in words {
            // As bytes, because an equals sign and a combining mark after it are one `Character`.
            let name = word.utf8.prefix { $0 != UInt8(ascii: "=") }
            guard let key = Key(rawValue: String(decoding: name, as: UTF8.self)) else { throw Self.misuse }
            values[key] = String(decoding: word.utf8.dropFirst(name.count + 1), as: UTF8.self)
        }
    }

    private static let misuse: ToolError = ToolError("only the build plugin runs this tool; use 'modelgen generate'")

    private func path(_ key: Key) throws(ToolError) -> FilePath {
        guard let value = values[key] else { throw Self.misuse }
        return FilePath(value)
    }

    private func run() throws(ToolError) -> ExitStatus {
        let job = try job()
        // The build says which files are the target's, so the key `sources` and the output folders play no part.
        let paths = try FileSystem.read(path(.sourceList)).split(separator: 0).map {
            FilePath(String(decoding: $0, as: UTF8.self))
        }
        let sources = try UserSources(reading: paths, claimsClassFiles: false)
        Console.report(sources.faults)

        var pipeline = Pipeline()
        pipeline.program = "swift package --allow-writing-to-package-directory modelgen"
        defer { Console.report(pipeline.diagnostics) }
        guard let model = try pipeline.model(of: job),
            let files = try pipeline.files(of: model, for: job, sources: sources)
        else { return .found }
        pipeline.report(SourceChecker(job: job, model: model, sources: sources).errors)
        guard !pipeline.diagnostics.hasErrors else { return .found }
        try write(files.map(\.contents).joined(), to: path(.output))
        return .done
    }

    private func job() throws(ToolError) -> Job {
        var job = Job(modelPath: try path(.model))
        if let path = values[.config].map(FilePath.init) {
            let configuration = try Configuration(path: path)
            try requirePlanned(configuration, path: path)
            let entry = values[.entry].flatMap { Int($0) } ?? configuration.jobs.count
            let isListed = configuration.jobs.indices.contains(entry)
            job = isListed ? configuration.jobs[entry] : configuration.jobs(for: job.modelPath)[0]
        }
        job.options.singleFile = true
        job.options.existingClasses = Set(list(.userClasses, separator: "/"))
        return job
    }

    private func list(_ key: Key, separator: Unicode.Scalar) -> [String] {
        (values[key] ?? "").utf8.split(separator: UInt8(ascii: separator)).map { String(decoding: $0, as: UTF8.self) }
    }

    /// SwiftPM asks a plugin for its commands again when a file comes or goes, but not when one is edited. Going on
    /// with the old commands would leave a model out, or miss the edits to it.
    private func requirePlanned(_ configuration: Configuration, path: FilePath) throws(ToolError) {
        let jobs = configuration.jobs
        let named: [FilePath?] =
            jobs.isEmpty
            ? [configuration.defaults.templatesFolder] : jobs.flatMap { [$0.modelPath, $0.templatesFolder] }
        let now = named.compactMap { $0 }.map(FileSystem.canonical)
        let then = list(.planned, separator: "\n").map { FileSystem.canonical(FilePath($0)) }
        guard jobs.isEmpty ? Set(now) != Set(then) : now != then else { return }
        throw ToolError(
            "the models or templates named here have changed since the build was planned; "
                + "run 'touch Package.swift' and build again", file: path)
    }

    /// The file is nobody's but the build's. One that is current is left alone, so that it is not compiled again.
    private func write(_ text: String, to path: FilePath) throws(ToolError) {
        guard (try? FileSystem.read(path)) != Array(text.utf8) else { return }
        do {
            try Data(text.utf8).write(to: URL(fileURLWithPath: path.string), options: .atomic)
        } catch {
            throw ToolError("cannot write: \(error)", file: path)
        }
    }
}
