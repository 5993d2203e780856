import ModelGenSchema

/// Gathers what the steps of reading or planning a model have to report, so that one run shows every problem.
final class DiagnosticCollector {
    private(set) var diagnostics: [Diagnostic] = []

    func add(_ found: [Diagnostic]) {
        diagnostics += found
    }

    func warning(_ message: String, at origin: Origin) {
        diagnostics.append(.warning(message, at: origin.position))
    }

    func error(_ message: String, at origin: Origin) {
        diagnostics.append(.error(message, at: origin.position))
    }
}
