import ModelGenCoreDataModel
import ModelGenSchema

#if canImport(FoundationEssentials)
    import FoundationEssentials
#else
    import Foundation
#endif

/// The hashes by which Core Data tells whether a model fits a store.
///
/// A store records those of the model that made it, and opens without a migration under any model that has the same.
/// Apple does not document how they are computed: docs/core-data.md says which rules real stores confirm. Defaults,
/// delete rules, transformers, classes, indexes and validation do not enter them.
package struct VersionHashes: Sendable, Equatable {
    /// In Base64, by entity name: a store's `NSStoreModelVersionHashes`.
    package let entities: [String: String]
    /// In Base64: the model's `versionChecksum`, and a store's `NSStoreModelVersionChecksumKey`.
    package let checksum: String

    package init(entities: [String: String], checksum: String) {
        self.entities = entities
        self.checksum = checksum
    }

    package init(_ model: CoreDataModel) {
        var hasher = EntityHasher(model)
        let hashes = model.entities.map { (name: $0.name, hash: hasher.hash(of: $0)) }
        entities = Dictionary(hashes.map { ($0.name, Data($0.hash).base64EncodedString()) }) { first, _ in first }
        checksum = Data(SHA256.digest(joinedInNameOrder(hashes))).base64EncodedString()
    }

    /// The entities that only one of the two has, or whose hashes differ, sorted.
    package func entities(differingFrom other: VersionHashes) -> [String] {
        Set(entities.keys).union(other.entities.keys).filter { entities[$0] != other.entities[$0] }.sorted()
    }
}

private typealias NamedHash = (name: String, hash: [UInt8])

/// Core Data orders names by their bytes, not as Swift does.
private func joinedInNameOrder(_ hashes: [NamedHash]) -> [UInt8] {
    hashes.sorted { $0.name.utf8.lexicographicallyPrecedes($1.name.utf8) }.flatMap(\.hash)
}

/// Hashes each entity once, since those below it need its hash and its properties'.
private struct EntityHasher {
    private typealias Outcome = (hash: [UInt8], properties: [NamedHash])

    private let entities: [String: CoreDataModel.Entity]
    private var outcomes: [String: Outcome] = [:]

    init(_ model: CoreDataModel) {
        entities = Dictionary(model.entities.map { ($0.name, $0) }) { first, _ in first }
    }

    mutating func hash(of entity: CoreDataModel.Entity) -> [UInt8] { outcome(of: entity).hash }

    private mutating func outcome(of entity: CoreDataModel.Entity) -> Outcome {
        if let known = outcomes[entity.name] { return known }
        var inherited: Outcome = ([], [])
        if let parent = entity.parent.flatMap({ entities[$0] }) { inherited = outcome(of: parent) }
        let own: [NamedHash] = entity.properties.filter { !$0.isTransient }.compactMap { property in
            Self.hash(of: property, in: entity.name).map { (property.name, $0) }
        }
        let properties = inherited.properties + own
        let constraints = entity.uniquenessConstraints.map { Array($0.joined(separator: ".").utf8) }

        var input = Array(entity.name.utf8)
        input.append(entity.isAbstract ? 1 : 0)
        input += inherited.hash
        input += joinedInNameOrder(properties)
        input += (entity.versionHashModifier ?? "").utf8
        input += constraints.sorted { $0.lexicographicallyPrecedes($1) }.joined()
        let outcome: Outcome = (SHA256.digest(input), properties)
        outcomes[entity.name] = outcome
        return outcome
    }

    /// Nil for a fetched property, which is not stored.
    private static func hash(of property: CoreDataModel.Property, in entity: String) -> [UInt8]? {
        var input: [UInt8]
        switch property.kind {
        case .attribute(let attribute):
            if let derivation = attribute.refusedDerivation { return SHA256.digest(Array(derivation.hashedText.utf8)) }
            input = commonHash(of: property) + littleEndianBytes(of: attribute.typeCode ?? 0)
            if attribute.allowsExternalStorage { input.append(1) }
            if attribute.preservesValueAfterDeletion { input.append(1) }
        case .relationship(let link):
            input = commonHash(of: property) + link.destination.utf8
            let isOwnInverse = link.destination == entity && link.inverse == property.name
            if let inverse = link.inverse, !isOwnInverse { input += inverse.utf8 }
            input += littleEndianBytes(of: link.maxCount) + littleEndianBytes(of: link.minCount)
            if link.isOrdered { input += [1, 0] }
        case .derived(_, let derivation):
            input = Array(derivation.hashedText.utf8)
        case .composite(_, let members):
            input = members.flatMap { hash(of: $0, in: entity) ?? [] }
        case .fetched:
            return nil
        }
        return SHA256.digest(input)
    }

    private static func commonHash(of property: CoreDataModel.Property) -> [UInt8] {
        let flags: UInt8 = (property.isOptional ? 1 : 0) | (property.isTransient ? 2 : 0)
        var input = Array(property.name.utf8)
        input += [flags, 0]
        input += (property.versionHashModifier ?? "").utf8
        return SHA256.digest(input)
    }

    /// The low 32 bits.
    private static func littleEndianBytes(of number: some FixedWidthInteger) -> [UInt8] {
        [0, 8, 16, 24].map { UInt8(truncatingIfNeeded: number >> $0) }
    }
}
