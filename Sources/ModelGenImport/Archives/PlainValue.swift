/// An archived value that is built of Foundation's own classes alone.
///
/// It encodes as the Swift type of the same shape would, so its JSON is what the runtime keeps for a transformable of
/// type `[String]`, `[String: Date]` and the like.
enum PlainValue: Equatable {
    case null
    /// A string, a number, a Boolean, a date, data, a UUID or a URL.
    case scalar(StoredValue)
    case unsigned(UInt64)
    /// An array, a set or an ordered set.
    case list([PlainValue])
    case dictionary(keys: [PlainValue], values: [PlainValue])

    /// Nil where any part of it is an object of another class.
    init?(_ value: ArchivedValue, depth: Int = 0) throws(ArchiveError) {
        try ArchiveBudget.check(depth: depth)
        switch value.content {
        case .null: self = .null
        case .bool(let flag): self = .scalar(.bool(flag))
        case .integer(let whole): self = .scalar(.integer(whole))
        case .unsigned(let whole): self = .unsigned(whole)
        case .real(let number): self = .scalar(.double(number))
        case .string(let text): self = .scalar(.string(text))
        case .data(let data): self = .scalar(.binary(data))
        case .date(let date): self = .scalar(.date(date))
        case .reference, .array: return nil
        case .dictionary:
            guard let object = try Self.object(value, depth: depth + 1) else { return nil }
            self = object
        }
    }

    private static func object(_ value: ArchivedValue, depth: Int) throws(ArchiveError) -> PlainValue? {
        switch try value.className {
        case "NSNull":
            return .null
        case "NSArray", "NSMutableArray", "NSSet", "NSMutableSet", "NSOrderedSet", "NSMutableOrderedSet":
            return try all(value.members, depth: depth).map(PlainValue.list)
        case "NSDictionary", "NSMutableDictionary":
            let entries = try value.entries
            guard let keys = try all(entries.map(\.key), depth: depth),
                let values = try all(entries.map(\.value), depth: depth)
            else { return nil }
            return .dictionary(keys: keys, values: values)
        case "NSURL":
            return try url(value, depth: depth).map { .scalar(.url($0)) }
        case let name:
            return try scalar(value, className: name).map(PlainValue.scalar)
        }
    }

    private static func all(_ values: [ArchivedValue], depth: Int) throws(ArchiveError) -> [PlainValue]? {
        var result: [PlainValue] = []
        for value in values {
            guard let plain = try PlainValue(value, depth: depth) else { return nil }
            result.append(plain)
        }
        return result
    }

    private static func scalar(_ value: ArchivedValue, className: String?) throws(ArchiveError) -> StoredValue? {
        switch className {
        case "NSString", "NSMutableString":
            return try value.string.map(StoredValue.string)
        case "NSData", "NSMutableData":
            guard case .data(let data) = try value["NS.data"].content else { return nil }
            return .binary(data)
        case "NSDate":
            guard case .real(let seconds) = try value["NS.time"].content else { return nil }
            return .date(Date(timeIntervalSinceReferenceDate: seconds))
        case "NSUUID":
            guard case .data(let bytes) = try value["NS.uuidbytes"].content else { return nil }
            return UUID(bytes: bytes).map(StoredValue.uuid)
        case "NSDecimalNumber", "NSDecimalNumberPlaceholder":
            return try decimal(value).map(StoredValue.decimal)
        default:
            return nil
        }
    }

    private static func url(_ value: ArchivedValue, depth: Int) throws(ArchiveError) -> URL? {
        guard let text = try value["NS.relative"].string else { return nil }
        switch try PlainValue(value["NS.base"], depth: depth) {
        case .null?: return URL(storedText: text)
        case .scalar(.url(let base))?: return URL(string: text, relativeTo: base)?.absoluteURL
        default: return nil
        }
    }

    /// The mantissa is up to eight little-endian words of 16 bits, the lowest first. A negative zero is not a number.
    private static func decimal(_ value: ArchivedValue) throws(ArchiveError) -> Decimal? {
        guard case .data(let bytes) = try value["NS.mantissa"].content, try value["NS.mantissa.bo"].integer == 1,
            let length = try value["NS.length"].integer, (0...8).contains(length), bytes.count >= 2 * length,
            let exponent = try value["NS.exponent"].integer.flatMap(Int8.init(exactly:))
        else { return nil }
        let isNegative = try value["NS.negative"].isTrue
        guard length > 0 else { return isNegative ? .nan : 0 }
        let mantissa = bytes.prefix(2 * Int(length)).reversed().reduce(Decimal(0)) { $0 * 256 + Decimal($1) }
        return Decimal(string: "\(isNegative ? "-" : "")\(mantissa)e\(exponent)")
    }
}

extension PlainValue: Encodable {
    func encode(to encoder: any Encoder) throws {
        var container = encoder.singleValueContainer()
        switch self {
        case .null, .scalar(.null), .scalar(.composite): try container.encodeNil()
        case .unsigned(let whole): try container.encode(whole)
        case .scalar(.integer(let whole)): try container.encode(whole)
        case .scalar(.double(let number)): try container.encode(number)
        case .scalar(.decimal(let number)):
            // JSONEncoder would write a bare NaN, which is not JSON.
            if number.isNaN { try container.encode(Double.nan) } else { try container.encode(number) }
        case .scalar(.bool(let flag)): try container.encode(flag)
        case .scalar(.string(let text)): try container.encode(text)
        case .scalar(.date(let date)): try container.encode(date)
        case .scalar(.binary(let data)): try container.encode(data)
        case .scalar(.uuid(let uuid)): try container.encode(uuid)
        case .scalar(.url(let url)): try container.encode(url)
        case .list(let members): try container.encode(members)
        case .dictionary(let keys, let values):
            // As Swift's dictionaries do: an object where the keys are strings or integers, else key, value, key…
            let object = Dictionary(zip(keys.compactMap(\.keyText), values)) { first, _ in first }
            if object.count == keys.count {
                try container.encode(object)
            } else {
                try container.encode(zip(keys, values).flatMap { [$0, $1] })
            }
        }
    }

    private var keyText: String? {
        switch self {
        case .scalar(.string(let text)): text
        case .scalar(.integer(let whole)): String(whole)
        default: nil
        }
    }
}

extension UUID {
    /// Nil unless there are 16 bytes.
    init?(bytes: Data) {
        guard bytes.count == 16 else { return nil }
        self.init(uuid: bytes.withUnsafeBytes { $0.loadUnaligned(as: uuid_t.self) })
    }
}
