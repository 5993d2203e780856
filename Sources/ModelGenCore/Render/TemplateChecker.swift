import ModelGenMustache
import ModelGenSchema

/// Finds the names in templates that lead nowhere, for which Mustache would print nothing.
///
/// It follows the templates as rendering would, but through every section and with outlines in place of values. A partial
/// can be included from several places, so a name is reported only if it has a value in none of them.
struct TemplateChecker {
    /// A name in a template that the context lacks where it stands.
    struct Miss {
        let template: String
        let line: Int
        let message: String
    }

    private struct Place: Hashable {
        let template: String
        let line: Int
        let path: [String]
    }

    private struct Visit: Hashable {
        let template: String
        let outlines: Set<ObjectIdentifier>
    }

    private let templates: [String: MustacheTemplate]
    private var visited: Set<Visit> = []
    private var found: Set<Place> = []
    private var misses: [Place: String] = [:]
    /// The templates still to walk. A queue, since partials can include each other in chains of any length.
    private var pending: [(template: String, outlines: [ContextOutline])]

    /// `roots` are the templates that files are made of, each with the outlines that it starts in.
    static func misses(
        in templates: [String: MustacheTemplate], from roots: [(template: String, outlines: [ContextOutline])]
    ) -> [Miss] {
        var checker = TemplateChecker(templates: templates, pending: roots)
        while let (name, outlines) = checker.pending.popLast() {
            let visit = Visit(template: name, outlines: Set(outlines.map(ObjectIdentifier.init)))
            guard let template = templates[name], checker.visited.insert(visit).inserted else { continue }
            checker.walk(template.nodes, of: name, in: outlines)
        }
        return checker.misses.filter { !checker.found.contains($0.key) }
            .map { Miss(template: $0.template, line: $0.line, message: $1) }
            .sorted { ($0.template, $0.line, $0.message) < ($1.template, $1.line, $1.message) }
    }

    private init(templates: [String: MustacheTemplate], pending: [(template: String, outlines: [ContextOutline])]) {
        self.templates = templates
        self.pending = pending
    }

    /// `outlines` are those of the open sections, innermost last.
    private mutating func walk(_ nodes: [MustacheTemplate.Node], of template: String, in outlines: [ContextOutline]) {
        for node in nodes {
            switch node {
            case .text:
                break
            case .variable(let tag, _):
                _ = resolve(tag, of: template, in: outlines)
            case .section(let tag, let body):
                // The body of a section that is never rendered would only repeat the warning.
                guard let inner = resolve(tag, of: template, in: outlines) else { break }
                walk(body, of: template, in: inner)
            case .invertedSection(let tag, let body):
                _ = resolve(tag, of: template, in: outlines)
                walk(body, of: template, in: outlines)
            case .partial(let partial):
                pending.append((partial.name, outlines))
            }
        }
    }

    /// The outlines inside a section of this name; nil if it has no value here.
    private mutating func resolve(
        _ tag: MustacheTemplate.Tag, of template: String, in outlines: [ContextOutline]
    ) -> [ContextOutline]? {
        let place = Place(template: template, line: tag.line, path: tag.path.map(\.text))
        var candidates = outlines
        var opened: ContextOutline?
        for name in tag.path {
            guard let owner = candidates.last(where: { $0.has(name) }) else {
                misses[place] = Self.message(forMissing: name)
                return nil
            }
            opened = owner.section(named: name)
            candidates = opened.map { [$0] } ?? []
        }
        found.insert(place)
        return opened.map { opened in outlines.filter { $0 !== opened } + [opened] } ?? outlines
    }

    private static func message(forMissing name: MustacheTemplate.Name) -> String {
        let owners = TemplateContext.outlines.filter { $0.has(name) }
        guard owners.isEmpty else {
            return "the context has no '\(name.text)' here; it belongs to "
                + owners.map(\.subject).joined(separator: " or ")
        }
        return "the context has no '\(name.text)'"
            + Suggestion.hint(for: name.text, among: TemplateContext.names.sorted())
    }
}
