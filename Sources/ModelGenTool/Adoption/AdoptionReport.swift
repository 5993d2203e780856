import ModelGenCore
import ModelGenSchema

/// Tells the user what an adoption changes, and what is left for them to do.
package enum AdoptionReport {
    package static func text(of adoption: Adoption, isDryRun: Bool) -> String {
        guard !adoption.edits.isEmpty || !adoption.removals.isEmpty else {
            return "Nothing to change: \(adoption.models.map(\.job.modelPath.string).listed) adopted already.\n"
        }
        let created = adoption.edits.filter { $0.original == nil && $0.path.name.hasSuffix(SwiftFile.suffix) }.map(
            \.path)
        let count = (adoption.edits.count + adoption.removals.count).counted("file")
        let paragraphs =
            adoption.models.flatMap(paragraphs(of:)) + [
                list("Removed, as no longer generated", adoption.removals.map(\.string)),
                list(
                    "Add to the Xcode target, unless a package or a synchronized folder holds them",
                    (created + adoption.models.flatMap(\.unbuiltFiles)).sorted().map(\.string)),
                isDryRun ? "This was a dry run. Without --dry-run, \(count) would change." : "Changed \(count).",
            ]
        return paragraphs.compactMap { $0 }.joined(separator: "\n\n") + "\n"
    }

    private static func paragraphs(of adoption: ModelAdoption) -> [String?] {
        let options = adoption.job.options
        let generated = adoption.takeovers.reduce(0) { $0 + $1.dropped.count }
        let codegen = adoption.codegenTurnedOff.filter(\.isGeneratedByXcode).map(\.name)
        let moves = adoption.takeovers.compactMap { takeover in
            takeover.destination.map {
                "\($0): "
                    + (takeover.movedTitles.isEmpty
                        ? "comments or imports" : takeover.movedTitles.joined(separator: ", "))
            }
        }
        let accepted = adoption.mismatches.filter { adoption.job.accepted.contains($0.key) }
        let others = adoption.mismatches.filter { !adoption.job.accepted.contains($0.key) }
        return [
            "\(adoption.job.modelPath): \(options.style.rawValue) style, \(options.access.rawValue) access. "
                + "\(generated.counted("declaration")) of yours taken over; \(adoption.byHandCount) left by hand.",
            list("Taken over", adoption.takeovers.map(\.file.path.string)),
            list("Moved, word for word, to", moves),
            list("Xcode's Codegen turned off for", codegen),
            list("Left out, under \"exclude\"", adoption.exclusions.map { "\($0.entity): \($0.reason)" }),
            list(
                "Mismatches with the model, listed under \"accepted\" until you mend them",
                accepted.map { "\($0.position): \($0.message)" }),
            list("Mismatches with the model, which check reports", others.map { "\($0.position): \($0.message)" }),
        ]
    }

    /// Nil where there is nothing to list.
    private static func list(_ heading: String, _ lines: [String]) -> String? {
        lines.isEmpty ? nil : heading + ":" + lines.map { "\n  " + $0 }.joined()
    }
}
