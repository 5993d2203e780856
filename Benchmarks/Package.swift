// swift-tools-version: 6.2

import PackageDescription

let runtime: Target.Dependency = .product(name: "ModelGenRuntime", package: "modelgen")

let package: Package = Package(
    name: "Benchmarks",
    platforms: [.macOS(.v13)],
    dependencies: [.package(name: "modelgen", path: "..")],
    targets: [
        .systemLibrary(name: "SQLiteC", path: "SQLiteC"),
        .executableTarget(
            name: "ModelGenBenchmark", dependencies: ["SQLiteC", runtime], path: "Runtime",
            exclude: ["Bench.model.json", "modelgen.json"]),
        .executableTarget(
            name: "ModelGenImportBenchmark",
            dependencies: ["SQLiteC", .product(name: "ModelGenImport", package: "modelgen")], path: "Import",
            exclude: ["Library.model.json"]),
    ]
)
