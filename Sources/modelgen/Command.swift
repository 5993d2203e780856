/// What modelgen can be asked to do.
enum Command: String, CaseIterable {
    case generate, check, lint, describe, convert, diff, lock, `init`, adopt, templates
    /// One model for the build plugin. It is no part of the public command line.
    case buildStep = "build-step"

    static var listed: [Command] { allCases.filter { $0 != .buildStep } }

    /// The names of its operands. An optional one stands in brackets.
    var operands: [String] {
        switch self {
        case .generate, .check, .adopt, .lint: ["[MODEL]"]
        case .lock: ["[MODEL]"]
        case .describe: ["MODEL"]
        case .convert: ["MODEL", "OUT"]
        case .diff: ["OLD", "NEW"]
        case .`init`: []
        case .templates: ["DIR"]
        case .buildStep: ["MODEL", "FILE"]
        }
    }

    var flags: [Flag] {
        let generating: [Flag] = [.backend, .style, .plain, .snapshots, .access, .modelVersion, .name, .templates]
        return switch self {
        case .generate, .check: [.output] + generating + [.singleFile, .adopt, .config, .quiet]
        case .lint: [.strict] + generating + [.config, .quiet]
        case .describe: [.format, .modelVersion, .name]
        case .convert: [.addVersion, .modelVersion, .name, .quiet]
        case .diff: [.allow, .quiet]
        case .lock: [.config, .quiet]
        case .`init`: [.name, .backend, .quiet]
        case .adopt: [.sources, .dryRun]
        case .templates: [.quiet]
        case .buildStep: [.config, .entry, .planned, .userClasses, .sourceList]
        }
    }
}

enum Flag: String, CaseIterable {
    case output, backend, style, plain, snapshots, access, name, templates, adopt, config, quiet, strict, format, allow
    case modelVersion = "model-version"
    case singleFile = "single-file"
    case addVersion = "add-version"
    case sources
    case dryRun = "dry-run"
    /// For the build plugin: which of the configuration's models is meant, the paths that the configuration named when
    /// the build was planned, the classes that have their own files, and a file that lists the target's sources.
    case entry, planned
    case userClasses = "user-classes"
    case sourceList = "source-list"

    var spelling: String { "--" + rawValue }

    var shortSpelling: String? { self == .output ? "-o" : self == .quiet ? "-q" : nil }

    /// What stands for its value in help; nil where it takes none.
    var placeholder: String? {
        switch self {
        case .plain, .snapshots, .singleFile, .adopt, .quiet, .strict, .dryRun: nil
        case .sources: "PATH"
        case .output, .templates: "DIR"
        case .config, .sourceList: "FILE"
        case .allow: "NAMES"
        case .name, .modelVersion, .addVersion, .entry, .planned, .userClasses: "NAME"
        case .backend: "runtime|coredata"
        case .style: "swift|xcode"
        case .access: "internal|package|public"
        case .format: "text|json|mermaid|hashes"
        }
    }
}
