/// What an import copied, and all that it could not carry over as it was.
///
/// It holds names from the model and counts, never a stored value, so it is safe to log.
public struct CoreDataImportReport: Sendable, CustomStringConvertible {
    /// A way in which the copy differs from its source. It is not an enum, so that a later release can add more.
    public struct Kind: Sendable, Hashable, CustomStringConvertible {
        /// What was found, and what became of it.
        public let description: String

        /// A relationship held the key of no object. The link is left out.
        public static let danglingKey: Kind = Kind(description: "links to no object, left out")
        /// The file of an externally stored value is not there. The value is nil.
        public static let missingExternalFile: Kind = Kind(description: "missing external files, left nil")
        /// A row belongs to no entity of its table. It is left out.
        public static let wrongEntity: Kind = Kind(description: "rows of another table's entity, left out")
        /// A string was not UTF-8. Each faulty sequence is now U+FFFD.
        public static let repairedText: Kind = Kind(description: "strings that were not UTF-8, repaired")
        /// A column held something that is no value of its attribute's type. The value is nil.
        public static let unreadableValue: Kind = Kind(description: "values of the wrong type, left nil")
        /// An integer is too wide for its attribute. The store has it, but the property cannot give it.
        public static let integerOutOfRange: Kind = Kind(description: "integers too wide for their type, kept")

        /// The kinds in which an object loses a value. An import fails for them, unless they are accepted.
        public static let losses: Set<Kind> = [
            .missingExternalFile, .repairedText, .unreadableValue, .integerOutOfRange,
        ]

        // The rarer kinds show only in a description. A name can be made public later, but never taken back.

        /// A transformable could not be made a value of its Swift type. Its bytes are kept.
        package static let unconvertedTransformable: Kind = Kind(description: "transformables kept as their bytes")
        /// A link was missing from its inverse. It is completed if the inverse has room, and otherwise left out.
        package static let oneSidedLink: Kind = Kind(description: "links that their inverse lacked, mended or left out")
        /// Objects share a unique key. All are copied, and the key is not enforced until a migration adds it again.
        package static let duplicateKey: Kind = Kind(description: "unique keys that objects share, not enforced")
        /// An abstract entity has objects. It is concrete in the copy, until a migration deals with them.
        package static let abstractEntity: Kind = Kind(description: "abstract entities with objects, made concrete")
        /// Two values of one object have columns of one name, which only their numbering tells apart. Check them.
        package static let assumedColumn: Kind = Kind(description: "columns matched by their numbering alone")
        /// The store was mirrored to CloudKit. Its objects are copied, and the state of the mirroring is not.
        package static let cloudKitTable: Kind = Kind(description: "tables of CloudKit's state, left out")
    }

    /// How often one kind of difference arose in one place.
    public struct Finding: Sendable, Hashable, CustomStringConvertible {
        /// What was found.
        public let kind: Kind
        /// The entity or the property, such as `Book.cover`, as the store's own model names it.
        public let subject: String
        /// How often it was found.
        public fileprivate(set) var count: Int

        /// The finding in one line.
        public var description: String { "\(subject): \(kind): \(count)" }
    }

    /// The number of objects that were copied, before any migration.
    public internal(set) var objectCount: Int = 0
    /// In the order in which each first arose. Empty where the copy is exact.
    public private(set) var findings: [Finding] = []
    private var positions: [Finding: Int] = [:]

    /// The sum of the findings of one kind.
    public func count(of kind: Kind) -> Int { findings.filter { $0.kind == kind }.reduce(0) { $0 + $1.count } }

    /// The number of objects, and then each finding on a line.
    public var description: String {
        (["Copied \(objectCount) object\(objectCount == 1 ? "" : "s")."] + findings.map(\.description))
            .joined(separator: "\n")
    }

    fileprivate mutating func add(_ count: Int, of kind: Kind, subject: String) {
        let empty = Finding(kind: kind, subject: subject, count: 0)
        let position = positions[empty] ?? findings.count
        if position == findings.count {
            positions[empty] = position
            findings.append(empty)
        }
        findings[position].count += count
    }
}

/// The report that the stages of one import add to.
final class ReportBuilder {
    var report: CoreDataImportReport = CoreDataImportReport()

    func note(_ kind: CoreDataImportReport.Kind, _ subject: String, count: Int = 1) {
        if count > 0 { report.add(count, of: kind, subject: subject) }
    }
}
