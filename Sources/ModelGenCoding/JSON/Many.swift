/// An array of managed objects that is decoded as a whole: with its look-ups in batches, and all or nothing.
///
/// A plain array works too, but decodes each element alone. An identity that the JSON repeats is the same object in
/// each of its places.
public struct Many<Element: ManagedCodable>: RandomAccessCollection, MutableCollection, RangeReplaceableCollection {
    private var elements: [Element]

    /// Makes an empty collection.
    public init() {
        elements = []
    }

    /// Zero.
    public var startIndex: Int { 0 }

    /// The number of objects.
    public var endIndex: Int { elements.count }

    /// The object at a position.
    public subscript(position: Int) -> Element {
        get { elements[position] }
        set { elements[position] = newValue }
    }

    /// Replaces some of the objects with others. No context changes.
    public mutating func replaceSubrange(_ range: Range<Int>, with objects: some Collection<Element>) {
        elements.replaceSubrange(range, with: objects)
    }
}

extension Many: Codable {
    /// Finds or inserts the objects of an array, and updates them.
    public init(from decoder: any Decoder) throws {
        elements = try JSONImporter.objects(of: Element.self, from: decoder, isArray: true)
    }

    /// Writes the objects as an array.
    public func encode(to encoder: any Encoder) throws {
        try JSONExporter.withCurrent { exporter in
            exporter.expect(elements)
            try elements.encode(to: encoder)
        }
    }
}

extension Many: ExpressibleByArrayLiteral, CustomStringConvertible {
    /// Makes a collection of these objects.
    public init(arrayLiteral elements: Element...) {
        self.elements = elements
    }

    /// The objects as an array would show them.
    public var description: String { elements.description }
}

extension Many: Equatable where Element: Equatable {}

extension Many: Hashable where Element: Hashable {}
