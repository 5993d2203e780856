/// A value of a binary property list, in a form that can be switched over.
enum PropertyList {
    case null
    case bool(Bool)
    case integer(Int64)
    /// An integer above `Int64.max`.
    case unsigned(UInt64)
    case real(Double)
    case string(String)
    case data(Data)
    case date(Date)
    /// The position of an object in a keyed archive.
    case reference(Int)
    case array([PropertyList])
    case dictionary([String: PropertyList])

    /// Foundation's reading of a binary property list that is within the limits.
    static func foundationValue(of data: Data) throws(ArchiveError) -> Any {
        try PropertyListGuard.check(data)
        do {
            return try PropertyListSerialization.propertyList(from: data, format: nil)
        } catch {
            throw .malformed("it is not a binary property list")
        }
    }

    init(data: Data) throws(ArchiveError) {
        try self.init(foundationValue: Self.foundationValue(of: data))
    }

    private init(foundationValue value: Any) throws(ArchiveError) {
        switch value {
        case let text as String: self = .string(text)
        case let number as NSNumber: self.init(number)
        case let data as Data: self = .data(data)
        case let date as Date: self = .date(date)
        case let members as [Any]: self = .array(try members.map(PropertyList.init(foundationValue:)))
        case let members as [String: Any]:
            var converted: [String: PropertyList] = [:]
            for (key, member) in members { converted[key] = try PropertyList(foundationValue: member) }
            self = .dictionary(converted)
        case is NSNull: self = .null
        default:
            guard let position = Self.position(in: value) else { throw .malformed("it holds a value of no known kind") }
            self = .reference(position)
        }
    }

    private init(_ number: NSNumber) {
        switch UnicodeScalar(UInt8(truncatingIfNeeded: number.objCType.pointee)) {
        // Foundation reads no integer of a property list as a single byte.
        case "c": self = .bool(number.boolValue)
        case "f", "d": self = .real(number.doubleValue)
        case "Q" where number.uint64Value > Int64.max: self = .unsigned(number.uint64Value)
        default: self = .integer(number.int64Value)
        }
    }

    /// Foundation gives a reference as an instance of a private class, which has no API on any platform.
    private static func position(in reference: Any) -> Int? {
        #if canImport(Darwin)
            // It describes itself as "<CFKeyedArchiverUID …>{value = 12}".
            let parts = String(describing: reference).components(separatedBy: "{value = ")
            return parts.count == 2 ? Int(parts[1].dropLast()) : nil
        #else
            return (Mirror(reflecting: reference).descendant("value") as? UInt32).flatMap(Int.init(exactly:))
        #endif
    }

    /// The member of a dictionary.
    subscript(key: String) -> PropertyList? {
        if case .dictionary(let members) = self { members[key] } else { nil }
    }
}
