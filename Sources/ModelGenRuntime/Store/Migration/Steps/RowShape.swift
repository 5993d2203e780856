/// For generated code: an entity of one version, as far as the compiler needs to know it.
///
/// A history can have hundreds of these, so they have no accessors for the compiler to build. `_Properties` is a tuple
/// with a one-byte marker for each property, in the order of their slots. A key path into it gives a row's member its
/// type, and the path's offset is the slot.
public protocol _RowShape: SendableMetatype {
    associatedtype _Version
    /// The shape that the entity had in the version before, if this version has a step.
    associatedtype _Source = Never
    associatedtype _Properties

    static var _entityName: String { get }
}

extension _RowShape {
    static func slot(of path: PartialKeyPath<_Properties>) -> Int { MemoryLayout<_Properties>.offset(of: path) ?? 0 }
}

/// For generated code: lets `Old` name the shape of a row's type.
public protocol _ShapedRow: SendableMetatype {
    associatedtype Shape: _RowShape
}

/// For generated code: the marker of an attribute.
public struct _RowAttribute<Value> {
    private let byte: UInt8
}

/// For generated code: the marker of a to-one.
public struct _RowToOne<Target> {
    private let byte: UInt8
}

/// For generated code: the marker of a to-many.
public struct _RowToMany<Member> {
    private let byte: UInt8
}

/// One property of a unique key, and the value to find in it.
public struct RowKey<Shape: _RowShape> {
    let slot: Int
    let value: Constant

    /// An attribute with this value.
    public init<Value: AttributeValue>(_ property: KeyPath<Shape._Properties, _RowAttribute<Value>>, _ value: Value) {
        slot = Shape.slot(of: property)
        self.value = .value(value.storedValue)
    }

    /// A to-one that leads to this row.
    public init<Target>(_ property: KeyPath<Shape._Properties, _RowToOne<Target>>, _ row: MigrationRow<Target>) {
        slot = Shape.slot(of: property)
        value = row.object.map { .object($0.objectID) } ?? .value(.null)
    }
}

/// The value of a composite attribute in a step, which knows none of today's structs.
public struct StoredComposite: AttributeValue, Sendable, Hashable {
    /// The members by name, less those that have no value.
    public var members: [String: StoredValue]

    /// Makes a composite.
    public init(_ members: [String: StoredValue] = [:]) {
        self.members = members
    }

    /// Fails unless the stored value is a composite.
    public init?(storedValue: StoredValue) {
        guard case .composite(let members) = storedValue else { return nil }
        self.members = members
    }

    /// The value as it is stored.
    public var storedValue: StoredValue { .composite(members.filter { !$0.value.isNull }) }

    /// No members.
    public static var _empty: StoredComposite { StoredComposite() }
}
