/// Gives each row of the store its key in the copy.
///
/// Core Data's keys are unique in a table, and the runtime's in the whole store. Each table is moved as a block, so a
/// key maps by an addition, needs no memory, and keeps its order.
struct KeyMap {
    /// The runtime takes the keys from 2⁶² up for itself.
    private static let keyLimit: Int64 = 1 << 61

    /// By the name of the table: its least and its greatest key, and the least in the copy.
    private var blocks: [String: (keys: ClosedRange<Int64>, start: Int64)] = [:]
    /// The first key that no row is given.
    private(set) var nextKey: Int64 = 1

    init(layout: SourceLayout, database: SourceDatabase) throws {
        for table in layout.tables {
            guard let first = try database.integer("SELECT min(Z_PK) FROM \(table.source(as: "t"))"),
                let last = try database.integer("SELECT max(Z_PK) FROM \(table.source(as: "t"))")
            else { continue }
            let span = last.subtractingReportingOverflow(first)
            guard !span.overflow, (0..<Self.keyLimit - nextKey).contains(span.partialValue) else {
                let detail = "the keys of \(table.name) span more than 2^61"
                throw CoreDataImportError(.limitExceeded, path: database.path, detail: detail)
            }
            blocks[table.name] = (first...last, nextKey)
            nextKey += span.partialValue + 1
        }
    }

    /// Nil for an empty table.
    func keys(of table: EntityTable) -> ClosedRange<Int64>? { blocks[table.name]?.keys }

    /// The SQL for the new key of the row aliased `alias`.
    func newKey(in table: EntityTable, as alias: String) -> String {
        blocks[table.name].map { "(\(alias).Z_PK - (\($0.keys.lowerBound)) + \($0.start))" } ?? "NULL"
    }
}
