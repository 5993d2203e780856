#if canImport(FoundationEssentials)
    import FoundationEssentials
#else
    import Foundation
#endif

extension StoredValue {
    /// Reads JSON as a value of any type but a composite; nil where it is of another kind or out of range.
    package init?(json: JSONValue, type: AttributeType) {
        let value: StoredValue?
        switch (json.content, type) {
        case (.bool(let flag), .bool): value = .bool(flag)
        case (.number(let digits), _): value = StoredValue(digits: digits, type: type)
        case (.string(let text), _): value = StoredValue(text: text, type: type)
        default: value = nil
        }
        guard let value else { return nil }
        self = value
    }

    /// Reads a decimal numeral as a number, or as a date in seconds since 2001.
    package init?(digits: String, type: AttributeType) {
        let value: StoredValue?
        if type.integerRange != nil, let whole = Int64(digits) {
            value = StoredValue.integer(whole).converted(to: type)
        } else if let number = Double(digits), number.isFinite {
            switch type {
            case .date: value = .date(Date(timeIntervalSinceReferenceDate: number))
            case .decimal: value = Decimal(string: digits).map(StoredValue.decimal)
            case .float: value = Float(digits).flatMap { $0.isFinite ? .double(Double($0)) : nil }
            // Past 2^53 a double has lost digits that an integer would need.
            case .int16, .int32, .int64: value = abs(number) < 0x1p53 ? Self.double(number).converted(to: type) : nil
            default: value = type == .double ? .double(number) : nil
            }
        } else {
            value = nil
        }
        guard let value else { return nil }
        self = value
    }

    /// Reads a value that JSON holds as a string.
    package init?(text: String, type: AttributeType) {
        let nonFinite: Double? = text == "nan" ? .nan : text == "inf" ? .infinity : text == "-inf" ? -.infinity : nil
        let value: StoredValue? =
            switch type {
            case .string: .string(text)
            case .uuid: UUID(uuidString: text).map(StoredValue.uuid)
            case .url: URL(storedText: text).map(StoredValue.url)
            case .binary, .transformable: Data(base64Encoded: text).map(StoredValue.binary)
            case .date:
                (nonFinite.map(Date.init(timeIntervalSinceReferenceDate:)) ?? Date(iso8601: text)).map(Self.date)
            case .double, .float: nonFinite.map(StoredValue.double)
            case .decimal: text == "nan" ? .decimal(.nan) : nil
            default: nil
            }
        guard let value else { return nil }
        self = value
    }

    /// Reads JSON as a value of the attribute. `misfit` hears of each part that is left out.
    package init?(
        json: JSONValue, for attribute: AttributeDescription, composites: (String?) -> CompositeDescription?,
        misfit: (JSONValue) -> Void
    ) {
        if attribute.type == .composite, let members = json.members, let type = composites(attribute.compositeName) {
            self = .composite(CompositeJSON.values(of: members, as: type, composites: composites, misfit: misfit))
        } else if let value = StoredValue(json: json, type: attribute.type) {
            self = value
        } else {
            misfit(json)
            return nil
        }
    }
}

extension JSONWriter {
    /// Writes a value so that reading it for its type gives it back exactly.
    ///
    /// With a `type`, the text is meant for people: a float has its shortest digits and a date is in ISO 8601.
    package mutating func value(_ value: StoredValue, type: AttributeType? = nil) {
        switch value {
        case .null: literal("null")
        case .integer(let whole): literal(whole.description)
        case .double(let number): self.number(number, isFloat: type == .float)
        case .decimal(let number): if number.isNaN { string("nan") } else { literal(number.description) }
        case .bool(let flag): literal(flag.description)
        case .string(let text): string(text)
        case .binary(let data): string(data.base64EncodedString())
        case .uuid(let uuid): string(uuid.uuidString)
        case .url(let url): string(url.absoluteString)
        case .date(let date):
            if type != nil, let text = date.exactISO8601 {
                string(text)
            } else {
                number(date.timeIntervalSinceReferenceDate)
            }
        case .composite(let members):
            object { (writer: inout JSONWriter) in
                for (name, member) in members.sorted(by: { $0.key < $1.key }) where !member.isNull {
                    writer.key(name)
                    writer.value(member)
                }
            }
        }
    }

    private mutating func number(_ number: Double, isFloat: Bool = false) {
        guard number.isFinite else { return string(number.isNaN ? "nan" : number.description) }
        literal(isFloat && Float(number).isFinite ? Float(number).description : number.description)
    }
}

extension Date {
    /// Reads `2001-01-01T00:00:00Z`, with a fraction or an offset too, or a day alone as its start in UTC.
    fileprivate init?(iso8601 text: String) {
        let text = text.utf8.count == 10 ? text + "T00:00:00Z" : String(text.map { $0 == " " ? "T" : $0 })
        // Foundation takes 31 February for a day in March, and ignores whatever follows the zone.
        let shape = String(text.map { $0.isASCII && $0.isNumber ? "0" : $0 == "+" ? "-" : $0 })
        let zone: Substring = shape.dropFirst(19).drop { $0 == "." || $0 == "0" }
        let clock: String = text.prefix(19) + "Z"
        guard shape.hasPrefix("0000-00-00T00:00:00"), shape.count <= 35, ["Z", "-00:00", "-0000"].contains(zone),
            (try? ISO8601FormatStyle().parse(clock)).map(ISO8601FormatStyle().format) == clock,
            let date = try? ISO8601FormatStyle(includingFractionalSeconds: shape.contains(".")).parse(text)
        else { return nil }
        self = date
    }

    /// Nil where the text would not read back as the same instant.
    package var exactISO8601: String? {
        guard abs(timeIntervalSinceReferenceDate) < 1e11 else { return nil }
        let text: String = ISO8601FormatStyle().format(self)
        return Date(iso8601: text) == self ? text : nil
    }
}

extension URL {
    /// `URL(string:)` refuses the empty URL, which `URLComponents` makes.
    package init?(storedText text: String) {
        guard let url = text.isEmpty ? URLComponents().url : URL(string: text) else { return nil }
        self = url
    }
}
