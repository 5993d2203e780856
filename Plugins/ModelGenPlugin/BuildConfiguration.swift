import Foundation

/// What the build plugin must know of a `modelgen.json` to declare its commands' inputs and outputs.
///
/// `Configuration`, in ModelGenCore, is the real reader, and judges the whole file when the command runs. A plugin can
/// import no library, and cannot run a tool that is built from source while it plans, so it needs this one of its own.
/// `BuildConfigurationTests` compiles this file too, and holds the two readers equal.
struct BuildConfiguration {
    /// One entry of the key `models`.
    struct Model {
        let url: URL
        let name: String?
        /// Its own folder of templates, or else that of the top level.
        let templates: URL?
    }

    struct ReadError: Error {
        let file: URL
        let message: String
    }

    private struct Keys: Decodable {
        struct Entry: Decodable {
            let path: String
            let name: String?
            let templates: String?
        }

        let models: [Entry]?
        let templates: String?
    }

    let models: [Model]
    /// The folder of templates at the top level.
    let templates: URL?

    init(contentsOf file: URL) throws {
        let data = try Data(contentsOf: file)
        let decoder = JSONDecoder()
        decoder.allowsJSON5 = true
        let keys: Keys
        do {
            keys = try decoder.decode(Keys.self, from: data)
        } catch let error as DecodingError {
            throw ReadError(file: file, message: Self.message(for: error))
        }
        func resolve(_ path: String) -> URL {
            URL(fileURLWithPath: path, relativeTo: file.deletingLastPathComponent()).standardizedFileURL
        }
        templates = keys.templates.map(resolve)
        models = (keys.models ?? []).map {
            Model(url: resolve($0.path), name: $0.name, templates: ($0.templates ?? keys.templates).map(resolve))
        }
    }

    private static func message(for error: DecodingError) -> String {
        func name(_ path: [any CodingKey]) -> String {
            let parts = path.map { $0.intValue.map { "[\($0)]" } ?? "." + $0.stringValue }
            return path.isEmpty ? "the top level" : "'\(parts.joined().dropFirst())'"
        }
        switch error {
        case .keyNotFound(let key, let context):
            return "\(name(context.codingPath + [key])) is missing"
        case .typeMismatch(_, let context), .valueNotFound(_, let context):
            return "\(name(context.codingPath)) has the wrong type"
        case .dataCorrupted:
            return "this is not valid JSON"
        @unknown default:
            return String(describing: error)
        }
    }
}
