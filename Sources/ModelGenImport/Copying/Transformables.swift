import ModelGenChanges

/// Decides what becomes of each transformable, whose bytes are whatever the app's transformer wrote.
///
/// The app's own closure comes first. Otherwise a transformable that has a Swift type in the app's model is made the JSON
/// that the runtime keeps for it. Any other keeps its bytes.
struct Transformables {
    /// Takes the stored bytes.
    typealias Conversion = (Data) throws -> StoredValue

    /// By the attribute's name in either model.
    var closures: [String: (Data) throws -> any Encodable] = [:]
    /// The names of those that have a Swift type which this program does not know, as on the command line.
    var typedNames: Set<String> = []

    /// By the qualified name of the store's attribute. Those that keep their bytes are not among them.
    func conversions(from old: ResolvedModel, to schema: _Schema?, path: String, report: ReportBuilder) throws
        -> [String: Conversion]
    {
        let new = try schema?.model.get() ?? old
        let mapping = ModelMapping(from: old, to: new)
        var successors: [String: ResolvedAttribute] = [:]
        for entity in new.entities {
            for attribute in entity.attributes where attribute.type == .transformable {
                guard let source = mapping.source(of: attribute, in: entity) else { continue }
                successors[source.qualifiedName] = successors[source.qualifiedName] ?? attribute
            }
        }

        var conversions: [String: Conversion] = [:]
        for attribute in old.entities.flatMap(\.ownAttributes) where attribute.type == .transformable {
            let name = attribute.qualifiedName
            let newName = successors[name]?.qualifiedName
            let type = newName.flatMap { schema?.transformables[$0] }
            let isTyped = type != nil || newName.map(typedNames.contains) == true
            if let closure = newName.flatMap({ closures[$0] }) ?? closures[name] {
                conversions[name] = { try Self.stored(closure($0), isTyped: isTyped) }
            } else if isTyped {
                conversions[name] = { bytes in
                    do {
                        if let value = try Self.typedValue(in: bytes, as: type) { return value }
                    } catch let error as ArchiveError {
                        if case .pastLimit = error { throw error.located(in: path, subject: "an archive in \(name)") }
                    }
                    report.note(.unconvertedTransformable, name)
                    return .binary(bytes)
                }
            }
        }
        return conversions
    }

    private static func stored(_ value: some Encodable, isTyped: Bool) throws -> StoredValue {
        if !isTyped, let bytes = value as? Data { return .binary(bytes) }
        let json = try TransformableCoding.encode(value)
        return json == .binary(Data("null".utf8)) ? .null : json
    }

    /// Nil where the bytes hold no value of the type. Without a type, any JSON will do.
    private static func typedValue(in bytes: Data, as type: (any Decodable.Type)?) throws -> StoredValue? {
        func fits(_ json: StoredValue) -> Bool {
            let type: any Decodable.Type = type ?? AnyJSON.self
            return (try? TransformableCoding.decode(type, from: json)) != nil
        }
        // A transformer of the app's own may have written JSON.
        guard PropertyListGuard.isBinaryPropertyList(bytes) else { return fits(.binary(bytes)) ? .binary(bytes) : nil }
        guard let plain = try PlainValue(KeyedArchive(bytes).root) else { return nil }
        // Our own Core Data back end archives the JSON itself.
        if case .scalar(.binary(let json)) = plain, fits(.binary(json)) { return .binary(json) }
        let json = try stored(plain, isTyped: true)
        return json.isNull || fits(json) ? json : nil
    }

    private struct AnyJSON: Decodable {
        init(from decoder: any Decoder) {}
    }
}
