import Foundation

/// The store could not be brought to the new model, and is as it was.
public struct MigrationError: LocalizedError, Sendable, CustomStringConvertible {
    /// The entities and properties in the way, spelled as `modelgen lock` takes them.
    public let subjects: [String]
    /// Each refusal with its reason and its remedy.
    public let description: String

    init(_ refusals: [(subject: String, reason: String)], remedy: String? = nil) {
        var seen: Set<String> = []
        subjects = refusals.map(\.subject).filter { seen.insert($0).inserted }
        let lines = ["The store was not migrated."] + refusals.map { "\($0.subject): \($0.reason)" }
        description = (lines + [remedy].compactMap { $0 }).joined(separator: "\n")
    }

    /// The same as `description`.
    public var errorDescription: String? { description }
}
