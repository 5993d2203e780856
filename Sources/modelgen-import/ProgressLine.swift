import Foundation

/// One line of a terminal that shows how far the import is. It writes nothing where standard error is no terminal.
struct ProgressLine: Sendable {
    private let isShown: Bool = isatty(STDERR_FILENO) == 1

    func show(_ stage: String, _ fraction: Double) { replace(with: "\(stage) \(Int(fraction * 100))%") }

    func clear() { replace(with: "") }

    private func replace(with text: String) {
        // Progress that cannot be shown is no reason to stop.
        if isShown { try? FileHandle.standardError.write(contentsOf: Data("\r\u{1B}[K\(text)".utf8)) }
    }
}
