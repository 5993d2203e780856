import ModelGenChanges
import ModelGenSchema

/// What a version says of the changes that lead to it: the flags of the `modelgen lock` that froze it.
package struct VersionAnswers: Sendable {
    /// The entities and properties whose values are lost on purpose.
    package var dropped: [String] = []
    package var step: String?
    /// The entities and properties whose data the step carries over.
    package var replaced: [String] = []

    package init() {}

    /// The flags that give these answers.
    package var words: [String] {
        (dropped.isEmpty ? [] : ["--drop", dropped.joined(separator: ",")]) + (step.map { ["--step", $0] } ?? [])
            + (replaced.isEmpty ? [] : ["--replacing", replaced.joined(separator: ",")])
    }
}

/// One frozen version of a model, such as `Shop.versions/2.json`. docs/migration.md describes the format.
package struct VersionFile: Sendable {
    package let path: FilePath
    package let digest: String
    /// The digest of the version that it was locked after.
    package let previous: String?
    /// Whether `--from` froze it.
    package let isRetroactive: Bool
    package let answers: VersionAnswers
    /// The checker has passed it.
    package let model: StoredModel
    /// Its entities, by their JSON and that of the composites, for the next version to share.
    private let entities: [String: EntityDescription]

    /// Throws what is wrong with the file, which includes any edit but to its layout.
    init(_ source: SourceFile, after before: VersionFile?) throws(ModelError) {
        let text: String
        do { text = try source.text() } catch { throw ModelError([error]) }
        let log = JSONFields.Log(file: source.path.string)
        guard let root = log.parse(Array(text.utf8)) else { throw ModelError(Self.explain(source, log.diagnostics)) }
        if let format = root["format"], let number = format.integer, number > 1 {
            log.error("the version is in format \(number); update modelgen", at: format.location)
        } else if root["digest"]?.string != Self.digest(of: root) {
            log.error(
                "this version has been edited since it was locked, and stores that have had it would no longer match; "
                    + "restore the file, and make the change in the model", at: (root["digest"] ?? root).location)
        }
        guard log.diagnostics.isEmpty else { throw ModelError(log.diagnostics) }
        let read = JSONFields.read(root, subject: "version", log: log) {
            VersionFile($0, path: source.path, known: before?.entities ?? [:])
        }
        let faults = log.diagnostics + (read.map { ModelChecker.diagnostics(for: $0.model.description) } ?? [])
        guard let read, !faults.hasErrors else { throw ModelError(faults) }
        self = read
    }

    private init?(_ fields: JSONFields, path: FilePath, known: [String: EntityDescription]) {
        _ = fields.value("format", isRequired: true, expecting: "1", \.integer)
        self.path = path
        digest = fields.string("digest", isRequired: true) ?? ""
        previous = fields.string("previous")
        isRetroactive = fields.bool("retroactive") ?? false
        var answers = VersionAnswers()
        answers.dropped = fields.strings("drop") ?? []
        answers.step = fields.string("step")
        answers.replaced = fields.strings("replacing") ?? []
        self.answers = answers
        let swiftTypes = fields.dictionary("swiftTypes")
        guard let json = fields.value("model", isRequired: true) else { return nil }

        // Most entities are as the version before has them, and the build plugin reads a history in every build.
        let composites = json["composites"].map(Self.flatText) ?? ""
        let texts = (json["entities"]?.elements ?? []).map { composites + Self.flatText(of: $0) }
        guard var model = ModelJSON.read(json.keepingEntities { known[texts[$0]] == nil }, log: fields.log)
        else { return nil }
        var changed = model.entities[...]
        model.entities = texts.compactMap { known[$0] ?? changed.popFirst() }
        entities = Dictionary(zip(texts, model.entities)) { first, _ in first }
        self.model = StoredModel(model, swiftTypes: swiftTypes)
    }

    private static func explain(_ source: SourceFile, _ faults: [Diagnostic]) -> [Diagnostic] {
        guard var fault = source.plainFault else { return faults }
        // Of the plain faults, only a merge conflict has a line.
        fault.message =
            fault.position?.line == 0
            ? fault.message + "; restore it"
            : "two branches have each locked this version, and the file holds merge-conflict markers; keep one side "
                + "whole, then run 'modelgen lock' with the other side's answers"
        return [fault]
    }

    /// Covers all of a file's JSON but its own `digest`, whatever the layout and the order of the keys.
    ///
    /// It knows nothing of models, so no later release's reader or writer can change the digest of a frozen version.
    package static func digest(of root: JSONValue) -> String {
        var covered = root
        if let members = root.members { covered.content = .object(members.filter { $0.key != "digest" }) }
        return String(stableHash(of: flatText(of: covered)), radix: 16)
    }

    /// The same for two values that differ only in their layout and the order of their keys.
    private static func flatText(of root: JSONValue) -> String {
        var text = ""
        func write(_ value: JSONValue) {
            switch value.content {
            case .null: text += "null,"
            case .bool(let flag): text += "\(flag),"
            case .number(let digits): text += digits + ","
            case .string(let string): text += "\(string.utf8.count):\(string),"
            case .array(let elements):
                text += "["
                for element in elements { write(element) }
                text += "]"
            case .object(let members):
                text += "{"
                for member in members.sorted(by: { $0.key < $1.key }) {
                    text += "\(member.key.utf8.count):\(member.key),"
                    write(member.value)
                }
                text += "}"
            }
        }
        write(root)
        return text
    }
}

extension JSONValue {
    /// A model with only the entities at some indexes.
    fileprivate func keepingEntities(where isKept: (Int) -> Bool) -> JSONValue {
        guard var members, let slot = members.firstIndex(where: { $0.key == "entities" }),
            let entities = members[slot].value.elements
        else { return self }
        members[slot].value.content = .array(entities.indices.filter(isKept).map { entities[$0] })
        var model = self
        model.content = .object(members)
        return model
    }
}
