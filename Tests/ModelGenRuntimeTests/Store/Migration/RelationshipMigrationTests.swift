import Foundation
import Testing

@testable import ModelGenRuntime

@Suite struct RelationshipMigrationTests {
    let store: EvolvingStore

    static func model(
        list: String = #"items >>Item "inverse": "list""#, item: String = #"list >List? "inverse": "items""#
    ) -> String {
        entity("List", "", "name string", list) + entity("Item", "", "name string", item)
    }

    init() throws {
        store = try EvolvingStore(Self.model()) { context in
            let items = try ["x", "y", "z"].map { try context.make("Item", ["name": $0]) }
            try context.make("List", ["name": "a", "items": Array(items.prefix(2))])
            try context.make("List", ["name": "b"])
        }
    }

    @Test func aToOneBecomesToManyAndBack() throws {
        do {
            let context = try store.open(Self.model(item: #"list >>List "inverse": "items""#))
            #expect(try context.column("Item", "list.name") == ["a", "a", ""])
            try context.all("Item")[0].setValue(context.all("List"), forKey: "list")
            try context.save()
        }
        #expect(try store.refusal(Self.model()) == ["Item.list"])
        let context = try store.open(Self.model(), dropping: ["Item.list"])
        #expect(try context.column("Item", "list.name") == ["a", "a", "nil"])
        #expect(try context.column("List", "items.name") == ["x,y", ""])
    }

    @Test func anOrderSurvivesARebuildOfEitherTable() throws {
        let ordered = #"items >>Item "inverse": "list", "ordered": true"#
        var context = try store.open(Self.model(list: ordered))
        #expect(try context.column("List", "items.name") == ["x,y", ""])
        try context.all("List")[0].setValue(context.all("Item").reversed() as [ManagedObject], forKey: "items")
        try context.save()
        context = try store.open(
            entity("List", "", "name string", ordered)
                + entity("Item", "", "name string", "more bool?", #"list >List? "inverse": "items""#))
        #expect(try context.column("List", "items.name") == ["z,y,x", ""])
        context = try store.open(Self.model(), dropping: ["Item.more"])
        #expect(try context.column("List", "items.name") == ["x,y,z", ""])
    }

    @Test func anInverseCanGoAndComeBack() throws {
        let oneWay = try store.open(Self.model(item: "other bool?").replacing(#", "inverse": "list""#, with: ""))
        #expect(try oneWay.column("List", "items.name") == ["x,y", ""])
        let context = try store.open(Self.model(), dropping: ["Item.other"])
        #expect(try context.column("Item", "list.name") == ["a", "a", "nil"])
    }

    @Test func aNewToOneInverseIsRefusedWhereObjectsShareADestination() throws {
        let oneWay = entity("List", "", "name string") + entity("Item", "", "name string", "list >List?")
        #expect(try store.open(oneWay).column("Item", "list.name") == ["a", "a", "nil"])
        let paired = Self.model(list: #"item >Item? "inverse": "list""#, item: #"list >List? "inverse": "item""#)
        #expect(try store.refusal(paired) == ["List.item"])
    }

    @Test func renamedRelationshipsKeepTheirLinks() throws {
        let context = try store.open(
            Self.model(
                list: #"rows >>Item "inverse": "owner", "renamedFrom": "items""#,
                item: #"owner >List? "inverse": "rows", "renamedFrom": "list""#))
        #expect(try context.column("List", "rows.name") == ["x,y", ""])
    }

    @Test func removingBothDirectionsIsALoss() throws {
        #expect(try store.refusal(Self.model(list: "a bool?", item: "b bool?")) == ["List.items", "Item.list"])
    }

    @Test func aRequiredToOneNeedsEveryObjectToHaveOne() throws {
        #expect(try store.refusal(Self.model(item: #"list >List "inverse": "items""#)) == ["Item.list"])
    }

    @Test func hierarchiesMergeAndSplit() throws {
        let parent = #""parent": "Named""#
        let merged =
            entity("Named", #""abstract": true"#, "name string")
            + entity("List", parent, #"items >>Item "inverse": "list""#)
            + entity("Item", parent, #"list >List? "inverse": "items""#)
        var context = try store.open(merged)
        #expect(try context.column("Named", "name") == ["x", "y", "z", "a", "b"])
        #expect(try context.column("List", "items.name") == ["x,y", ""])
        context = try store.open(Self.model())
        #expect(try context.column("Item", "list.name") == ["a", "a", "nil"])
    }

    @Test func movingAPropertyDownLosesTheOthersValues() throws {
        let parent = #""parent": "Shape""#
        let store = try EvolvingStore(
            entity("Shape", #""abstract": true"#, "size int16") + entity("Box", parent) + entity("Dot", parent)
        ) {
            try $0.make("Box", ["size": 1])
            try $0.make("Dot", ["size": 2])
        }
        let moved = entity("Shape", #""abstract": true"#) + entity("Box", parent, "size int16") + entity("Dot", parent)
        #expect(try store.refusal(moved) == ["Dot.size"])
        #expect(try store.open(moved, dropping: ["Dot.size"]).column("Box", "size") == ["1"])
    }

    @Test func linksToARemovedEntityAreCleared() throws {
        let base = entity("Shape") + entity("Page", "", "shapes >>Shape", "first >Shape?")
        let store = try EvolvingStore(base + entity("Dot", #""parent": "Shape""#)) {
            let (dot, shape) = (try $0.make("Dot"), try $0.make("Shape"))
            try $0.make("Page", ["shapes": [dot, shape], "first": dot])
        }
        let context = try store.open(base, dropping: ["Dot"])
        #expect(
            try context.sql("SELECT count(*) FROM \"Page.shapes\" UNION ALL SELECT count(first) FROM Page") == [
                "1", "0",
            ])
    }

    @Test func untouchedTablesAreNotRebuilt() throws {
        let log = SQLLog()
        let model = ManagedObjectModel(entities: Self.model() + entity("Tag", "", "name string"))
        let statements = try log.during {
            _ = try PersistentContainer(model: model, url: store.url, options: log.options)
        }
        #expect(statements.contains { $0.contains("\"Tag\"") })
        #expect(!statements.contains { $0.contains("\"Item\"") || $0.contains("\"List\"") })
    }

    @Test func containersThatRaceToMigrateAllOpen() async throws {
        let (url, model) = (
            store.url, ManagedObjectModel(entities: Self.model(item: #"list >>List "inverse": "items""#))
        )
        try await withThrowingTaskGroup(of: [String].self) { group in
            for _ in 0..<4 {
                group.addTask {
                    try PersistentContainer(model: model, url: url).newContext().column("List", "items.name")
                }
            }
            for try await items in group { #expect(items == ["x,y", ""]) }
        }
    }

    @Test func leavingNoActionClearsDanglingReferences() throws {
        do {
            let context = try store.open(Self.model(list: #"items >>Item "inverse": "list", "deleteRule": "noAction""#))
            try context.deleteAll(EntityRequest(entityName: "List"))
            try context.save()
            #expect(try context.sql("SELECT count(list) FROM Item") == ["2"])
        }
        #expect(try store.open(Self.model()).sql("SELECT count(list) FROM Item") == ["0"])
    }
}
