import Foundation

/// Where the checkout and the things built from it are.
package enum Project {
    private final class Marker {}

    /// The folder that holds Package.swift.
    package static let root: URL = URL(fileURLWithPath: #filePath).resolvingSymlinksInPath()
        .deletingLastPathComponent().deletingLastPathComponent().deletingLastPathComponent()

    /// The folder of the products that were built with the running tests, such as `.build/debug`.
    package static let products: URL = {
        let bundle = Bundle(for: Marker.self).bundleURL
        return bundle.pathExtension == "xctest" ? bundle.deletingLastPathComponent() : bundle
    }()

    /// The path of a built executable. The test target must depend on it.
    package static func executable(_ name: String) -> String { products.appendingPathComponent(name).path }

    package static func file(_ path: String) -> URL { root.appendingPathComponent(path) }
}
