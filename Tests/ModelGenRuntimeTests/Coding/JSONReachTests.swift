import Foundation
import ModelGenRuntime
import Testing

private final class Post: ManagedObject, ManagedCodable {}
private final class User: ManagedObject {}

/// JSON changes only what it names, in the classes that have opted in.
@Suite struct JSONReachTests {
    private func makeBlog(identity: String = "'name'") throws -> Shop {
        let blog = try Shop(
            entities: """
                { 'name': 'Post', 'attributes': [{ 'name': 'title', 'type': 'string', 'optional': true }],
                  'relationships': [{ 'name': 'author', 'destination': 'User', 'optional': true },
                                    { 'name': 'readers', 'destination': 'User', 'toMany': true }] },
                { 'name': 'User', 'identity': [\(identity)],
                  'attributes': [{ 'name': 'name', 'type': 'string' }, { 'name': 'pin', 'type': 'string', 'default': '1' }],
                  'relationships': [{ 'name': 'pinned', 'destination': 'Post', 'optional': true }] }
                """, classes: ["Post": Post.self, "User": User.self])
        try blog.insert("User", ["name": "ann"])
        try blog.reopen()
        return blog
    }

    @Test func aClassThatDoesNotConformIsLinkedAndWrittenByItsIdentity() throws {
        let blog = try makeBlog()
        let post = try blog.decode(Post.self, "{'author': {'name': 'ann'}, 'readers': ['ann']}")
        #expect(try blog.encode(post) == "{'author':'ann','readers':['ann'],'title':null}")
    }

    @Test(arguments: [
        "{'name': 'ann', 'pin': '2'}", "{'name': 'ann', 'pin': null}", "{'name': 'ann', 'pinned': {'title': 'a'}}",
        "'bob'", "{'name': 'bob'}", "{}",
    ])
    func changingOrMakingOneNamesTheConformance(user: String) throws {
        let blog = try makeBlog()
        #expect(blog.failure(Post.self, "{'author': \(user)}").message.contains("User must adopt ManagedCodable"))
        #expect(blog.failure(Post.self, "{'readers': [\(user)]}").path == "readers.0")
        #expect(!blog.context.hasChanges)
    }

    @Test func norIsOneDeletedAsAReplacedChild() throws {
        let blog = try Shop(
            entities: """
                { 'name': 'Post', 'identity': ['id'], 'attributes': [{ 'name': 'id', 'type': 'int32' }],
                  'relationships': [{ 'name': 'editors', 'destination': 'User', 'inverse': 'post', 'toMany': true,
                                      'deleteRule': 'cascade' }] },
                { 'name': 'User', 'relationships': [{ 'name': 'post', 'destination': 'Post', 'inverse': 'editors' }] }
                """, classes: ["Post": Post.self, "User": User.self])
        try blog.insert("User", ["post": blog.decode(Post.self, "{'id': 1, 'editors': []}")])
        #expect(blog.failure(Post.self, "{'id': 1, 'editors': []}").message.contains("User must adopt ManagedCodable"))
        #expect(try blog.all("User").count == 1)
    }

    @Test func oneWithoutAnIdentityIsNotWritten() throws {
        let blog = try makeBlog(identity: "")
        let post = try blog.insert("Post", ["author": blog.all("User")[0]])
        let error = try #require(throws: EncodingError.self) { try blog.encode(post as? Post) }
        #expect("\(error)".contains("User must adopt ManagedCodable"))
    }

    @Test(arguments: [("{'error': 'busy'}", "1"), ("{}", "1"), ("{'next': {'error': 'busy'}}", "1.next")])
    func anObjectWithNoKnownKeyIsRefused(json: String, path: String) throws {
        let shop = try Shop()
        #expect(shop.failure(Many<Note>.self, "[{'text': 'a'}, \(json)]").path == path)
        #expect(!shop.context.hasChanges)
    }

    @Test func soIsOneWhoseKeysLeadOnlyToSuchObjects() throws {
        let shop = try Shop()
        #expect(shop.failure(Sample.self, "{'spot': {'error': 'busy'}}").message.contains("none of that entity's"))
        #expect(shop.failure(Order.self, "{'deal': {'buyer': {'a': 1}}}").message.contains("none of that entity's"))
    }

    @Test(arguments: ["'optional': true", "'default': ''"])
    func anObjectThatLacksItsIdentityIsInsertedOnlyByChoice(rule: String) throws {
        final class Scrap: ManagedObject, ManagedCodable {
            static func adjustIdentity(_ identity: inout ObjectIdentity, from decoder: any Decoder) {
                identity.isNewIfIncomplete = true
            }
        }
        let members = """
            'identity': ['id'],
            'attributes': [{ 'name': 'id', 'type': 'string', \(rule) }, { 'name': 'title', 'type': 'string' }]
            """
        let shop = try Shop(
            entities: "{ 'name': 'Post', \(members) }, { 'name': 'Scrap', \(members) }",
            classes: ["Post": Post.self, "Scrap": Scrap.self])
        #expect(shop.failure(Many<Post>.self, "[{'id': 'a'}, {'title': 'b'}]").message.contains("its identity (id)"))
        #expect(!shop.context.hasChanges)
        try shop.decode(Many<Scrap>.self, "[{'title': 'b'}, {'title': 'b'}]")
        #expect(try shop.all("Scrap").count == 2)
    }

    @Test func aHooksOwnKeysAreKnownToo() throws {
        final class Person: ManagedObject, ManagedCodable {
            enum Key: CodingKey { case first }

            func update(from decoder: ObjectDecoder) throws {
                let first = try decoder.container(keyedBy: Key.self).decodeIfPresent(String.self, forKey: .first)
                try setValue(first ?? "nobody", forKey: "name")
            }
        }
        let shop = try Shop(
            entities: "{ 'name': 'Person', 'attributes': [{ 'name': 'name', 'type': 'string' }] }",
            classes: ["Person": Person.self])
        #expect(try shop.decode(Person.self, "{'first': 'Ann'}").text("name") == "Ann")
        #expect(shop.failure(Person.self, "{'error': 'busy'}").message.contains("none of that entity's keys"))
    }

    @Test(arguments: [
        ("{'x': 2}", "{'seen':5,'x':2}"), ("{'seen': null}", "{'seen':null,'x':1}"), ("{}", "{'seen':5,'x':1}"),
        ("null", "null"),
    ])
    func onlyTheMembersThatArePresentChange(patch: String, result: String) throws {
        let shop = try Shop()
        try shop.decode(Sample.self, "{'id': 1, 'spot': {'x': 1, 'seen': 5}}")
        try shop.reopen()
        #expect(try shop.encode(shop.decode(Sample.self, "{'id': 1, 'spot': \(patch)}")).contains("'spot':\(result)"))
    }
}
