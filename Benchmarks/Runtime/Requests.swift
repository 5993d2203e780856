import ModelGenRuntime

/// What selective requests cost in a store and in one of ten times its size, with and without unsaved changes.
enum Requests {
    static let name: String = "Selective requests"

    /// `run` is given one sale, and returns a figure that must be `expected` in a store of any size.
    private struct Request {
        let name: String
        let expected: Int
        let run: (ManagedObjectContext, Sale) throws -> Int
    }

    private static var all: [Request] {
        [
            Request(name: "Through a to-one", expected: 10) { context, _ in
                try context.fetch(Sale.all().filter { $0.buyer.name == "Buyer 7" }).count
            },
            Request(name: "A to-many's `contains`", expected: 1) { context, sale in
                try context.fetch(Buyer.all().filter { $0.sales.contains(sale) }).count
            },
            Request(name: "A to-many's `any`", expected: 1) { context, _ in
                try context.fetch(Buyer.all().filter { $0.sales.any { $0.number == -70 } }).count
            },
            Request(name: "A flag and a number", expected: 1) { context, _ in
                try context.fetch(Sale.all().filter { $0.isPaid == true && $0.number == -70 }).count
            },
            Request(name: "A flag and a range", expected: 10) { context, _ in
                try context.fetch(Sale.all().filter { $0.isPaid == true && $0.number > -20 }).count
            },
            Request(name: "A page", expected: 20) { context, _ in
                try context.fetch(Sale.all().filter { $0.number < -100 }.sorted(by: \.number).limit(20)).count
            },
            Request(name: "`max`", expected: 0) { context, _ in
                Int(try context.max(Sale.all().values(of: \.number)) ?? -1)
            },
        ]
    }

    static func run(size: Int, times: Int) throws {
        try withScratchFile { file in
            let stores = [
                try fill(file.appendingPathExtension("small"), sales: size / 10), try fill(file, sales: size),
            ]
            printHeader(name, "\(size / 10), µs", "\(size), µs", "Growth")
            for isClean in [true, false] {
                for request in all {
                    let runs = try (0..<times).map { _ in try stores.map { try time(request, in: $0, isClean: isClean) }
                    }
                    printRow(
                        request.name + (isClean ? "" : ", unsaved"), rounded(median(runs.map { $0[0] }), digits: 0),
                        rounded(median(runs.map { $0[1] }), digits: 0),
                        rounded(median(runs.map { $0[1] / $0[0] }), digits: 1))
                }
            }
        }
    }

    /// Each buyer has ten sales, which are numbered down from zero. Every other one is paid.
    private static func fill(_ file: URL, sales: Int) throws -> PersistentContainer {
        let container = try Runtime(file: file).container
        let context = container.newContext()
        for group in 0..<sales / 10 {
            let buyer = Buyer(context: context, name: "Buyer \(group)")
            for number in group * 10..<group * 10 + 10 {
                Sale(context: context, number: Int64(-number), isPaid: number.isMultiple(of: 2)).buyer = buyer
            }
        }
        try context.save()
        return container
    }

    /// The mean of 20 runs in microseconds, after one that prepares the statement.
    private static func time(_ request: Request, in container: PersistentContainer, isClean: Bool) throws -> Double {
        let context = container.newContext()
        guard let sale = try context.first(Sale.all()) else { throw WrongResult(description: "the store is empty") }
        if !isClean { Sale(context: context, number: -50, isPaid: false).buyer = Buyer(context: context, name: "New") }
        let found = try request.run(context, sale)
        guard found == request.expected else { throw WrongResult(description: "\(request.name) gave \(found)") }
        return try cpuTime { for _ in 0..<20 { _ = try request.run(context, sale) } } * 1000 / 20
    }
}
