/// The encoder that `encodeProperties(to:)` is given: it takes the object's JSON, and can run the default encoding.
///
/// Properties are named as in the model, not by their JSON keys. Use it only during that call.
public struct ObjectEncoder: Encoder {
    let base: any Encoder
    let plan: CodingPlan
    let write: (_ isIncluded: @escaping (_ slot: Int) -> Bool) throws -> Void

    /// Writes each property that has a key, but for those in `excluded`.
    public func encodeProperties(except excluded: [String] = []) throws {
        let slots = try plan.slots(named: excluded)
        try write { !slots.contains($0) }
    }

    /// Writes just these properties.
    public func encodeProperties(only included: [String]) throws {
        try write(try plan.slots(named: included).contains)
    }

    /// The path to the object.
    public var codingPath: [any CodingKey] { base.codingPath }

    /// The underlying encoder's user information.
    public var userInfo: [CodingUserInfoKey: Any] { base.userInfo }

    /// A container for keys of your own, beside those that the default writes.
    public func container<Key: CodingKey>(keyedBy type: Key.Type) -> KeyedEncodingContainer<Key> {
        base.container(keyedBy: type)
    }

    /// A container for writing the object as an array, in place of the default.
    public func unkeyedContainer() -> any UnkeyedEncodingContainer { base.unkeyedContainer() }

    /// A container for writing the object as one value, in place of the default.
    public func singleValueContainer() -> any SingleValueEncodingContainer { base.singleValueContainer() }
}
