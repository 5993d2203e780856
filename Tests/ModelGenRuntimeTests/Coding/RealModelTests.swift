import Foundation
import ModelGenCore
@_spi(Generated) import ModelGenRuntime
import ModelGenTestSupport
import Testing

/// The class of whichever entity a test starts from.
private final class Root: ManagedObject, ManagedCodable {}
/// The class of all the others.
private final class Related: ManagedObject, ManagedCodable {}

@Suite(.enabled(if: TestData.isAvailable)) struct RealModelTests {
    struct Example: Sendable, CustomTestStringConvertible {
        let model: String
        let entity: String
        /// As it is written back, where only the white space differs.
        let json: String
        /// Whether a second import finds the same object.
        var hasIdentity = false
        var isSnakeCase = false

        var testDescription: String { "\(model) \(entity)" }
    }

    private static func store(_ path: String, root: String) throws -> Shop {
        let description = try #require(ModelReader.read(path: TestData.file(path).path).model)
        let transformables: [String: any (Codable & SendableMetatype).Type] = ["Complete.transformable": [String].self]
        var classes: [String: AnyClass] = [root: Root.self]
        for entity in description.entities where entity.parent == nil && entity.name != root {
            classes[entity.name] = Related.self
        }
        return try Shop(
            ManagedObjectModel(
                _schema: _Schema(description, classes: classes, transformables: transformables)))
    }

    private static let coredatable = "ManueGE+Coredatable/Model.xcdatamodeld"
    private static let coreValue = "terhechte+CoreValue/CoreValueTests.xcdatamodel"
    private static let groot = "gonzalezreal+Groot/Model.xcdatamodeld"
    private static let sync = "3lvis+Sync/Model.xcdatamodeld"

    @Test(arguments: [
        Example(
            model: coredatable, entity: "Complete",
            json: """
                {'binary':'AQI=','boolean':true,'date':86400,'decimal':1.1,'double':2.5,'float':0.1,'int16':1,'int32':2,
                'int64':3,'string':'s','transformable':['a','b'],'uri':'https://example.com',
                'uuid':'00000000-0000-0000-0000-00000000000A'}
                """),
        Example(
            model: coredatable, entity: "Person",
            json: """
                {'attributesSet':[{'id':1,'name':'tall'},{'id':2,'name':'kind'}],'city':'Oslo',
                'country':{'id':47,'name':'Norway'},'date':null,'fullName':'Ann','personId':1}
                """),
        Example(
            model: coreValue, entity: "Shop",
            json: """
                {'employees':[],'name':'Hats','owner':{'age':40,'company':{'name':'Co'},'department':null,'job':'boss',
                'name':'Ann','position':null,'work':null},'products':[{'color':'red','name':'z'},{'color':null,'name':'a'}]}
                """),
        Example(
            model: groot, entity: "Character",
            json: """
                {'id':1,'name':'Owl','powers':[{'id':4,'name':'flight'}],'publisher':{'id':9,'name':'Press'},
                'real_name':'Olive'}
                """, hasIdentity: true),
        Example(model: groot, entity: "Card", json: "{'played':2,'suit':'hearts','value':'7'}", hasIdentity: true),
        Example(
            model: groot, entity: "Container",
            json: "{'abstracts':[{'$entity':'ConcreteA','foo':'f','id':1},{'$entity':'ConcreteB','bar':'b','id':2}]}"),
        Example(
            model: sync, entity: "KeyPath",
            json: """
                {'camelParent':{'depthOne':{'depthTwo':'b'},'valueOne':'a'},
                'snake_parent':{'depth_one':{'depth_two':'d'},'value_one':'c'}}
                """),
        Example(
            model: sync, entity: "Market", json: "{'id':'m','other_attribute':'x'}", hasIdentity: true,
            isSnakeCase: true),
        Example(
            model: sync, entity: "Building",
            json: "{'apartments':[{'remote_id':2,'rooms':[{'remote_id':3}]}],'parks':[],'remote_id':1}",
            isSnakeCase: true),
        Example(
            model: "3lvis+Sync/277.xcdatamodeld", entity: "Passenger",
            json: "{'cars':[{'$entity':'Racecar','remoteID':5}],'remoteID':1}", hasIdentity: true),
        Example(
            model: "3lvis+Sync/OrderedSocial.xcdatamodeld", entity: "Comment",
            json: "{'body':'a','comments':[{'body':'z'},{'body':'b'}]}", hasIdentity: true),
    ])
    func importsAndExports(example: Example) throws {
        let store = try Self.store("corpus/" + example.model, root: example.entity)
        if example.isSnakeCase {
            store.decoder.keyDecodingStrategy = .convertFromSnakeCase
            store.encoder.keyEncodingStrategy = .convertToSnakeCase
        }
        let id = try store.decode(Root.self, example.json).objectID
        try store.reopen()
        #expect(
            try store.encode(store.context.object(with: id, as: Root.self)) == example.json.replacing("\n", with: ""))
        #expect(try (store.decode(Root.self, example.json).objectID == id) == example.hasIdentity)
        try store.context.save()
    }

    @Test func structsGoThroughCoreValuesModel() throws {
        struct Employee: EntityValue, Decodable, Equatable {
            static let entityName = "Employee"
            let name: String
            let age: Int16
            let position: String?
        }
        struct Business: EntityValue, Decodable, Equatable {
            static let entityName = "Shop"
            let owner: Employee
            let employees: [Employee]
        }
        let store = try Self.store("corpus/" + Self.coreValue, root: "Shop")
        let people = ["Cy", "Bob", "Ann"].map { Employee(name: $0, age: 30, position: nil) }
        let business = Business(owner: people[0], employees: Array(people[1...]))
        try business.save(in: store.context)
        try store.reopen()
        #expect(try Business.fetchAll(in: store.context) == [business])
    }

    @Test func aRingWithUUIDIdentities() throws {
        let path = "cases/cyclic-graph-uuid-identity.xcdatamodeld"
        let source = try Self.store(path, root: "North")
        let ring = try ["North", "East", "West"].map { try source.insert($0, ["key": UUID()]) }
        for (index, object) in ring.enumerated() { try object.setValue(ring[(index + 1) % 3], forKey: "next") }
        let json = try source.encode(ring[0] as? Root)
        let store = try Self.store(path, root: "North")
        for text in [json, json.lowercased()] {
            try store.decode(Root.self, text)
            try store.reopen()
        }
        #expect(
            try ["North", "East", "West"].flatMap(store.all).map { $0.get("key", as: UUID.self) }
                == ring.map { $0.get("key") })
        #expect(try store.encode(store.context.first(Root.all())) == json)
        #expect(store.failure(Root.self, "{'next': {'next': {'id': 'not-a-uuid'}}}").path == "next.next.id")
        #expect(store.failure(Root.self, "{'next': 'not-a-uuid'}").path == "next")
    }
}
