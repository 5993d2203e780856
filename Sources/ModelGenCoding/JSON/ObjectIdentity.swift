/// The attributes by which a decoded object will be looked up.
public struct ObjectIdentity {
    private let draft: Draft
    /// A wrong name or type, which the decode throws since a subscript cannot.
    private(set) var failure: ModelError?

    init(_ draft: Draft) {
        self.draft = draft
    }

    /// Whether JSON that lacks a part of the identity is a new object, each time that it is decoded. By default it is
    /// an error.
    public var isNewIfIncomplete: Bool {
        get { draft.isNewIfIncomplete }
        set { draft.isNewIfIncomplete = newValue }
    }

    /// One attribute of the identity, by its name in the model. Nil where it is absent or not of this type.
    public subscript<Value: AttributeValue>(name: String, as type: Value.Type = Value.self) -> Value? {
        get {
            guard let slot = attribute(named: name)?.slot, case .value(let value) = draft.fields[slot] else {
                return nil
            }
            return Value(storedValue: value)
        }
        set {
            guard let attribute = attribute(named: name),
                let value = NumberConversion.convert(newValue.storedValue, to: attribute.type)
            else {
                let reason = "has no attribute '\(name)' that can hold \(newValue.storedValue)"
                failure = ModelError("the identity of \(draft.plan.entity.name) \(reason)")
                return
            }
            // Writing back the nil that was read must neither hide a wrong type nor turn an absent key into a null.
            if value.isNull, self[name, as: type] == nil { return }
            draft.fields[attribute.slot] = .value(value)
        }
    }

    private func attribute(named name: String) -> ResolvedAttribute? {
        draft.plan.identity.first { $0.name == name } as? ResolvedAttribute
    }
}
