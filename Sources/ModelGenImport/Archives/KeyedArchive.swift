/// What `NSKeyedArchiver` wrote, read as data alone.
///
/// An archive is a table of objects that refer to each other by position. Here an object is only its class's name and
/// its fields: no class is ever looked up or instantiated, so an archive cannot run code. Following a reference spends
/// from the archive's budget, which ends any walk over cycles or shared parts.
final class KeyedArchive {
    private let objects: [PropertyList]
    private let top: PropertyList
    private var budget: ArchiveBudget

    init(_ data: Data) throws(ArchiveError) {
        let list = try PropertyList(data: data)
        guard case .array(let objects)? = list["$objects"], let top = list["$top"]?["root"] else {
            throw .malformed("it is not a keyed archive")
        }
        self.objects = objects
        self.top = top
        budget = try ArchiveBudget(size: data.count)
    }

    var root: ArchivedValue {
        get throws(ArchiveError) { try resolve(top) }
    }

    fileprivate func resolve(_ value: PropertyList) throws(ArchiveError) -> ArchivedValue {
        var content = value
        if case .reference(let position) = value {
            guard objects.indices.contains(position) else { throw .malformed("it refers to an object that it lacks") }
            // The first object stands for nil.
            content = position == 0 ? .null : objects[position]
        }
        switch content {
        case .string(let text): try budget.spend(bytes: text.utf8.count)
        case .data(let data): try budget.spend(bytes: data.count)
        default: try budget.spend()
        }
        return ArchivedValue(content: content, archive: self)
    }
}

/// An object or a plain value of a keyed archive. A field that it lacks reads as nil does.
struct ArchivedValue {
    let content: PropertyList
    fileprivate let archive: KeyedArchive

    subscript(key: String) -> ArchivedValue {
        get throws(ArchiveError) { try archive.resolve(content[key] ?? .null) }
    }

    var isNull: Bool { if case .null = content { true } else { false } }

    // Swift 6.3.1's optimizer crashes where it inlines a switch over the content of a temporary value.
    @inline(never) var isTrue: Bool { if case .bool(let flag) = content { flag } else { (integer ?? 0) != 0 } }

    @inline(never) var integer: Int64? { if case .integer(let whole) = content { whole } else { nil } }

    /// Nil for a plain value.
    var className: String? {
        get throws(ArchiveError) {
            if case .string(let name) = try self["$class"]["$classname"].content { name } else { nil }
        }
    }

    /// A string, whether it is archived plainly or as a mutable one.
    var string: String? {
        get throws(ArchiveError) {
            if case .string(let text) = content { return text }
            if case .string(let text) = try self["NS.string"].content { return text }
            if case .data(let bytes) = try self["NS.bytes"].content { return String(data: bytes, encoding: .utf8) }
            return nil
        }
    }

    /// The members of an array, a set or an ordered set; none for nil.
    var members: [ArchivedValue] {
        get throws(ArchiveError) {
            if case .array(let members) = content["NS.objects"] ?? content { return try members.map(archive.resolve) }
            guard isNull || content["$class"] != nil else { throw .malformed("a collection is something else") }
            return try numbered("NS.object.")
        }
    }

    /// The entries of a dictionary, in the archive's order; none for nil.
    var entries: [(key: ArchivedValue, value: ArchivedValue)] {
        get throws(ArchiveError) {
            // Core Data's own kind of dictionary keeps its keys in a second object.
            let isKnownKeys = content["searchMapping"] != nil
            var keys = try (isKnownKeys ? self["searchMapping"]["keys"] : self["NS.keys"]).members
            if keys.isEmpty { keys = try numbered("NS.key.") }
            let values = try (isKnownKeys ? self["values"] : self).members
            guard keys.count == values.count else { throw .malformed("a dictionary's keys and values do not pair up") }
            return Array(zip(keys, values))
        }
    }

    /// Ordered sets, and any collection in an old archive, have a field for each member.
    private func numbered(_ prefix: String) throws(ArchiveError) -> [ArchivedValue] {
        var members: [ArchivedValue] = []
        while let member = content[prefix + String(members.count)] { members.append(try archive.resolve(member)) }
        return members
    }
}
