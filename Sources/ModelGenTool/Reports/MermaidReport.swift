import ModelGenCore
import ModelGenSchema

/// A model as a Mermaid class diagram, the one kind that shows inheritance as well as links.
package enum MermaidReport {
    /// Words that Mermaid's grammar takes for its own where a class name should stand.
    private static let keywords: Set<String> = [
        "class", "classDef", "classDiagram", "cssClass", "style", "namespace", "note", "link", "click", "call",
        "callback", "href", "direction", "o", "accTitle", "accDescr",
    ]

    /// Mermaid takes `direction`, white space and one of these for a statement, even inside words and across lines.
    private static let directions: [String] = ["TB", "BT", "LR", "RL"]

    package static func text(of model: ResolvedModel) -> String {
        let composites = model.description.composites
        var taken = keywords
        let lineEnds = model.entities.flatMap { [$0.name] + $0.ownRelationships.map(\.name) } + composites.map(\.name)
        let unsafeStarts = lineEnds.contains { $0.trimmed.hasSuffix("direction") } ? directions : []
        func identifier(for name: String) -> String {
            var identifier = String(name.map { $0.isASCII && ($0.isLetter || $0.isNumber) ? $0 : "_" })
            if identifier.first?.isLetter != true || unsafeStarts.contains(where: identifier.hasPrefix) {
                identifier = "E" + identifier
            }
            while !taken.insert(identifier).inserted { identifier += "_" }
            return identifier
        }
        let identifiers = model.entities.map { identifier(for: $0.name) }
        var lines: [String] = []
        for (entity, identifier) in zip(model.entities, identifiers) {
            let note = entity.description.isAbstract ? "abstract" : nil
            lines += box(identifier, name: entity.name, note: note, entity.description.attributes)
        }
        for composite in composites {
            lines += box(identifier(for: composite.name), name: composite.name, note: "composite", composite.attributes)
        }
        for entity in model.entities {
            if let parent = entity.parent {
                lines.append("\(identifiers[parent.index]) <|-- \(identifiers[entity.index])")
            }
            for link in entity.ownRelationships {
                let from = identifiers[entity.index]
                let to = identifiers[link.destination.index]
                guard let inverse = link.inverse, inverse !== link else {
                    lines.append("\(from) --> \"\(count(of: link))\" \(to) : \(label(link.name))")
                    continue
                }
                // A pair is one line, drawn from whichever side comes first.
                guard (entity.index, link.slot) < (inverse.owner.index, inverse.slot) else { continue }
                let names = "\(label(link.name)) / \(label(inverse.name))"
                lines.append("\(from) \"\(count(of: inverse))\" -- \"\(count(of: link))\" \(to) : \(names)")
            }
        }
        return "classDiagram\n" + lines.map { "    \($0)\n" }.joined()
    }

    private static func box(_ identifier: String, name: String, note: String?, _ attributes: [AttributeDescription])
        -> [String]
    {
        let title = "class \(identifier)" + (identifier == name ? "" : "[\"\(label(name))\"]")
        let members: [String] =
            (note.map { ["<<\($0)>>"] } ?? [])
            + attributes.map {
                "\(label($0.name)): \(label($0.compositeName ?? $0.type.rawValue))\($0.isOptional ? "?" : "")"
            }
        return members.isEmpty ? [title] : [title + " {"] + members.map { "    " + $0 } + ["}"]
    }

    private static func count(of link: ResolvedRelationship) -> String {
        guard link.isToMany else { return link.isOptional ? "0..1" : "1" }
        let least = link.isOptional ? 0 : link.description.minCount ?? 0
        return link.description.maxCount.map { "\(least)..\($0)" } ?? (least == 0 ? "*" : "\(least)..*")
    }

    /// Most punctuation means something to Mermaid.
    private static func label(_ text: String) -> String {
        let plain = String(text.map { $0.isLetter || $0.isNumber || $0 == " " ? $0 : "_" })
        return plain.replacing("direction ", with: "direction_")
    }
}
