import ModelGenRuntime

/// Three of ten attributes, fetched as a struct and read from whole objects.
enum NarrowStruct {
    static let name: String = "Narrow struct"

    private struct Summary: EntityValue, Decodable {
        static let entityName: String = "Item"
        let name: String
        let a: Int64
        let flag: Bool
    }

    static func run(size: Int, times: Int) throws {
        try withScratchFile { file in
            let runtime = try Runtime(file: file)
            try runtime.insert((0..<size).map { Record($0) })
            let pairs: [(objects: Double, structs: Double)] = try (0..<times).map { _ in
                var sums = (objects: 0, structs: 0)
                let objects = try cpuTime {
                    for item in try runtime.container.newContext().fetch(Item.all()) {
                        sums.objects += item.name.utf8.count + Int(item.a) + (item.flag ? 1 : 0)
                    }
                }
                let structs = try cpuTime {
                    for item in try runtime.container.newContext().fetch(Item.all(), as: Summary.self) {
                        sums.structs += item.name.utf8.count + Int(item.a) + (item.flag ? 1 : 0)
                    }
                }
                guard sums.objects == sums.structs else { throw WrongResult(description: "\(name): \(sums) differ") }
                return (objects, structs)
            }
            printHeader(name, "Objects, ms", "Structs, ms", "Ratio")
            printRow(
                "Read 3 attributes of \(size)", rounded(median(pairs.map(\.objects)), digits: 0),
                rounded(median(pairs.map(\.structs)), digits: 0), rounded(median(pairs.map { $1 / $0 }), digits: 2))
        }
    }
}
