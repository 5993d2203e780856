import Foundation
import ModelGenRuntime
import Testing

private final class Parcel: ManagedObject, ManagedCodable {}
private final class Scan: ManagedObject, ManagedCodable {}

/// An import deletes the children that it replaces, where nothing else could become of them.
@Suite struct ReplacedChildTests {
    private func makeShop(toMany: Bool, rule: String = "cascade", optional: Bool = false, identity: String = "")
        throws -> Shop
    {
        try Shop(
            entities: """
                { 'name': 'Parcel', 'identity': ['id'], 'attributes': [{ 'name': 'id', 'type': 'int64' }],
                  'relationships': [{ 'name': 'scans', 'destination': 'Scan', 'inverse': 'parcel', 'optional': true,
                                      'toMany': \(toMany), 'deleteRule': '\(rule)' }] },
                { 'name': 'Scan', 'identity': [\(identity)], 'attributes': [{ 'name': 'town', 'type': 'string' }],
                  'relationships': [
                    { 'name': 'parcel', 'destination': 'Parcel', 'inverse': 'scans', 'optional': \(optional) }] }
                """, classes: ["Parcel": Parcel.self, "Scan": Scan.self])
    }

    private func towns(in shop: Shop) throws -> [String] {
        try shop.all("Scan").compactMap { $0.text("town") }.sorted()
    }

    @Test(arguments: [false, true], [false, true]) func aReplacedChildIsDeleted(toMany: Bool, isSaved: Bool) throws {
        let shop = try makeShop(toMany: toMany)
        for town in ["A", "B"] {
            let scan = "{'town': '\(town)'}"
            try shop.decode(Parcel.self, "{'id': 1, 'scans': \(toMany ? "[\(scan)]" : scan)}")
            if isSaved { try shop.reopen() }
        }
        try shop.decode(Parcel.self, "{'id': 1}")
        _ = shop.failure(Many<Parcel>.self, "[{'id': 1, 'scans': null}, {'id': 'x'}]")
        try shop.reopen()
        #expect(try towns(in: shop) == ["B"])
        try shop.decode(Parcel.self, "{'id': 1, 'scans': null}")
        try shop.reopen()
        #expect(try towns(in: shop) == [])
    }

    @Test(arguments: [false, true]) func aChildThatNamesItsOwnerTakesAToOnesPlace(toMany: Bool) throws {
        let shop = try makeShop(toMany: toMany)
        for town in ["A", "B"] {
            try shop.decode(Scan.self, "{'town': '\(town)', 'parcel': 1}")
            try shop.reopen()
        }
        #expect(try towns(in: shop) == (toMany ? ["A", "B"] : ["B"]))
    }

    @Test func anyOtherChildIsOnlyUnlinked() throws {
        for shop in try [
            makeShop(toMany: true, rule: "nullify"), makeShop(toMany: true, optional: true),
            makeShop(toMany: true, identity: "'town'"),
        ] {
            for town in ["A", "B"] { try shop.decode(Parcel.self, "{'id': 1, 'scans': [{'town': '\(town)'}]}") }
            #expect(try towns(in: shop) == ["A", "B"])
        }
    }

    @Test func structsReplaceChildrenUnlessTheyCanMoveThem() throws {
        struct Stop: EntityValue {
            static let entityName = "Scan"
            let town: String
        }
        struct Box<Member>: EntityValue {
            static var entityName: String { "Parcel" }
            let id: Int
            let scans: [Member]
        }
        let shop = try makeShop(toMany: true)
        for town in ["A", "B"] {
            try Box(id: 1, scans: [Stop(town: town)]).save(in: shop.context)
            try shop.reopen()
        }
        #expect(try towns(in: shop) == ["B"])
        let ids = try shop.all("Scan").map(\.objectID)
        try Box<ManagedObjectID>(id: 1, scans: []).save(in: shop.context)
        try Box(id: 2, scans: ids).save(in: shop.context)
        try shop.reopen()
        #expect(try shop.all("Scan").map { $0.one("parcel")?.get("id") } == [Int64(2)])
    }
}
