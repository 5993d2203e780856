import Foundation

/// What one struct has seen of its object, by which a save tells the struct's own edits from those of others.
struct Reading: Sendable {
    /// The value of an attribute, or the members of a relationship, of which one that has no object yet is nil.
    enum Content: Sendable {
        case value(StoredValue)
        case members([ManagedObjectID?])
    }

    /// What is known of one property.
    struct Entry: Sendable {
        /// What the object held.
        var held: Content
        /// What the struct said at its last save. Before that it is nil, and the struct says what it made of `held`.
        var shown: Content?
        /// What that save replaced, to which the object returns if its context is rolled back.
        var replaced: (content: Content, receipt: SaveReceipt?)?
    }

    struct Key: Hashable, Sendable {
        let object: ManagedObjectID
        let type: ObjectIdentifier
    }

    /// By slot.
    var entries: [Int: Entry] = [:]
    /// Those of the nested structs, which may have no ID to carry them, and in which a save cannot set one. Each stands
    /// in for the struct's own box, if that is the one given here.
    var nested: [Key: (box: ReadingBox?, reading: Reading)] = [:]
}

/// Carries a `Reading` inside the `objectID` of a struct, which is the struct's only room for it.
///
/// It takes the place of the back end's own ID, so an ID is no larger for it, and is compared, hashed and encoded as
/// before. The save of a variable gives that a new box. The save of a constant cannot, and updates the box that it has.
package final class ReadingBox: @unchecked Sendable {
    private static let lock: NSLock = NSLock()

    /// What the ID held in this place.
    package let native: (any AnyObject & Sendable)?
    /// The struct's type. To a struct of another type that is given the same ID, the reading means nothing.
    let type: Any.Type
    /// What a fetch of columns has read. Few of its structs are saved, so the reading is made only then.
    private let row: (slots: [Int], values: [StoredValue])
    /// Guarded by `lock`.
    private var stored: Reading?

    init(for id: ManagedObjectID, type: Any.Type, row: (slots: [Int], values: [StoredValue]) = ([], [])) {
        self.native = id.native
        self.type = type
        self.row = row
    }

    var reading: Reading {
        get {
            if let stored = Self.lock.withLock({ stored }) { return stored }
            var reading = Reading()
            for (slot, value) in zip(row.slots, row.values) { reading.entries[slot] = .init(held: .value(value)) }
            return reading
        }
        set { Self.lock.withLock { stored = newValue } }
    }
}

/// Tells whether the changes that a context had at some time have been saved since.
package final class SaveReceipt: @unchecked Sendable {
    private let lock: NSLock = NSLock()
    /// Guarded by `lock`.
    private var isStamped: Bool = false

    package init() {}

    var isSaved: Bool { lock.withLock { isStamped } }

    package func markSaved() { lock.withLock { isStamped = true } }
}

extension ManagedObjectID {
    func carrying(_ box: ReadingBox) -> ManagedObjectID { ManagedObjectID(store: store, key: key, native: box) }

    func carrying(_ reading: Reading, of type: Any.Type) -> ManagedObjectID {
        let box = ReadingBox(for: self, type: type)
        box.reading = reading
        return carrying(box)
    }

    /// Nil unless the ID comes from a struct of this type.
    func box(for type: Any.Type) -> ReadingBox? { (native as? ReadingBox).flatMap { $0.type == type ? $0 : nil } }
}
