import Foundation
import ModelGenRuntime
import Testing

private struct Brief: EntityValue, Decodable, Equatable {
    enum CodingKeys: String, CodingKey {
        case id, text
        case link = "html_url"
    }

    static let entityName = "Sample"
    var objectID: ManagedObjectID?
    let id: UInt8
    let text: String?
    let link: URL?
}

/// Its second container has a key that its first does not tell of.
private struct Sly: EntityValue, Decodable {
    enum First: CodingKey { case id }
    enum Second: CodingKey { case text }

    static let entityName = "Sample"
    let text: String?

    init(from decoder: any Decoder) throws {
        _ = try decoder.container(keyedBy: First.self)
        text = try? decoder.container(keyedBy: Second.self).decode(String.self, forKey: .text)
    }
}

@Suite struct NarrowStructTests {
    @Test func aStructReadsOnlyItsColumnsAndSeesUnsavedChanges() throws {
        let shop = try Shop()
        try shop.decode(Many<Sample>.self, "[{'id': 1, 'html_url': 'a:b', 'bytes': 'AAAA'}, {'id': 2, 'text': 'old'}]")
        try shop.reopen()
        var ids: [UInt8] = []
        _ = try shop.statements { ids = try Brief.fetchAll(in: shop.context).map(\.id) }
        #expect(ids == [1, 2])
        let statements = shop.loggedStatements
        #expect(statements.contains { $0.contains("\"link\"") })
        #expect(!statements.contains { $0.contains("\"bytes\"") })

        try shop.decode(Many<Sample>.self, "[{'id': 2, 'text': 'new'}, {'id': 3}]")
        let values = try shop.context.fetch(Sample.all(), as: Brief.self)
        #expect(values.map(\.text) == [nil, "new", nil])
        #expect(try values == shop.context.fetch(Sample.all()).map { try Brief($0) })
    }

    @Test func aValueThatDoesNotFitFailsAsItDoesFromAnObject() throws {
        let shop = try Shop()
        let sample = try shop.decode(Sample.self, "{'id': 300}")
        let fetched = #expect(throws: EntityValueError.self) { try Brief.fetchAll(in: shop.context) }
        let copied = #expect(throws: EntityValueError.self) { try Brief(sample) }
        #expect(fetched.map { "\($0)" } == copied.map { "\($0)" })
    }

    @Test func aStructThatAsksForMoreThanItsKeysGetsIt() throws {
        let shop = try Shop()
        try shop.decode(Sample.self, "{'id': 1, 'text': 'there'}")
        #expect(try Sly.fetchAll(in: shop.context).map(\.text) == ["there"])
    }
}
