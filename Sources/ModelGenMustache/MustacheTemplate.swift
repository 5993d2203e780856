/// A parsed template: a tree of text and tags, which `MustacheRenderer` fills and which a caller can walk to check it.
package struct MustacheTemplate: Sendable {
    /// One part of a dotted name. Rendering looks names up millions of times, so it carries a digest of its text, by
    /// which unequal names are told apart quickly.
    package struct Name: Sendable, Equatable {
        package let digest: Int
        package let text: String

        package init(_ text: String) {
            self.digest = text.hashValue
            self.text = text
        }
    }

    /// A tag that names a value.
    package struct Tag: Sendable {
        /// The parts of the dotted name; none for `.`.
        package let path: [Name]
        package let line: Int
    }

    /// A tag that includes another template.
    package struct Partial: Sendable {
        package let name: String
        /// The blanks before a tag that stands alone on its line, which go before each line of the partial.
        let indentation: [UInt8]?
        package let line: Int
    }

    package enum Node: Sendable {
        /// UTF-8 that ends with its line at the latest. The indentation of an enclosing partial goes before the text
        /// that starts a line, which is empty where the line starts with a tag.
        case text([UInt8], startsLine: Bool)
        case variable(Tag, isEscaped: Bool)
        case section(Tag, [Node])
        case invertedSection(Tag, [Node])
        case partial(Partial)
    }

    package let name: String
    package let nodes: [Node]

    /// Parses `text`, in which sections may nest `maximumDepth` levels deep.
    package init(_ text: String, name: String, maximumDepth: Int) throws(MustacheError) {
        var parser = MustacheParser(source: Array(text.utf8), name: name, maximumDepth: maximumDepth)
        self.name = name
        self.nodes = try parser.parse()
    }
}
