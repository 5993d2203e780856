/// One direction of a relationship.
///
/// Every link has an inverse. Where the model gives none there is a hidden to-many, so that a delete finds the
/// references to its object by the same means as any other link.
package final class Link {
    enum Storage {
        /// A to-one: a column of its owner.
        case column(Column)
        /// A table of (owner, member, position), by its quoted name.
        case table(String)
        /// Nothing of its own: it is its inverse, read backwards.
        case mirror
        case transient
    }

    /// Where to read the pairs of a link.
    struct Edges {
        let source: RowSource
        let owner: String
        let member: String
        /// What orders the members of one owner.
        let position: String
    }

    let id: Int
    /// Nil for a hidden link.
    let relationship: ResolvedRelationship?
    unowned let owner: EntityLayout
    unowned let destination: EntityLayout
    /// The slot of a to-one, which holds the key of its target; nil for a to-many.
    let toOneSlot: Int?
    let isOrdered: Bool
    let deleteRule: DeleteRule
    private(set) var storage: Storage = .transient
    private unowned var partner: Link?

    init(_ relationship: ResolvedRelationship?, id: Int, from owner: EntityLayout, to destination: EntityLayout) {
        self.id = id
        self.relationship = relationship
        self.owner = owner
        self.destination = destination
        toOneSlot = relationship.flatMap { $0.isToMany ? nil : $0.slot }
        isOrdered = relationship?.isOrdered == true
        deleteRule = relationship?.description.deleteRule ?? .nullify
    }

    var inverse: Link { partner ?? self }

    var isTransient: Bool { if case .transient = storage { true } else { false } }

    var isMirror: Bool { if case .mirror = storage { true } else { false } }

    package var tableName: String? { if case .table(let name) = storage { name } else { nil } }

    /// Whether it can still hold the key of an object that has been deleted.
    var mayDangle: Bool { inverse.deleteRule == .noAction || inverse.deleteRule == .deny }

    var edges: Edges? {
        switch storage {
        case .column(let column):
            Edges(source: .entities(owner.table), owner: "_id", member: column.name, position: "_id")
        case .table(let name): Edges(source: .pairs(self, name), owner: "owner", member: "member", position: "position")
        case .mirror:
            inverse.edges.map { Edges(source: $0.source, owner: $0.member, member: $0.owner, position: $0.owner) }
        case .transient: nil
        }
    }

    func pair(with other: Link) {
        partner = other
        other.partner = self
    }

    func chooseStorage(names: inout NameAllocator) {
        guard let relationship else {
            storage = inverse.relationship?.isTransient == true ? .transient : .mirror
            return
        }
        if relationship.isTransient {
            storage = .transient
        } else if let column = owner.table.column(of: relationship) {
            storage = .column(column)
        } else if !isOrdered, inverse.toOneSlot != nil || inverse.isOrdered || inverse.id < id {
            storage = .mirror
        } else {
            storage = .table(names.take(relationship.qualifiedName))
        }
    }

    static func definition(named name: String) -> String {
        "CREATE TABLE \(name) (owner INTEGER, member INTEGER, position INTEGER, PRIMARY KEY (owner, member)) WITHOUT ROWID"
    }
}

/// A table of the store.
enum RowSource {
    case entities(TableLayout)
    case pairs(Link, String)

    /// The table's name, quoted for SQL.
    var name: String {
        switch self {
        case .entities(let table): table.name
        case .pairs(_, let name): name
        }
    }
}
