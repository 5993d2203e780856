/// The stored raw values that a context's getters did not know, and for which they gave the model's default.
///
/// The first such read of a property fails the next save, so that the app learns of it. Later reads do not, or a list
/// that shows the object would fail every save. But after any of them, assigning that default is refused.
struct StandIns {
    private struct Read {
        weak var object: ManagedObject?
        let stored: StoredValue
        let error: ModelError
    }

    /// Since the last attempt to save.
    private var reads: [PropertyKey: Read] = [:]
    /// What those reads gave, by type.
    private var given: [ObjectIdentifier: Set<StoredValue>] = [:]
    private var reported: Set<PropertyKey> = []

    mutating func noteRead(of object: ManagedObject, slot: Int, as type: Any.Type, giving standIn: StoredValue) {
        let name = object.layout.resolved.properties[slot].qualifiedName
        let stored = object.values[slot]
        reads[PropertyKey(object: object.key, slot: slot)] = Read(
            object: object, stored: stored, error: .unknownRawValue(stored, of: name, type: type))
        given[ObjectIdentifier(type), default: []].insert(standIn)
    }

    /// Whether a getter has given this value in place of another.
    func contains(_ value: StoredValue, of type: Any.Type) -> Bool {
        given[ObjectIdentifier(type)]?.contains(value) == true
    }

    /// The error of a read that has not been reported, and whose object has been neither mended nor deleted.
    mutating func failure(clearingIt: Bool) -> ModelError? {
        guard !reads.isEmpty else { return nil }
        let new = reads.filter { property, read in
            let isMended = read.object.map { $0.isDeleted || $0.values[property.slot] != read.stored } ?? false
            return !isMended && !reported.contains(property)
        }
        if clearingIt {
            reported.formUnion(new.keys)
            forgetReads()
        }
        return new.min { ($0.key.object, $0.key.slot) < ($1.key.object, $1.key.slot) }?.value.error
    }

    mutating func forgetReads() { (reads, given) = ([:], [:]) }
}
