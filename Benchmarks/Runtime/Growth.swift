import ModelGenRuntime

/// One job at two sizes, to show how its time grows.
struct Growth {
    let name: String
    /// Sets a context up for a size, and returns the work to time, which gives a count that must equal the size.
    let prepare: (ManagedObjectContext, Int) throws -> () throws -> Int

    static var all: [Growth] {
        [
            findOrCreate, children(isOrdered: false), children(isOrdered: true), cascade(isOrdered: false),
            cascade(isOrdered: true), editsByIndex, smallSaves,
        ]
    }

    func run(size: Int, times: Int) throws {
        let pairs: [(small: Double, large: Double)] = try (0..<times).map { _ in
            (try measure(size / 10), try measure(size))
        }
        printRow(
            name, rounded(median(pairs.map(\.small)), digits: 0), rounded(median(pairs.map(\.large)), digits: 0),
            rounded(median(pairs.map { $0.large / $0.small }), digits: 1))
    }

    private func measure(_ size: Int) throws -> Double {
        try withScratchFile { file in
            let work: () throws -> Int = try prepare(Runtime(file: file).container.newContext(), size)
            var count = 0
            let time: Double = try cpuTime { count = try work() }
            guard count == size else { throw WrongResult(description: "\(name): \(count) instead of \(size)") }
            return time
        }
    }

    private static var findOrCreate: Growth {
        Growth(name: "Find or create twice each, unsaved") { context, size in
            let records: [Record] = (0..<size).map { Record($0) }
            return {
                for record in records + records where try Item.find(key: record.key, in: context) == nil {
                    _ = Item(record, in: context)
                }
                return try context.count(Item.all())
            }
        }
    }

    private static func children(isOrdered: Bool) -> Growth {
        Growth(name: "Give one parent \(isOrdered ? "ordered" : "unordered") children, save") { context, size in
            { try family(of: size, isOrdered: isOrdered, in: context).count }
        }
    }

    private static func cascade(isOrdered: Bool) -> Growth {
        Growth(name: "Cascade over \(isOrdered ? "ordered" : "unordered") children, save") { context, size in
            _ = try family(of: size, isOrdered: isOrdered, in: context)
            context.reset()
            return {
                try context.deleteAll(Parent.all())
                try context.save()
                return size - (try context.count(Child.all()))
            }
        }
    }

    private static var editsByIndex: Growth {
        Growth(name: "Insert children in the middle, save, remove the first") { context, size in
            {
                let parent = Parent(context: context)
                for count in 0..<size { parent.insertIntoQueue(Child(context: context), at: count / 2) }
                try context.save()
                var removed = 0
                while let child = parent.queue.first {
                    parent.removeFromQueue(child)
                    removed += 1
                }
                return removed
            }
        }
    }

    private static var smallSaves: Growth {
        Growth(name: "500 saves of one change, among loaded objects") { context, size in
            let items: [Item] = (0..<size).map { Item(Record($0), in: context) }
            try context.save()
            return {
                for item in items.prefix(500) {
                    item.a += 1
                    try context.save()
                }
                return items.count
            }
        }
    }

    /// It reads the relationship after each addition, as code that checks before it adds would.
    private static func family(of size: Int, isOrdered: Bool, in context: ManagedObjectContext) throws -> [Child] {
        let parent = Parent(context: context)
        while (isOrdered ? parent.queue.count : parent.children.count) < size {
            if isOrdered {
                parent.addToQueue(Child(context: context))
            } else {
                parent.addToChildren(Child(context: context))
            }
        }
        try context.save()
        return isOrdered ? parent.queue : Array(parent.children)
    }
}
