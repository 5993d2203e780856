import ModelGenSchema

/// Accessors that call modelgen's library: those of the runtime's objects, and of snapshots on every back end.
struct LibraryAccessors {
    static let object: LibraryAccessors = LibraryAccessors(receiver: "")
    static let snapshot: LibraryAccessors = LibraryAccessors(receiver: "_storage.")

    /// What precedes each call.
    private let receiver: String

    func accessors(for member: Member, assigning value: AssignedValue, types: LibraryTypes) -> Accessors {
        func accessors(get: String, set: String, extraArgument: SwiftCode? = nil, fallback: String? = nil) -> Accessors
        {
            Accessors(
                type: member.swiftType(types: types), getter: call(get, member, extraArgument).coalescing(fallback),
                setter: call(set, member, .text(value.expression)))
        }
        switch member.content {
        case .attribute(_, let type):
            switch type.kind {
            case .stored, .composite:
                return accessors(get: "_get", set: "_set")
            case .raw(let fallback):
                return accessors(
                    get: "_getRaw", set: "_setRaw", extraArgument: fallback.map { "default: \($0)" })
            case .standard, .codable:
                let empty = type.isOptional ? nil : type.base.emptyCollection
                return accessors(get: "_getCodable", set: "_setCodable", fallback: empty)
            case .opaque:
                return accessors(get: "_getTransient", set: "_setTransient")
            }
        case .relationship(let link, _):
            guard link.isToMany else { return accessors(get: "_getObject", set: "_setObject") }
            return accessors(get: link.isOrdered ? "_getArray" : "_getSet", set: "_setMembers")
        }
    }

    /// For the ID that stands for a to-one in a snapshot.
    func idAccessors(for toOne: Member, types: LibraryTypes) -> Accessors {
        Accessors(
            type: .optional(types["ManagedObjectID"]), getter: call("_getID", toOne, nil),
            setter: call("_setID", toOne, "newValue"))
    }

    /// A call whose first argument is the member's key.
    private func call(_ method: String, _ member: Member, _ secondArgument: SwiftCode?) -> SwiftCode {
        let key = SwiftCode.text(member.key)
        return .call(receiver + method, secondArgument.map { [key, $0] } ?? [key])
    }
}
