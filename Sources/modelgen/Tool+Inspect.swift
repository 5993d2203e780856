import ModelGenCore
import ModelGenSchema

/// The commands that work on a model and generate no code.
extension Tool {
    private enum Format: String, CaseIterable {
        case text, json, mermaid, hashes
    }

    mutating func lint() throws(ToolError) -> Status {
        var advice: [Diagnostic] = []
        for job in try arguments.jobs() {
            guard let model = try pipeline.model(of: job) else { continue }
            // Names and predicates are judged as the code is generated.
            let sources = try pipeline.sources(of: job)
            _ = try pipeline.files(of: model, for: job, sources: sources)
            // What the back end has already reported is not repeated as advice.
            let reported = Set(pipeline.diagnostics.map { Diagnostic.warning($0.message, at: $0.position) })
            advice += Linter.diagnostics(for: model).filter { !reported.contains($0) }
            let checker = SourceChecker(job: job, model: model, sources: sources)
            advice += try checker.errors + checker.advice()
        }
        reportPipeline()
        Self.report(advice)
        let all = pipeline.diagnostics + advice
        let errors = all.count { $0.severity == .error }
        try conclude("Found \(errors.counted("error")) and \((all.count - errors).counted("warning")).")
        return errors > 0 || (arguments.has(.strict) && !all.isEmpty) ? .found : .done
    }

    mutating func describe() throws(ToolError) -> Status {
        let format: Format = try arguments.choice(.format) ?? .text
        guard let model = try pipeline.model(of: arguments.jobs()[0]) else { return .found }
        reportPipeline()
        switch format {
        case .text: try Self.print(TextReport.text(of: model))
        case .json: try Self.print(ModelJSON.write(model.description))
        case .mermaid: try Self.print(MermaidReport.text(of: model))
        case .hashes: try Self.print(HashReport.text(of: model))
        }
        return .done
    }

    mutating func convert() throws(ToolError) -> Status {
        guard let model = try pipeline.model(of: arguments.jobs()[0]) else { return .found }
        reportPipeline()
        let path = FilePath(arguments.operands[1])
        let version = arguments[.addVersion]
        let errors = try Conversion.write(model.description, to: path, version: version)
        Self.report(errors)
        guard errors.isEmpty else { return .found }
        try conclude(version.map { "Added '\($0)' to \(path) as its current version." } ?? "Wrote \(path).")
        return .done
    }

    mutating func diff() throws(ToolError) -> Status {
        let old = try pipeline.model(of: Job(modelPath: FilePath(arguments.operands[0])))
        let new = try pipeline.model(of: Job(modelPath: FilePath(arguments.operands[1])))
        guard let old, let new else { return .found }
        reportPipeline()
        let changes = ModelChange.between(
            old, new, swiftTypes: (TransformableTypes.of(old), TransformableTypes.of(new)))
        let risks: [(risk: ModelChange.Risk, name: String)] = [
            (.safe, "safe"), (.losesData, "loses data"), (.cannotBeInferred, "cannot be inferred"),
        ]
        var counts: [String] = []
        for (risk, name) in risks {
            let group = changes.filter { $0.risk == risk }
            if !group.isEmpty { counts.append("\(name): \(group.count)") }
            if risk == .safe, arguments.has(.quiet) { continue }
            try Self.print(group.map { "\(name): \($0.subject): \($0.message)\n" }.joined())
        }
        // As with diff(1), equal models print nothing.
        if !changes.isEmpty { try conclude("\(changes.count.counted("change")) (\(counts.joined(separator: ", "))).") }
        let allowed = (arguments[.allow] ?? "").split { $0 == "," || $0 == " " }.map(String.init)
        return changes.allSatisfy { $0.risk == .safe || allowed.contains($0.subject) } ? .done : .found
    }
}
