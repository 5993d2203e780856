import Foundation
import ModelGenTestSupport
import Testing

@testable import ModelGenRuntime

/// A store on disk that is opened under one model after another.
struct EvolvingStore {
    let folder: TemporaryFolder

    var url: URL { folder["store.sqlite"] }

    init(_ entities: String, composites: String = "", fill: (ManagedObjectContext) throws -> Void) throws {
        try self.init(ManagedObjectModel(entities: entities, composites: composites), fill: fill)
    }

    init(_ model: ManagedObjectModel, fill: (ManagedObjectContext) throws -> Void) throws {
        folder = try TemporaryFolder()
        let context = try open(model)
        try fill(context)
        try context.save()
    }

    func open(_ model: ManagedObjectModel) throws -> ManagedObjectContext {
        try PersistentContainer(model: model, url: url).newContext()
    }

    /// With `dropping`, the model has two versions: the store's own, and itself.
    func open(_ entities: String, composites: String = "", dropping: [String] = []) throws -> ManagedObjectContext {
        try open(model(entities, composites: composites, dropping: dropping))
    }

    /// What opening is refused for. The file must not change.
    func refusal(_ model: ManagedObjectModel) throws -> [String] {
        let before = try Data(contentsOf: url)
        let error = #expect(throws: MigrationError.self) { try open(model) }
        #expect(try Data(contentsOf: url) == before)
        return error?.subjects ?? []
    }

    func refusal(_ entities: String, composites: String = "", dropping: [String] = []) throws -> [String] {
        try refusal(model(entities, composites: composites, dropping: dropping))
    }

    private func model(_ entities: String, composites: String, dropping: [String]) throws -> ManagedObjectModel {
        let new = try describe(entities, composites: composites)
        guard !dropping.isEmpty else { return ManagedObjectModel(new) }
        let own = try StoreMetadata.storedModel(at: url).description
        return try release([ModelVersion(own), ModelVersion(new, dropping: dropping)])
    }
}

func describe(_ entities: String, composites: String = "") throws -> ModelDescription {
    try ManagedObjectModel(entities: entities, composites: composites).schema.model.get().description
}

func version(_ entities: String, dropping: [String] = []) throws -> ModelVersion {
    ModelVersion(try describe(entities), dropping: dropping)
}

/// The model of an app that ships the last of these versions.
func release(_ versions: some Sequence<ModelVersion>) throws -> ManagedObjectModel {
    let last = try #require(try ModelHistory(Array(versions)).models().last)
    return ManagedObjectModel(last.description, versions: Array(versions))
}

/// The JSON of an entity. A property is its name, its type or `>Destination` or `>>Destination`, and any further keys.
func entity(_ name: String, _ extra: String = "", _ properties: String...) -> String {
    var (attributes, relationships): ([String], [String]) = ([], [])
    for property in properties {
        let parts = property.split(separator: " ", maxSplits: 2).map(String.init)
        let type = parts[1].trimmingCharacters(in: CharacterSet(charactersIn: ">?"))
        let rest = (parts[1].hasSuffix("?") ? #", "optional": true"# : "") + (parts.count > 2 ? ", " + parts[2] : "")
        if parts[1].hasPrefix(">") {
            relationships.append(
                #"{"name": "\#(parts[0])", "destination": "\#(type)", "toMany": \#(parts[1].hasPrefix(">>"))\#(rest)}"#)
        } else {
            attributes.append(#"{"name": "\#(parts[0])", "type": "\#(type)"\#(rest)}"#)
        }
    }
    return
        #"{"name": "\#(name)", \#(extra.isEmpty ? "" : extra + ",") "attributes": [\#(attributes.joined(separator: ","))], "#
        + #""relationships": [\#(relationships.joined(separator: ","))]},"#
}

extension ModelVersion {
    /// With a step that sets one attribute of each `Item` from another of its old row, unless that is nil.
    func mapping<Value: AttributeValue>(
        _ source: String, to target: String, as name: String, replacing: [String] = [],
        _ convert: @escaping @Sendable (Value) -> Any?
    ) -> ModelVersion {
        withStep(name, replacing: replacing) { step in
            try step.forEach("Item") { old, item in
                if let value = try old.value(source, as: Value.self) {
                    try item.setValue(convert(value), forKey: target)
                }
            }
        }
    }
}
