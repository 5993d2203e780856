import Foundation
@_spi(Generated) import ModelGenRuntime
import Testing

private enum Role: String, Codable { case admin, guest }

private final class Account: ManagedObject, ManagedCodable {
    struct Snapshot: EntitySnapshot {
        typealias _Entity = Account
        var _storage: _SnapshotStorage
        var role: Role {
            get { _storage._getRaw("role", default: "admin") }
            set { _storage._setRaw("role", newValue) }
        }
    }

    var role: Role {
        get { _getRaw("role", default: "admin") }
        set { _setRaw("role", newValue) }
    }
}

/// A property that cannot be nil reads a raw value that its type lacks as the default, but never in silence.
@Suite struct UnknownRawValueTests {
    private let shop: Shop
    private let owner: Account
    private let guest: Account

    init() throws {
        shop = try Shop(
            entities: "{ 'name': 'Account', 'attributes': [{ 'name': 'role', 'type': 'string', 'default': 'admin' }] }",
            classes: ["Account": Account.self])
        owner = try shop.decode(Account.self, "{'role': 'owner'}")
        guest = try shop.decode(Account.self, "{'role': 'guest'}")
        try shop.context.save()
    }

    @Test func theFirstReadFailsOneSave() throws {
        _ = owner.role
        let error = try #require(throws: ModelError.self) { try shop.context.save() }
        #expect(error.description.contains("which Role lacks"))
        shop.context.rollback()
        _ = owner.role
        Account(context: shop.context).role = .guest
        try shop.context.save()
        #expect(try shop.all("Account").map { $0.text("role") } == ["owner", "guest", "guest"])
    }

    @Test func theDefaultIsSavedNeitherOverItNorElsewhere() throws {
        _ = owner.role
        #expect(throws: ModelError.self) { try shop.context.save() }
        guest.role = owner.role
        #expect(try shop.context.refusals() == ["Account.role type"])
        shop.context.rollback()
        owner.role = .admin
        #expect(try shop.context.refusals() == ["Account.role type"])
        #expect([owner, guest].map { $0.text("role") } == ["owner", "guest"])
    }

    @Test func aRealValueMendsIt() throws {
        _ = owner.role
        owner.role = .guest
        try shop.context.save()
        owner.role = .admin
        try shop.context.save()
        #expect(owner.text("role") == "admin")
    }

    @Test func jsonAndStructsHaveTheStoredValueOrFail() throws {
        struct Row: EntityValue, Decodable {
            static let entityName = "Account"
            let role: Role
        }
        #expect(try shop.encode(owner) == "{'role':'owner'}")
        #expect(throws: (any Error).self) { try Row(owner) }
        #expect(throws: (any Error).self) { try Row.fetchAll(in: shop.context) }
    }

    @Test func aSnapshotThatHasReadItSavesOnlyOnceItIsMended() throws {
        var snapshots = try shop.context.fetch(Account.all(), as: Account.Snapshot.self)
        let standIn = snapshots[0].role
        snapshots[0].role = standIn
        #expect(throws: ModelError.self) { try snapshots[0].save(in: shop.context) }
        try snapshots[1].save(in: shop.context)
        snapshots[0].role = .guest
        try snapshots[0].save(in: shop.context)
        #expect(owner.role == .guest)
    }
}
