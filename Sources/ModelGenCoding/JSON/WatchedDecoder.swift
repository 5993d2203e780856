/// Tells whether a hook has a use for a JSON object that has none of the model's keys.
struct WatchedDecoder: Decoder {
    let base: any Decoder
    /// Called if the object has one of the hook's own keys, or the hook takes the object as a whole.
    let onUse: () -> Void

    var codingPath: [any CodingKey] { base.codingPath }
    var userInfo: [CodingUserInfoKey: Any] { base.userInfo }

    func container<Key: CodingKey>(keyedBy type: Key.Type) throws -> KeyedDecodingContainer<Key> {
        let container = try base.container(keyedBy: type)
        if !container.allKeys.isEmpty { onUse() }
        return container
    }

    func unkeyedContainer() throws -> any UnkeyedDecodingContainer { try base.unkeyedContainer() }

    func singleValueContainer() throws -> any SingleValueDecodingContainer {
        onUse()
        return try base.singleValueContainer()
    }
}

extension Draft {
    /// The decoder to give a hook, which can show that the draft is not blank after all.
    func watching(_ decoder: any Decoder) -> any Decoder {
        isBlank ? WatchedDecoder(base: decoder) { self.isBlank = false } : decoder
    }
}
