import CModelGenZlib
import ModelGenCoreDataModel

@testable import ModelGenImport

/// Writes keyed archives of any classes, also those that only Core Data would write, and faulty ones.
final class Archiver {
    var objects: [PropertyList] = [.string("$null")]

    func add(_ value: PropertyList) -> PropertyList {
        objects.append(value)
        return .reference(objects.count - 1)
    }

    func object(_ className: String, _ fields: [String: PropertyList?] = [:]) -> PropertyList {
        var fields = fields.compactMapValues { $0 }
        fields["$class"] = add(.dictionary(["$classname": .string(className)]))
        return add(.dictionary(fields))
    }

    func text(_ text: String?) -> PropertyList { text.map { add(.string($0)) } ?? .reference(0) }

    func array(_ members: [PropertyList]) -> PropertyList { object("NSArray", ["NS.objects": .array(members)]) }

    func data(root: PropertyList) -> Data {
        PropertyList.dictionary([
            "$archiver": .string("NSKeyedArchiver"), "$top": .dictionary(["root": root]), "$objects": .array(objects),
        ]).encoded
    }

    /// A model as `Z_MODELCACHE` has it, before compression.
    static func archive(of model: ResolvedModel) -> Data {
        let archiver = Archiver()
        let translated = CoreDataModel(model)
        var entities: [String: PropertyList] = [:]
        var properties: [String: [(String, PropertyList)]] = [:]
        for entity in model.entities.filter({ $0.parent == nil }).flatMap(\.family).map({
            translated.entities[$0.index]
        }) {
            let all =
                (entity.parent.flatMap { properties[$0] } ?? [])
                + entity.properties.map { ($0.name, archiver.property($0)) }
            properties[entity.name] = all
            entities[entity.name] = archiver.object(
                "NSEntityDescription",
                [
                    "NSEntityName": archiver.text(entity.name), "NSSuperentity": entity.parent.flatMap { entities[$0] },
                    "NSIsAbstract": .bool(entity.isAbstract),
                    "NSUniqueTuples": archiver.array(
                        entity.uniquenessConstraints.map { archiver.array($0.map(archiver.text)) }),
                    "NSProperties": archiver.object(
                        "NSMutableDictionary",
                        ["NS.keys": .array(all.map { archiver.text($0.0) }), "NS.objects": .array(all.map(\.1))]),
                ])
        }
        let names = entities.keys.sorted()
        let mapping = archiver.object("NSKnownKeysMappingStrategy1", ["keys": archiver.array(names.map(archiver.text))])
        let dictionary = archiver.object(
            "NSKnownKeysDictionary1",
            ["searchMapping": mapping, "values": archiver.array(names.compactMap { entities[$0] })])
        return archiver.data(root: archiver.object("NSManagedObjectModel", ["NSEntities": dictionary]))
    }

    private func property(_ property: CoreDataModel.Property) -> PropertyList {
        var fields: [String: PropertyList?] = [
            "NSPropertyName": text(property.name), "NSIsOptional": .bool(property.isOptional),
            "NSIsTransient": .bool(property.isTransient), "NSRenamingIdentifier": text(property.renamingIdentifier),
        ]
        switch property.kind {
        case .attribute(let attribute), .derived(let attribute, _):
            fields["NSAttributeType"] = .integer(Int64(attribute.typeCode ?? 0))
            fields["NSFlagsKey"] = .integer(attribute.allowsExternalStorage ? 4 : 0)
            fields["NSAttributeValueClassName"] = text(attribute.valueClassName)
            return object("NSAttributeDescription", fields)
        case .composite(_, let members):
            fields["NSAttributeType"] = .integer(2100)
            fields["NSCompositeElements"] = array(members.map(self.property))
            return object("NSCompositeAttributeDescription", fields)
        case .relationship(let link):
            fields["_NSDestinationEntityName"] = text(link.destination)
            fields["_NSInverseRelationshipName"] = text(link.inverse)
            fields["NSMinCount"] = .integer(Int64(link.minCount))
            fields["NSMaxCount"] = .integer(Int64(link.maxCount))
            fields["NSIsOrdered"] = .bool(link.isOrdered)
            fields["NSDeleteRule"] = .integer(Int64(link.deleteRuleCode))
            return object("NSRelationshipDescription", fields)
        case .fetched:
            return object("NSFetchedPropertyDescription", fields)
        }
    }
}

extension PropertyList {
    /// As a binary property list. Foundation cannot write references.
    var encoded: Data {
        var objects: [[UInt8]] = []
        func add(_ value: PropertyList) -> [UInt8] {
            let index = objects.count
            objects.append([])
            func head(_ kind: UInt8, _ count: Int) -> [UInt8] {
                count < 15 ? [kind | UInt8(count)] : [kind | 15, 0x12] + UInt32(count).bytes
            }
            let bytes: [UInt8] =
                switch value {
                case .null: [0]
                case .bool(let flag): [flag ? 9 : 8]
                case .integer(let whole): [0x13] + whole.bytes
                case .unsigned(let whole): [0x14] + UInt64(0).bytes + whole.bytes
                case .real(let number): [0x23] + number.bitPattern.bytes
                case .date(let date): [0x33] + date.timeIntervalSinceReferenceDate.bitPattern.bytes
                case .data(let data): head(0x40, data.count) + data
                case .string(let text): head(0x60, text.utf16.count) + text.utf16.flatMap(\.bytes)
                case .reference(let position): [0x83] + UInt32(position).bytes
                case .array(let members): head(0xA0, members.count) + members.flatMap(add)
                case .dictionary(let members):
                    head(0xD0, members.count) + members.keys.sorted().flatMap { add(.string($0)) }
                        + members.sorted { $0.key < $1.key }.flatMap { add($0.value) }
                }
            objects[index] = bytes
            return UInt32(index).bytes
        }
        _ = add(self)
        return Self.encoded(objects: objects)
    }

    /// The first object is the top one, and references have four bytes.
    static func encoded(objects: [[UInt8]]) -> Data {
        var bytes = Array("bplist00".utf8)
        var offsets: [UInt8] = []
        for object in objects {
            offsets += UInt32(bytes.count).bytes
            bytes += object
        }
        let trailer: [UInt8] = [0, 0, 0, 0, 0, 0, 4, 4] + [objects.count, 0, bytes.count].flatMap { UInt64($0).bytes }
        return Data(bytes + offsets + trailer)
    }
}

extension FixedWidthInteger {
    /// Big-endian.
    var bytes: [UInt8] { withUnsafeBytes(of: bigEndian, Array.init) }
}

extension Data {
    /// As raw DEFLATE: zlib's stream less its header and its checksum.
    var deflated: Data {
        var size = compressBound(uLong(count))
        var output = [UInt8](repeating: 0, count: Int(size))
        precondition(compress(&output, &size, Array(self), uLong(count)) == Z_OK)
        return Data(output[2..<Int(size) - 4])
    }

    /// As SQL spells it.
    var literal: String { "X'\(map { String($0 >> 4, radix: 16) + String($0 & 15, radix: 16) }.joined())'" }

    /// What Foundation's own archiver makes of a value.
    static func archive(_ value: Any) throws -> Data {
        try NSKeyedArchiver.archivedData(withRootObject: value, requiringSecureCoding: false)
    }
}
