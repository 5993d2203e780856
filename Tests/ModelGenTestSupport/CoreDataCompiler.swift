import Foundation

/// Type-checks code for the Core Data back end: against Apple's framework where there is one, else against the stand-in.
package enum CoreDataCompiler {
    package struct Failure: Error, CustomStringConvertible {
        package let description: String
    }

    /// Type-checks files as one module that can import `CoreData` and `ModelGenCoreData`.
    package static func typeCheck(_ files: [URL], options: [String] = []) throws -> Subprocess {
        try SwiftCompiler.run(["-typecheck", "-module-name", "App"] + searchOptions.get() + options, files)
    }

    /// Type-checks `ModelGenCoreData` itself, bodies included.
    package static func typeCheckLibrary() throws -> Subprocess {
        try SwiftCompiler.run(
            ["-typecheck", "-module-name", "ModelGenCoreData"] + packageOptions + searchOptions.get(),
            SwiftCompiler.sources(in: "Sources/ModelGenCoreData"))
    }

    private static let packageOptions: [String] = ["-package-name", "modelgen"]

    #if canImport(CoreData)
        private static let standIn: [(name: String, path: String)] = []
        private static let objcOptions: [String] = []
    #else
        private static let standIn: [(name: String, path: String)] = [
            ("CoreData", "Tests/CoreDataStandIn"), ("SwiftUI", "Tests/SwiftUIStandIn"),
        ]
        private static let objcOptions: [String] = [
            "-Xfrontend", "-enable-objc-interop", "-Xfrontend", "-disable-objc-attr-requires-foundation-module",
        ]
    #endif

    /// Builds the modules, without their bodies, once in each run of the tests.
    private static let searchOptions: Result<[String], any Error> = Result {
        let folder = Project.products.appendingPathComponent("CoreDataModules")
        try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
        let options: [String] = ["-I", folder.path] + objcOptions
        let libraries: [String] = [
            "ModelGenSchema", "ModelGenPredicates", "ModelGenCoreDataModel", "ModelGenCoreDataHashes", "ModelGenQuery",
            "ModelGenCoding", "ModelGenCoreData",
        ]
        for (name, path) in standIn + libraries.map({ ($0, "Sources/\($0)") }) {
            let result = try SwiftCompiler.run(
                [
                    "-emit-module", "-module-name", name, "-emit-module-path",
                    folder.appendingPathComponent("\(name).swiftmodule").path,
                    "-Xfrontend", "-experimental-skip-all-function-bodies",
                ] + packageOptions + options, SwiftCompiler.sources(in: path))
            guard result.status == 0 else { throw Failure(description: "\(name) does not compile:\n\(result.errors)") }
        }
        return options
    }
}
