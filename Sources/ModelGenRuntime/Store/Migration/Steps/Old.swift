/// A row as the version before a step had it, whatever the step has changed since.
///
/// It has a read-only member for each stored property of that version. An attribute has its plain stored type, so an
/// enum is its raw value and a transformable its JSON. A to-many is an array, oldest first unless it is ordered.
@dynamicMemberLookup
public struct Old<Row: _ShapedRow>: Hashable {
    let row: OldRow

    /// Nil for a row of another entity.
    init?(_ row: OldRow) {
        guard row.entity.version.isKind(ofEntityNamed: Row.Shape._entityName) else { return nil }
        self.row = row
    }

    /// The ID that the object had, and still has if its entity has stayed.
    public var objectID: ManagedObjectID { row.objectID }

    /// The same row as one of its entity's ancestors or sub-entities; nil if it is not of that entity.
    public func `as`<Other: _ShapedRow>(_ type: Other.Type) -> Old<Other>?
    where Other.Shape._Version == Row.Shape._Version {
        Old<Other>(row)
    }

    /// An attribute.
    public subscript<Value: AttributeValue>(dynamicMember path: KeyPath<Row.Shape._Properties, _RowAttribute<Value>>)
        -> Value
    {
        row.session.recordingFailure { Value(storedValue: try row.value(of: property(path))) } ?? Value._empty
    }

    /// A to-one.
    public subscript<Target>(dynamicMember path: KeyPath<Row.Shape._Properties, _RowToOne<Target>>)
        -> Old<MigrationRow<Target>>?
    {
        members(path, of: Target.self).first
    }

    /// A to-many.
    public subscript<Member>(dynamicMember path: KeyPath<Row.Shape._Properties, _RowToMany<Member>>)
        -> [Old<MigrationRow<Member>>]
    {
        members(path, of: Member.self)
    }

    private func property(_ path: PartialKeyPath<Row.Shape._Properties>) -> ResolvedProperty {
        row.entity.version.properties[Row.Shape.slot(of: path)]
    }

    private func members<Member>(_ path: PartialKeyPath<Row.Shape._Properties>, of _: Member.Type) -> [Old<
        MigrationRow<Member>
    >] {
        let rows = row.session.recordingFailure { try row.members(of: property(path)) } ?? []
        return rows.compactMap { Old<MigrationRow<Member>>($0) }
    }

    /// Whether both stand for one object.
    public static func == (lhs: Old, rhs: Old) -> Bool { lhs.row.key == rhs.row.key }

    /// Hashes the object's identity.
    public func hash(into hasher: inout Hasher) { hasher.combine(row.key) }
}
