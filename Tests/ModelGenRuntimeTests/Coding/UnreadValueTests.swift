import Foundation
import ModelGenRuntime
import Testing

private struct Contact: EntityValue, Decodable {
    enum CodingKeys: CodingKey { case email, name }

    static let entityName = "Customer"
    let email: String
    var name: String
    var city: String?
    var orders: [ManagedObjectID] = []
}

/// A struct's save leaves alone what a fetch of that struct does not show.
@Suite struct UnreadValueTests {
    private let shop: Shop
    private let ann: Customer

    init() throws {
        shop = try Shop()
        ann = try shop.decode(Customer.self, "{'email': 'a', 'address': {'city': 'Oslo'}, 'orders': [1]}")
        try shop.context.save()
    }

    @Test func whatTheCodingKeysLeaveOutIsKept() throws {
        var contact = try Contact.fetchAll(in: shop.context)[0]
        contact.name = "Ann"
        try contact.save(in: shop.context)
        #expect(ann.text("name") == "Ann")
        #expect(ann.text("city") == "Oslo")
        #expect(ann.each("orders", "number") == ["1"])
    }

    @Test func itIsKeptInANestedValueToo() throws {
        struct Sale: EntityValue, Decodable {
            static let entityName = "Order"
            let number: Int
            let customer: Contact
        }
        try Sale.fetchAll(in: shop.context)[0].save(in: shop.context)
        #expect(!shop.context.hasChanges)
    }

    @Test func anEditOfItIsRefusedWhereThatWouldEraseAValue() throws {
        let order = try shop.insert("Order", ["number": 2])
        for contact in [
            Contact(email: "a", name: "", city: "Rome"), .init(email: "a", name: "", orders: [order.objectID]),
        ] {
            #expect(throws: EntityValueError.self) { try contact.save(in: shop.context) }
        }
        let bob = try Contact(email: "b", name: "", city: "Rome").toObject(in: shop.context)
        #expect(bob.text("city") == "Rome")
    }

    @Test func aRoundedNumberAndAPartOfACompositeAreKept() throws {
        struct Rough: EntityValue, Decodable {
            struct Spot: Decodable {
                enum CodingKeys: CodingKey { case x }
                var x: Double
                var seen: Date?
            }
            static let entityName = "Sample"
            let id: Int
            let real: Float
            var spot: Spot
        }
        let sample = try shop.decode(Sample.self, "{'id': 1, 'real': 0.1, 'spot': {'x': 1, 'seen': 5}}")
        var rough = try Rough(sample)
        rough.spot.x = 2
        try rough.save(in: shop.context)
        #expect(sample.get("real") == 0.1)
        #expect(try shop.encode(sample).contains("'spot':{'seen':5,'x':2}"))
    }
}
