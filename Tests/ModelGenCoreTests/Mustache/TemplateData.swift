import Foundation
import ModelGenMustache

/// A template's data, as JSON gives it.
struct TemplateData: Decodable {
    private final class Object: MustacheScope {
        let members: [String: TemplateData]

        init(_ members: [String: TemplateData]) { self.members = members }

        func value(for name: MustacheTemplate.Name) -> MustacheValue? { members[name.text]?.value }
    }

    let value: MustacheValue

    init(from decoder: any Decoder) throws {
        let container = try decoder.singleValueContainer()
        if container.decodeNil() {
            value = .flag(false)
        } else if let flag = try? container.decode(Bool.self) {
            value = .flag(flag)
        } else if let text = try? container.decode(String.self) {
            value = .text(text)
        } else if let number = try? container.decode(Decimal.self) {
            value = .text(number.description)
        } else if let items = try? container.decode([TemplateData].self) {
            value = .list(items.map(\.value))
        } else {
            value = .scope(Object(try container.decode([String: TemplateData].self)))
        }
    }

    init(_ json: String) throws { self = try JSONDecoder().decode(Self.self, from: Data(json.utf8)) }

    func render(
        _ text: String, partials: [String: String] = [:], escaping: MustacheEscaping = .html
    ) throws(MustacheError) -> String {
        var compiled: [String: MustacheTemplate] = [:]
        for (name, text) in partials { compiled[name] = try MustacheTemplate(text, name: name, maximumDepth: 100) }
        var renderer = MustacheRenderer(partials: compiled, escaping: escaping, maximumDepth: 100, budget: 100_000)
        let template = try MustacheTemplate(text, name: "main", maximumDepth: 100)
        return String(decoding: try renderer.render(template, context: [value]), as: UTF8.self)
    }
}
