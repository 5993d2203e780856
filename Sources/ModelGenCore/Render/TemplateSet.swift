import ModelGenMustache
import ModelGenSchema

/// The templates that files are made of. All others are partials.
enum FilePart: String, CaseIterable {
    case imports, schema, `class`, properties

    /// The outlines of the context that it is rendered in.
    var outlines: [ContextOutline] {
        switch self {
        case .imports: [TemplateContext.model.outline, TemplateContext.file.outline]
        case .schema: [TemplateContext.model.outline]
        case .class, .properties: [TemplateContext.model.outline, TemplateContext.entity.outline]
        }
    }
}

/// The built-in templates with the user's in their place, parsed, and what is wrong with the user's.
///
/// It never throws, so that one run shows every fault. Where `diagnostics` has no error, each partial that a template
/// includes exists.
struct TemplateSet {
    /// By the file's name less `.mustache`.
    private(set) var templates: [String: MustacheTemplate] = [:]
    private(set) var diagnostics: [Diagnostic] = []
    private let custom: [String: GeneratorOptions.Template]

    init(custom: [String: GeneratorOptions.Template]) {
        self.custom = custom
        let sources = BuiltInTemplates.all.merging(custom.mapValues(\.text)) { $1 }
        for (name, text) in sources.sorted(by: { $0.key < $1.key }) {
            // The output must not depend on the line ends with which the templates were checked out.
            let text = String(decoding: text.utf8.filter { $0 != .carriageReturn }, as: UTF8.self)
            do {
                templates[name] = try MustacheTemplate(text, name: name, maximumDepth: Limits.depth)
            } catch {
                diagnostics.append(diagnostic(for: error))
            }
        }
        guard diagnostics.isEmpty, !custom.isEmpty else { return }
        checkPartials()
        checkNames()
    }

    func diagnostic(for error: MustacheError) -> Diagnostic {
        .error(error.message, at: position(error.template, line: error.line))
    }

    private func position(_ template: String, line: Int) -> SourcePosition {
        SourcePosition(file: custom[template]?.path ?? "\(template).mustache", line: line)
    }

    /// Reports a partial that does not exist, and a template of the user's that nothing uses.
    private mutating func checkPartials() {
        var used = Set(BuiltInTemplates.all.keys)
        for name in custom.keys.sorted() {
            for partial in Self.partials(in: templates[name]?.nodes ?? []) {
                used.insert(partial.name)
                guard templates[partial.name] == nil else { continue }
                let hint = Suggestion.hint(for: partial.name, among: templates.keys)
                diagnostics.append(
                    .error("no template named '\(partial.name)'\(hint)", at: position(name, line: partial.line)))
            }
        }
        for name in custom.keys.sorted() where !used.contains(name) {
            let hint = Suggestion.hint(for: name, among: BuiltInTemplates.all.keys)
            diagnostics.append(
                .warning("this replaces no template, and none includes it\(hint)", at: position(name, line: 0)))
        }
    }

    private mutating func checkNames() {
        let roots = FilePart.allCases.map { ($0.rawValue, $0.outlines) }
        for miss in TemplateChecker.misses(in: templates, from: roots) where custom[miss.template] != nil {
            diagnostics.append(.warning(miss.message, at: position(miss.template, line: miss.line)))
        }
    }

    private static func partials(in nodes: [MustacheTemplate.Node]) -> [MustacheTemplate.Partial] {
        nodes.flatMap { node -> [MustacheTemplate.Partial] in
            switch node {
            case .partial(let partial): [partial]
            case .section(_, let body), .invertedSection(_, let body): partials(in: body)
            case .text, .variable: []
            }
        }
    }
}
