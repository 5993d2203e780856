import Foundation

/// Compiles Swift as an app would, against the modules that were built with the tests.
///
/// A test target that uses it must depend on `ModelGenRuntime`.
package enum SwiftCompiler {
    /// Swift 6 mode, in one process, with any warning a failure.
    package static let strictOptions: [String] = [
        "-swift-version", "6", "-warnings-as-errors", "-whole-module-optimization", "-diagnostic-style", "llvm",
    ]

    /// Where the runtime's modules are found.
    package static let runtimeOptions: [String] = [
        "-I", Project.products.appendingPathComponent("Modules").path,
        "-I", Project.file("Sources/CModelGenSQLite").path,
    ]

    /// Type-checks files as one module that can import `ModelGenRuntime`.
    package static func typeCheck(_ files: [URL], options: [String] = []) throws -> Subprocess {
        try run(["-typecheck", "-module-name", "App"] + runtimeOptions + options, files)
    }

    /// Builds a program that is linked with the runtime. One of the files is `main.swift`.
    package static func build(_ files: [URL], to program: URL, options: [String] = []) throws -> Subprocess {
        let objects: [String] = ["Schema", "Predicates", "Changes", "Query", "Coding", "Runtime"]
            .flatMap { objectFiles(of: "ModelGen" + $0) }
        return try run(["-module-name", "App", "-o", program.path] + runtimeOptions + options + objects, files)
    }

    package static func run(_ options: [String], _ files: [URL]) throws -> Subprocess {
        try Subprocess.run("swiftc", strictOptions + options + files.map(\.path))
    }

    /// The Swift files in a folder of the checkout, and in the folders inside it.
    package static func sources(in path: String) -> [URL] {
        let folder = Project.file(path)
        let names = (try? FileManager.default.subpathsOfDirectory(atPath: folder.path)) ?? []
        return names.filter { $0.hasSuffix(".swift") }.sorted().map { folder.appendingPathComponent($0) }
    }

    /// By way of the sources, since the build folder keeps the objects of files that have been removed.
    private static func objectFiles(of module: String) -> [String] {
        sources(in: "Sources/\(module)").map {
            Project.products.appendingPathComponent("\(module).build/\($0.lastPathComponent).o").path
        }
    }
}
