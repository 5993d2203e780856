/// Turns what Core Data stored for an attribute into the runtime's value, and reports what does not come over whole.
struct ValueReader {
    let attribute: AttributeDescription
    /// What the report calls it.
    let subject: String
    let externalFiles: ExternalFiles
    let report: ReportBuilder

    func value(of cell: SQLCell) throws -> StoredValue {
        let content = cell.content
        switch (content, attribute.type) {
        case (.null, _):
            return .null
        case (.blob(let bytes), .binary), (.blob(let bytes), .transformable), (.text(let bytes), .binary),
            (.text(let bytes), .transformable):
            return attribute.allowsExternalStorage ? try externalValue(bytes) : .binary(bytes)
        default:
            return scalar(content) ?? noting(.unreadableValue, .null)
        }
    }

    private func noting(_ kind: CoreDataImportReport.Kind, _ value: StoredValue) -> StoredValue {
        report.note(kind, subject)
        return value
    }

    /// Nil for what is no value of the attribute's type.
    private func scalar(_ content: SQLCell.Content) -> StoredValue? {
        switch (content, attribute.type) {
        case (.integer(let whole), .int16), (.integer(let whole), .int32), (.integer(let whole), .int64):
            let fits = attribute.type.integerRange?.contains(whole) == true
            return fits ? .integer(whole) : noting(.integerOutOfRange, .integer(whole))
        case (.integer(let whole), .bool): return .bool(whole != 0)
        case (.integer(let whole), .date): return .date(Date(timeIntervalSinceReferenceDate: Double(whole)))
        case (.integer(let whole), let type): return StoredValue.integer(whole).converted(to: type)
        case (.real(let seconds), .date): return .date(Date(timeIntervalSinceReferenceDate: seconds))
        // SQLite made the real from the decimal's digits, and keeps 15 of them.
        case (.real(let number), .decimal): return decimal(String(format: "%.14e", number))
        case (.real(let number), let type): return StoredValue.double(number).converted(to: type)
        case (.blob(let bytes), .uuid): return UUID(bytes: bytes).map(StoredValue.uuid)
        case (.text(let bytes), .string), (.blob(let bytes), .string): return string(bytes)
        case (.text(let bytes), let type):
            guard let text = String(data: bytes, encoding: .utf8) else { return nil }
            if type == .decimal { return decimal(text) }
            return StoredValue(text: text == "NaN" && type.isNumber ? "nan" : text, type: type)
        default: return nil
        }
    }

    private func decimal(_ text: String) -> StoredValue? {
        text == "NaN" ? .decimal(.nan) : StoredValue(digits: text, type: .decimal)
    }

    private func string(_ bytes: Data) -> StoredValue {
        let text = String(decoding: bytes, as: UTF8.self)
        if !text.utf8.elementsEqual(bytes) { report.note(.repairedText, subject) }
        return .string(text)
    }

    /// The first byte says where the value is: 1 for after it, 2 for in the file that the rest names.
    private func externalValue(_ bytes: Data) throws -> StoredValue {
        let rest = bytes.dropFirst()
        if bytes.first == 1 || bytes.isEmpty { return .binary(Data(rest)) }
        let name = String(decoding: rest.prefix { $0 != 0 }, as: UTF8.self)
        // Any other name could lead out of the folder.
        guard bytes.first == 2, UUID(uuidString: name) != nil else { return noting(.unreadableValue, .null) }
        return try externalFiles.content(of: name).map(StoredValue.binary) ?? noting(.missingExternalFile, .null)
    }
}
