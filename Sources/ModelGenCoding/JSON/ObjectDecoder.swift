/// The decoder that `update(from:)` is given: it holds the object's JSON, and can run the default decoding.
///
/// Properties are named as in the model, not by their JSON keys. Use it only during that call.
public struct ObjectDecoder: Decoder {
    let base: any Decoder
    let importer: JSONImporter
    let draft: Draft
    let object: any GraphObject

    /// Updates each property whose key is present, but for those in `excluded`, whose JSON may then be of any type.
    public func decodeProperties(except excluded: [String] = []) throws {
        let slots = try draft.plan.slots(named: excluded)
        try decode { !slots.contains($0) }
    }

    /// Updates just these properties, where their keys are present.
    public func decodeProperties(only included: [String]) throws {
        try decode(where: try draft.plan.slots(named: included).contains)
    }

    private func decode(where isIncluded: (Int) -> Bool) throws {
        importer.identities.hooksHaveRun = true
        try draft.write(to: object, in: importer.identities, where: isIncluded, resolve: importer.apply)
    }

    func decodeWithoutHook() throws {
        try draft.write(to: object, in: importer.identities, resolve: importer.apply)
        draft.isUpdatedByDefault = true
    }

    /// The path to the object.
    public var codingPath: [any CodingKey] { base.codingPath }

    /// The underlying decoder's user information.
    public var userInfo: [CodingUserInfoKey: Any] { base.userInfo }

    /// The object's keys and values.
    public func container<Key: CodingKey>(keyedBy type: Key.Type) throws -> KeyedDecodingContainer<Key> {
        try base.container(keyedBy: type)
    }

    /// Throws, since the decoder holds an object.
    public func unkeyedContainer() throws -> any UnkeyedDecodingContainer { try base.unkeyedContainer() }

    /// The object as one value, to decode as a type of your own.
    public func singleValueContainer() throws -> any SingleValueDecodingContainer { try base.singleValueContainer() }
}
