/// The table of a root entity in a Core Data store, with the column of each attribute and to-one in its hierarchy.
///
/// A column is `Z` and the property's name in upper case. Where several want one name, all but the first get a number.
/// No store records who got which, so the rule is checked against the rows before it is believed.
struct EntityTable {
    /// An attribute, a member of a composite attribute, or a to-one.
    struct StoredField {
        let property: ResolvedProperty
        /// The names that lead to a member of a composite; empty otherwise.
        var members: [String] = []
        /// Nil for a to-one.
        var attribute: AttributeDescription?
        var column: String = ""

        var subject: String { ([property.qualifiedName] + members).joined(separator: ".") }

        fileprivate var wantedName: String { "Z" + (members.last ?? property.name).uppercased() }
    }

    /// SQLite allows no table more columns.
    private static let columnLimit: Int = 2000

    let root: ResolvedEntity
    let name: String
    let columns: Set<String>
    /// In the order in which Core Data names them.
    private(set) var fields: [StoredField] = []
    private let numbers: EntityNumbers
    private let catalog: SourceCatalog

    /// How to name the table after `FROM`. An index is never used, since only the table itself has been checked.
    func source(as alias: String) -> String { "main.\(SQL.identifier(name)) \(alias) NOT INDEXED" }

    init(root: ResolvedEntity, model: ResolvedModel, numbers: EntityNumbers, catalog: SourceCatalog) throws {
        self.root = root
        self.numbers = numbers
        self.catalog = catalog
        name = "Z" + root.name.uppercased()
        guard let columns = catalog.tables[name], columns.contains("Z_ENT"), catalog.keyedTables.contains(name) else {
            throw catalog.layoutError("\(root.name) has no table \(name) with Z_PK and Z_ENT")
        }
        self.columns = columns
        for entity in root.family.sorted(by: { numbers[$0] < numbers[$1] }) { try addFields(of: entity, in: model) }
        guard let names = Self.numbered(fields.map(\.wantedName), among: columns) else {
            let lacking = zip(fields, Self.numbered(fields.map(\.wantedName), reserving: true))
                .filter { !columns.contains($1) }.map { "\($1) for \($0.subject)" }
            throw catalog.layoutError("\(name) has no column \(lacking.joined(separator: ", "))")
        }
        for index in fields.indices { fields[index].column = names[index] }
        for group in clashes { try settle(group) }
    }

    func fields(of property: ResolvedProperty) -> [StoredField] { fields.filter { $0.property === property } }

    /// The fields that share a name with another of the same objects, so that the rows cannot tell them apart.
    var assumedFields: [StoredField] {
        clashes.flatMap { group in
            group.filter { index in group.contains { $0 != index && overlap(fields[$0], fields[index]) } }
        }.map { fields[$0] }
    }

    private mutating func addFields(of entity: ResolvedEntity, in model: ResolvedModel) throws {
        let stored = entity.properties.filter { $0.owner === entity && $0.hasColumn }.sorted { $0.name < $1.name }
        let own = stored.map { StoredField(property: $0, attribute: ($0 as? ResolvedAttribute)?.description) }
        fields += own.filter { $0.attribute?.type != .composite }
        for field in own where field.attribute?.type == .composite { try addMembers(of: field, in: model) }
    }

    private mutating func addMembers(of field: StoredField, in model: ResolvedModel) throws {
        guard fields.count < Self.columnLimit else {
            throw catalog.layoutError("\(field.subject) has too many members")
        }
        guard let composite = model.composite(named: field.attribute?.compositeName) else {
            return fields.append(field)
        }
        for member in composite.attributes where !member.isTransient {
            try addMembers(
                of: StoredField(property: field.property, members: field.members + [member.name], attribute: member),
                in: model)
        }
    }

    /// The columns for these names, if the table has them all. Whether `ZNAME1` goes to a second `name` or to a
    /// property called `name1` is not known, but the two leave different columns.
    static func numbered(_ names: [String], among columns: Set<String>) -> [String]? {
        [true, false].lazy.map { numbered(names, reserving: $0) }.first { $0.allSatisfy(columns.contains) }
    }

    private static func numbered(_ names: [String], reserving: Bool) -> [String] {
        let reserved = reserving ? Set(names) : []
        var taken: Set<String> = []
        return names.map { name in
            var candidate = name
            var number = 0
            while (number > 0 && reserved.contains(candidate)) || !taken.insert(candidate).inserted {
                number += 1
                candidate = name + String(number)
            }
            return candidate
        }
    }

    /// The positions of the fields that want one name, for each such name.
    private var clashes: [[Int]] {
        Dictionary(grouping: fields.indices) { fields[$0].wantedName }.values.filter { $0.count > 1 }
            .sorted { $0[0] < $1[0] }
    }

    private func overlap(_ first: StoredField, _ second: StoredField) -> Bool {
        first.property.owner.isKind(of: second.property.owner) || second.property.owner.isKind(of: first.property.owner)
    }

    /// In the stores that are known, the order of the entities' numbers and that of their names agree. Where they do
    /// not, the rows decide.
    private mutating func settle(_ group: [Int]) throws {
        guard try misplacedField(in: group) != nil else { return }
        let columns = group.map { fields[$0].column }
        let byName = group.sorted { fields[$0].property.owner.name < fields[$1].property.owner.name }
        for (index, column) in zip(byName, columns) { fields[index].column = column }
        guard let field = try misplacedField(in: group) else { return }
        throw catalog.layoutError(
            "the rows do not show which of \(columns.joined(separator: ", ")) is \(field.subject)")
    }

    /// A field whose objects have nothing in its column, but have values in another entity's.
    private func misplacedField(in group: [Int]) throws -> StoredField? {
        let database = catalog.database
        for field in group.map({ fields[$0] }) {
            let rows = "\(source(as: "t")) WHERE \(numbers.membership(of: field.property.owner, as: "t"))"
            guard try !database.hasRow("\(rows) AND t.\(SQL.identifier(field.column)) IS NOT NULL") else { continue }
            for other in group.map({ fields[$0] }) where !overlap(field, other) {
                // A migration can leave 0, or the column's default, in the rows of other entities.
                let column = "t." + SQL.identifier(other.column)
                let values = try database.count("(SELECT DISTINCT \(column) FROM \(rows) AND \(column) <> 0 LIMIT 2)")
                if values > (other.attribute?.defaultValue == nil ? 0 : 1) { return field }
            }
        }
        return nil
    }
}
