// swift-tools-version: 6.2

import PackageDescription

let runtime: Target.Dependency = .product(name: "ModelGenRuntime", package: "modelgen")

let package: Package = Package(
    name: "Reference",
    platforms: [.macOS(.v13)],
    dependencies: [.package(name: "modelgen", path: "../..")],
    targets: [
        .target(name: "ModelGenReferenceAwkward", dependencies: [runtime], path: "Awkward"),
        .target(
            name: "ModelGenReferenceCases", dependencies: [runtime], path: "Cases",
            swiftSettings: [.defaultIsolation(MainActor.self)]),
        .testTarget(
            name: "GeneratedCodeTests", dependencies: ["ModelGenReferenceAwkward", "ModelGenReferenceCases"],
            path: "Tests"),
    ]
)
