#if canImport(FoundationEssentials)
    import FoundationEssentials
#else
    import Foundation
#endif

/// The type of a variable, or of one side of a comparison.
package enum PredicateType: CustomStringConvertible {
    case attribute(ResolvedAttribute)
    case entity(ResolvedEntity)
    case plain(AttributeType)

    /// Nil for an object.
    package var type: AttributeType? {
        switch self {
        case .attribute(let attribute): attribute.type
        case .entity: nil
        case .plain(let type): type
        }
    }

    package var description: String {
        switch self {
        case .attribute(let attribute): "\(attribute.qualifiedName) (\(attribute.type))"
        case .entity(let entity): "an object of \(entity.name)"
        case .plain(let type): "a value of type \(type)"
        }
    }

    package func isComparable(with other: Self) -> Bool {
        if case .entity(let first) = self, case .entity(let second) = other { return first.root === second.root }
        return type == other.type || (type?.isNumber == true && other.type?.isNumber == true)
    }

    /// Core Data ignores text options on anything but text.
    func filter(_ options: TextOptions) -> TextOptions { type == .string ? options : [] }

    func convert(_ constant: Constant) throws(ModelError) -> Constant {
        guard case .value(let value) = constant, !value.isNull else {
            if case .object = constant, type != nil { throw ModelError("\(self) cannot be compared with an object") }
            return constant
        }
        var converted: StoredValue? = type.flatMap(value.converted(to:))
        // The format has no literal for a UUID or a URL, and Xcode writes a Boolean as 0 or 1.
        switch (value, type) {
        case (.string(let text), .uuid): converted = UUID(uuidString: text).map(StoredValue.uuid)
        case (.string(let text), .url): converted = URL(string: text).map(StoredValue.url)
        case (.integer(0), .bool), (.integer(1), .bool): converted = .bool(value == .integer(1))
        case (.bool(let flag), let type?) where type.isNumber:
            converted = StoredValue.integer(flag ? 1 : 0).converted(to: type)
        case (_, let type?) where type.isNumber && converted == nil:
            // `count > 2.5` has a meaning although no integer is 2.5.
            converted = value.converted(to: .int64) ?? value.converted(to: .double)
        default: break
        }
        guard let converted else { throw ModelError("\(self) cannot be compared with \(value)") }
        return .value(converted)
    }
}
