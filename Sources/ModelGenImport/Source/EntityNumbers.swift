/// The number by which a store knows each entity: in its rows' `Z_ENT`, and in the names of tables and columns.
struct EntityNumbers {
    private typealias Entry = (number: Int64, name: String, parent: Int64)

    /// Core Data's own entities, such as those of the history, are numbered from here.
    private static let firstInternalNumber: Int64 = 16000

    /// By `ResolvedEntity.index`.
    private let numbers: [Int64]

    /// `Z_PRIMARYKEY` lists the numbers, but can keep an entity's old name after a rename. The numbers then follow from
    /// Core Data's rule, if the hierarchy in that table bears it out.
    init(model: ResolvedModel, catalog: SourceCatalog) throws {
        var rows: [Entry] = []
        try catalog.database.run(
            "SELECT Z_ENT, Z_NAME, Z_SUPER FROM Z_PRIMARYKEY WHERE Z_ENT < \(Self.firstInternalNumber)"
        ) { rows.append(($0[0].storedInteger ?? 0, $0[1].text, $0[2].storedInteger ?? 0)) }

        let listed = Dictionary(rows.map { ($0.name, $0.number) }) { first, _ in first }
        let parents = Dictionary(rows.map { ($0.number, $0.parent) }) { first, _ in first }
        var numbers = model.entities.compactMap { listed[$0.name] }
        let isStale = numbers.count < model.entities.count
        if isStale {
            numbers = Array(repeating: 0, count: model.entities.count)
            for (number, entity) in zip(Int64(1)..., Self.depthFirst(model.entities.filter { $0.parent == nil })) {
                numbers[entity.index] = number
            }
        }
        let misfits = model.entities.filter { parents[numbers[$0.index]] != $0.parent.map { numbers[$0.index] } ?? 0 }
        guard misfits.isEmpty, !isStale || rows.count == numbers.count else {
            let names = (misfits.isEmpty ? model.entities.filter { listed[$0.name] == nil } : misfits).map(\.name)
            throw catalog.layoutError("Z_PRIMARYKEY does not bear out \(names.joined(separator: ", "))")
        }
        self.numbers = numbers
    }

    private static func depthFirst(_ siblings: [ResolvedEntity]) -> [ResolvedEntity] {
        siblings.sorted { ($0.name.lowercased(), $0.name) < ($1.name.lowercased(), $1.name) }
            .flatMap { [$0] + depthFirst($0.children) }
    }

    subscript(entity: ResolvedEntity) -> Int64 { numbers[entity.index] }

    /// The SQL that is true of the rows of an entity and its sub-entities, in the table aliased `alias`.
    func membership(of entity: ResolvedEntity, as alias: String) -> String {
        "\(alias).Z_ENT IN (\(entity.family.map { String(self[$0]) }.joined(separator: ", ")))"
    }
}
