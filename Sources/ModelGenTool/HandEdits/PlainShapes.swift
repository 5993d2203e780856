import ModelGenCore
import ModelGenSchema

/// What plain Core Data output looks like for any model at all.
///
/// Such output has no schema, so the model that it came from is not known. What it has of an entity or a property that
/// has since gone is told by its shape: its words less its names. The shapes are learned by generating a specimen model
/// that has every kind of property.
struct PlainShapes {
    private var shapes: Set<[String]> = []
    private let classes: Set<String>
    private let isPlain: Bool
    /// What precedes a declaration, which is nothing for `internal`.
    private let level: [String]
    private let initializerStart: [String]?

    private static let methodVerbs: [String] = ["addTo", "removeFrom", "insertInto", "replace"]
    private static let keyIntroducers: Set<String> = ["_primitive", "_setPrimitive", "forKey", "entityName"]

    /// Each sentence that `PropertyDocumentation` adds to a comment.
    private let sentence: Regex<Substring> =
        #/
        (?:^|\s)(?:
            Required(?:\ and\ unique)? | Unique(?:\ together\ with\ `\w+`(?:\ and\ `\w+`)*)? | Not\ stored | May\ be\ empty
            | Optional
            | (?:No\ earlier\ than|No\ later\ than|Exactly|At\ least|At\ most|From\ \S+\ to)\ \S+?(?:\ characters?|\ members?)?
            | Defaults\ to\ (?:"(?:[^"\\]|\\.)*"|\S+?) | Must\ match\ `[^`]*` | Derived\ from\ `[^`]*`\ at\ each\ save
            | Deleting\ the\ [\w\ ]+\ (?:deletes\ (?:these|this)|leaves\ (?:these|this)\ untouched)
            | The\ [\w\ ]+\ cannot\ be\ deleted\ while\ (?:it\ has\ any|this\ is\ set) | The\ inverse\ is\ `[^`]*`
        )\.(?=\s|$)
        /#

    /// `classes` are those of the model, then or now.
    init(options: GeneratorOptions, classes: Set<String>) {
        var options = options
        (options.exclude, options.ownClasses, options.existingClasses) = ([], .named([]), [])
        isPlain = options.isPlain
        level = options.access == .internal ? [] : [options.access.rawValue]
        self.classes = classes.union(["Specimen", "Subspecimen"])
        let files = Generator.generate(ResolvedModel(checked: Self.specimen), options: options).files
        let pieces = files.flatMap { CodePiece.pieces(ofFile: Array($0.contents.utf8)) ?? [] }.flatMap(\.withMembers)
        initializerStart = pieces.first { $0.name == "init" }.map { Array($0.code.prefix { $0 != "," }) }
        for piece in pieces {
            shapes.formUnion(piece.facts.filter { $0 != piece.commentFact }.map { shape(of: $0, in: piece) })
        }
    }

    /// Whether some model gives this fact. `successor` is what takes the place of the piece in today's output.
    func explains(_ fact: CodePiece.Fact, of piece: CodePiece, among siblings: [CodePiece], successor: CodePiece?)
        -> Bool
    {
        if fact == piece.commentFact {
            let prose = prose(of: piece)
            return piece.declaration?.kind == .property && (prose.isEmpty || prose == successor.map(self.prose))
        }
        if piece.name == "init" { return isGeneratedInitializer(piece, among: siblings) }
        // Core Data implements these for any attribute, so people add them.
        guard !piece.name.hasPrefix("primitive") else { return false }
        // A property of the model has a comment. The `id` that `Identifiable` needs may have none.
        if isPlain, let property = piece.declaration, property.kind == .property, piece.comment.isEmpty,
            property.isManaged || property.name != "id"
        {
            return false
        }
        // With no other sign that the model has changed, another type may as well be a person's choice.
        if fact.part == .code, let successor, successor.comment == piece.comment { return false }
        return shapes.contains(shape(of: fact, in: piece))
    }

    /// The comment less the generator's sentences, which leaves the model's `doc`, or what a person wrote.
    private func prose(of piece: CodePiece) -> String {
        piece.comment.joined(separator: " ").replacing(sentence, with: "")
    }

    private func shape(of fact: CodePiece.Fact, in piece: CodePiece) -> [String] {
        let isMethod = piece.declaration?.kind == .function
        let verb = Self.methodVerbs.first { isMethod && piece.name.hasPrefix($0) && piece.name != $0 }
        let relationship = verb.map { String(piece.name.dropFirst($0.count)) }
        // `Identifiable` has its `id` made public at any level.
        let words = piece.name == "id" ? fact.words.replacing(["public"], with: level) : fact.words
        let code = words.indices.map { (index: Int) -> String in
            if index >= 1, words[index - 1] == "var" { return "<name>" }
            if index >= 2, Self.keyIntroducers.contains(words[index - 2]), words[index].hasPrefix("\"") {
                return "<key>"
            }
            if classes.contains(words[index]) { return "<class>" }
            return relationship.map { words[index].replacing($0, with: "<name>") } ?? words[index]
        }
        // Whether a property's type is optional must agree with its comment.
        let isRequired = piece.comment.contains { $0.hasPrefix("Required") }
        let hasValue = piece.comment.contains("Defaults") || piece.comment.contains("Derived")
        return code + (isRequired ? ["<required>"] : hasValue ? ["<default>"] : [])
    }

    /// The generated initializer takes just the required properties, and only assigns them.
    private func isGeneratedInitializer(_ piece: CodePiece, among siblings: [CodePiece]) -> Bool {
        guard let initializerStart, let parameters = piece.declaration?.parameters.dropFirst(), !parameters.isEmpty
        else { return false }
        let required = siblings.filter { $0.comment.contains { $0.hasPrefix("Required") } }
        guard required.allSatisfy({ property in parameters.contains { $0.label == property.name } }) else {
            return false
        }
        var expected = initializerStart.joined()
        for parameter in parameters {
            let isToMany = parameter.type.hasPrefix("Set<") || parameter.type.hasPrefix("[")
            if let property = siblings.first(where: { $0.name == parameter.label }) {
                guard isToMany || required.contains(where: { $0.name == property.name }),
                    [parameter.type, parameter.type + "?"].contains(property.declaration?.type)
                else { return false }
            }
            expected += ",\(parameter.label):\(parameter.type)" + (parameter.hasDefault ? "=[]" : "")
        }
        expected += "){self.init(context:context)" + parameters.map { "self.\($0.label)=\($0.label)" }.joined() + "}"
        return piece.code.joined().filter { $0 != "`" } == expected
    }

    private static var specimen: ModelDescription {
        var attributes: [AttributeDescription] = []
        var relationships: [RelationshipDescription] = []
        for number in 0..<32 {
            func isOn(_ bit: Int) -> Bool { number >> bit & 1 == 1 }
            for type in AttributeType.allCases where type != .composite {
                var attribute = AttributeDescription(name: "attribute\(attributes.count)", type: type)
                attribute.isOptional = isOn(0)
                attribute.traits.isReadOnly = isOn(1)
                attribute.traits.swiftName = isOn(2) ? attribute.name + "InSwift" : nil
                attribute.usesScalarValueType = isOn(3)
                // Only a comment shows the value, so it need not suit the type.
                attribute.defaultValue = isOn(4) ? .integer(0) : nil
                attribute.isTransient = type == .undefined
                attribute.customClassName = type == .transformable && isOn(3) ? "[String]" : nil
                attributes.append(attribute)
            }
            var link = RelationshipDescription(name: "link\(number)", destination: "Specimen", isToMany: number >= 16)
            link.isOptional = isOn(0)
            link.traits.isReadOnly = isOn(1)
            link.traits.swiftName = isOn(2) ? link.name + "InSwift" : nil
            link.isOrdered = link.isToMany && isOn(3)
            relationships.append(link)
        }
        var entity = EntityDescription(name: "Specimen")
        (entity.attributes, entity.relationships) = (attributes, relationships)
        var child = EntityDescription(name: "Subspecimen")
        child.parent = entity.name
        return ModelDescription(name: "Specimens", entities: [entity, child])
    }
}
