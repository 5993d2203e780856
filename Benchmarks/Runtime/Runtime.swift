import ModelGenRuntime

extension Item: ManagedCodable {
    convenience init(_ record: Record, in context: ManagedObjectContext) {
        self.init(
            context: context, key: record.key, name: record.name, note: record.note, a: record.a, b: record.b,
            c: record.c,
            d: record.d, x: record.x, y: record.y, flag: record.flag)
    }
}

/// The same work through generated classes, as an app would write it. Each job pays for its context and its objects.
struct Runtime: Contender {
    let container: PersistentContainer

    init(file: URL) throws {
        container = try PersistentContainer(model: BenchSchema.model, url: file)
    }

    func insert(_ records: [Record]) throws {
        let context = container.newContext()
        for record in records { _ = Item(record, in: context) }
        try context.save()
    }

    func fetchAll() throws -> Int { try container.newContext().fetch(Item.all()).checksum }

    func fetchValues() throws -> Int { try container.newContext().fetch(Item.all(), as: Item.Snapshot.self).checksum }

    func incrementAll() throws {
        let context = container.newContext()
        for item in try context.fetch(Item.all()) { item.a += 1 }
        try context.save()
    }

    func find(_ keys: [String]) throws -> Int {
        let context = container.newContext()
        return try keys.reduce(0) { try $0 &+ (Item.find(key: $1, in: context)?.checksum ?? 0) }
    }

    func upsert(json: Data) throws {
        let context = container.newContext()
        let decoder = JSONDecoder()
        decoder.managedObjectContext = context
        _ = try decoder.decode(Many<Item>.self, from: json)
        try context.save()
    }
}
