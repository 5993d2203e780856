import ModelGenCore
import ModelGenCoreDataHashes
import ModelGenSchema

/// A `modelgen.lock`: the version hashes of each model version that has shipped.
///
/// It is JSON with one entity to a line and everything sorted, so that a review shows what a new lock accepts.
package struct LockFile {
    /// What is recorded of one model.
    struct Record {
        /// By the name of the version.
        var versions: [String: VersionHashes] = [:]
        /// The versions that were there, but had errors and so no hashes. They do not count as new.
        var skipped: [String] = []
        /// The version that was current, where the model is a bundle and that was not in doubt.
        var current: String?
    }

    package let path: FilePath
    /// By the model's path as seen from the file's folder.
    var models: [String: Record] = [:]

    /// Reads the file beside a configuration, which need not exist itself. It is empty where there is none.
    package init(beside configuration: FilePath) throws(ToolError) {
        let path = configuration.folder.appending("modelgen.lock")
        self.path = path
        guard FileSystem.exists(path) else { return }
        let source = try SourceFile(path)
        let text: String
        do { text = try source.text() } catch { throw ToolError([error]) }
        let log = JSONFields.Log(file: path.string)
        guard let root = log.parse(Array(text.utf8)) else {
            throw ToolError(source.plainFault.map { [$0] } ?? log.diagnostics)
        }
        let read = JSONFields.read(root, subject: "lock", log: log) { (fields: JSONFields) in
            fields.checkVersion(isRequired: true)
            return Self.table("models", keyedBy: "path", in: fields) { model in
                let versions = Self.table("versions", keyedBy: "name", in: model) { version in
                    VersionHashes(
                        entities: version.dictionary("entities"),
                        checksum: version.string("checksum", isRequired: true) ?? "")
                }
                return Record(
                    versions: versions, skipped: model.strings("skipped") ?? [], current: model.string("current"))
            }
        }
        guard log.diagnostics.isEmpty else { throw ToolError(log.diagnostics.sortedByPosition) }
        models = read ?? [:]
    }

    /// A list of objects, by the value that each has under `key`. A merge can leave one twice, which is an error.
    private static func table<Value>(
        _ list: String, keyedBy key: String, in fields: JSONFields, _ read: (JSONFields) -> Value
    ) -> [String: Value] {
        var table: [String: Value] = [:]
        _ = fields.objects(list, isRequired: true, subject: list) { (entry: JSONFields) -> Bool? in
            let value = read(entry)
            guard let name = entry.string(key, isRequired: true) else { return nil }
            if table.updateValue(value, forKey: name) != nil { entry.error("'\(name)' is listed twice") }
            return true
        }
        return table
    }

    var text: String {
        JSONWriter.text { json in
            json.object(.lines) { json in
                json.member("version", 1)
                json.key("models")
                json.array(.lines) { json in
                    for (path, record) in models.sorted(by: { $0.key < $1.key }) {
                        json.object(.lines) { Self.write(record, of: path, to: &$0) }
                    }
                }
            }
        } + "\n"
    }

    package func write() throws(ToolError) {
        var transaction = FileTransaction()
        transaction.write(text, to: path, replacing: true)
        try transaction.commit()
    }

    private static func write(_ record: Record, of model: String, to json: inout JSONWriter) {
        json.member("path", model)
        json.member("current", record.current)
        json.member("skipped", record.skipped)
        json.key("versions")
        json.array(.lines) { json in
            for (name, hashes) in record.versions.sorted(by: { $0.key < $1.key }) {
                json.object(.lines) { json in
                    json.member("name", name)
                    HashReport.writeMembers(of: hashes, to: &json)
                }
            }
        }
    }

    /// Gives the record of a model that is gone to an unrecorded one with the same name, or with one of its versions.
    ///
    /// No store can notice that its model has moved, so the record must go on guarding it.
    mutating func followMoves(of jobs: [Job]) throws(ToolError) {
        for (old, record) in models.sorted(by: { $0.key < $1.key })
        where FileSystem.kind(of: modelPath(for: old)) == nil {
            for job in jobs {
                let path = VersionList.modelPath(holding: job.modelPath)
                guard models[key(for: path)] == nil, FileSystem.kind(of: path) != nil else { continue }
                let list = try VersionList(path)
                var errors: [Diagnostic] = []
                var isSame = path.name == FilePath(old).name
                for (name, hashes) in record.versions where !isSame {
                    isSame = try list.hashes(of: name, reporting: &errors)?.checksum == hashes.checksum
                }
                guard isSame else { continue }
                models[key(for: path)] = record
                models[old] = nil
                break
            }
        }
    }

    /// Where the model of an entry is, as seen from the working folder.
    func modelPath(for key: String) -> FilePath { path.folder.appending(key) }

    /// The key of a model's entry, which is the same however its path is spelled and wherever the checkout is.
    func key(for model: FilePath) -> String {
        let canonical = FileSystem.canonical(model)
        let known = models.keys.sorted().first { FileSystem.canonical(modelPath(for: $0)) == canonical }
        if let known { return known }
        let target = canonical.string.split(separator: "/").map(String.init)
        let folder = FileSystem.canonical(path.folder).string.split(separator: "/").map(String.init)
        let shared = zip(target, folder).prefix { $0 == $1 }.count
        let steps = Array(repeating: "..", count: folder.count - shared) + target.dropFirst(shared)
        return steps.isEmpty ? "." : steps.joined(separator: "/")
    }
}
