/// Copies the rows of an entity's table, with their attributes and to-ones, into the attached draft.
struct RowCopier {
    /// The rows between two reports of progress.
    private static let batchSize: Int = 20_000

    let database: SourceDatabase
    let layout: SourceLayout
    let keys: KeyMap
    let draft: StoreDraft
    let functions: CopyFunctions
    let externalFiles: ExternalFiles
    let conversions: [String: Transformables.Conversion]
    let report: ReportBuilder

    /// Calls `advance` after each batch, with the number of rows in it.
    func copy(_ table: EntityTable, advance: (Int) throws -> Void) throws {
        guard let range = keys.keys(of: table) else { return }
        let insertion = insertion(of: table)
        var unread = try database.count(table.source(as: "t"))
        var copied = 0
        let total = unread
        var start: Int64? = range.lowerBound
        while let first = start {
            start = try database.integer(
                "SELECT Z_PK FROM \(table.source(as: "t")) WHERE Z_PK >= \(first) ORDER BY Z_PK LIMIT 1 OFFSET \(Self.batchSize)"
            )
            let end = start.map { " AND t.Z_PK < \($0)" } ?? ""
            copied += try database.run("\(insertion) AND t.Z_PK >= \(first)\(end)")
            try advance(min(unread, Self.batchSize))
            unread -= min(unread, Self.batchSize)
        }
        report.report.objectCount += copied
        report.note(.wrongEntity, table.root.name, count: total - copied)
    }

    /// The statement that copies the whole table. It ends in a `WHERE` clause, which the caller narrows to a batch.
    private func insertion(of table: EntityTable) -> String {
        let root = table.root
        var columns = [("_id", keys.newKey(in: table, as: "t")), ("_version", "1")]
        if !root.children.isEmpty {
            let cases = root.family.map { "WHEN \(layout.numbers[$0]) THEN \(SQL.literal($0.name))" }
            columns.append(("_entity", "CASE t.Z_ENT \(cases.joined(separator: " ")) END"))
        }
        for property in root.columnProperties {
            guard let column = draft.column(of: property) else { continue }
            let value = value(of: property, from: table.fields(of: property))
            // A sub-entity's column can hold 0 in the rows of its siblings.
            let membership = layout.numbers.membership(of: property.owner, as: "t")
            columns.append((column, property.owner === root ? value : "CASE WHEN \(membership) THEN \(value) END"))
        }
        return "INSERT INTO draft.\(draft.table(of: root)) (\(columns.map(\.0).joined(separator: ", ")))"
            + " SELECT \(columns.map(\.1).joined(separator: ", ")) FROM \(table.source(as: "t"))"
            + " WHERE \(layout.numbers.membership(of: root, as: "t"))"
    }

    private func value(of property: ResolvedProperty, from fields: [EntityTable.StoredField]) -> String {
        let columns = fields.map { "t." + SQL.identifier($0.column) }
        if let toOne = property as? ResolvedRelationship { return target(of: toOne, in: columns[0]) }
        let readers = fields.compactMap { field in
            field.attribute.map {
                ValueReader(attribute: $0, subject: field.subject, externalFiles: externalFiles, report: report)
            }
        }
        if (property as? ResolvedAttribute)?.type == .composite {
            return functions.call(columns) { cells in
                var members: [String: StoredValue] = [:]
                for (index, cell) in cells.enumerated() {
                    let value = try readers[index].value(of: cell)
                    if !value.isNull { members.set(value, at: fields[index].members[...]) }
                }
                // Core Data stores no composite and one without values alike.
                return members.isEmpty && property.isOptional ? .null : .composite(members)
            }
        }

        let (reader, conversion) = (readers[0], conversions[property.qualifiedName])
        let converted = functions.call(columns) { cells in
            let value = try reader.value(of: cells[0])
            guard let conversion, case .binary(let bytes) = value else { return value }
            return try conversion(bytes)
        }
        guard conversion == nil, !reader.attribute.allowsExternalStorage else { return converted }
        return functions.unlessPlain(columns[0], as: reader.attribute.type, converted)
    }

    private func target(of toOne: ResolvedRelationship, in column: String) -> String {
        let table = layout.table(of: toOne.destination)
        let lookup =
            "SELECT \(keys.newKey(in: table, as: "d")) FROM \(table.source(as: "d"))"
            + " WHERE d.Z_PK = \(column) AND \(layout.numbers.membership(of: toOne.destination, as: "d"))"
        let dangling = functions.call { [report] _ in
            report.note(.danglingKey, toOne.qualifiedName)
            return .null
        }
        return "CASE WHEN \(column) IS NOT NULL THEN coalesce((\(lookup)), \(dangling)) END"
    }
}

extension [String: StoredValue] {
    /// Sets a member of a composite, or of one inside it.
    fileprivate mutating func set(_ value: StoredValue, at path: ArraySlice<String>) {
        guard let name = path.first else { return }
        guard path.count > 1 else {
            self[name] = value
            return
        }
        var inner: [String: StoredValue] = if case .composite(let members)? = self[name] { members } else { [:] }
        inner.set(value, at: path.dropFirst())
        self[name] = .composite(inner)
    }
}
