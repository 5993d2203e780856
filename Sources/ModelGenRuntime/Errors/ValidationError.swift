import Foundation

/// A save was refused because objects break the model's rules. Nothing was written.
public struct ValidationError: LocalizedError, Sendable, CustomStringConvertible {
    /// A kind of rule. It is not an enum, so that a later release can add to it.
    public struct Rule: Sendable, Hashable, CustomStringConvertible {
        /// The name of the rule.
        public let description: String

        /// A required property has no value.
        public static let required: Rule = Rule(description: "required")
        /// A value does not fit its attribute's type, or a transformable did not encode or decode.
        public static let type: Rule = Rule(description: "type")
        /// A number or a date is outside its bounds.
        public static let bounds: Rule = Rule(description: "bounds")
        /// A string is too short or too long.
        public static let length: Rule = Rule(description: "length")
        /// A string does not match its pattern.
        public static let pattern: Rule = Rule(description: "pattern")
        /// A to-many has too few or too many members.
        public static let count: Rule = Rule(description: "count")
        /// Two objects share a unique key.
        public static let unique: Rule = Rule(description: "unique")
        /// A deleted object still has members in a relationship whose delete rule is `deny`.
        public static let deny: Rule = Rule(description: "deny")
        /// An object of an abstract entity was inserted.
        public static let abstract: Rule = Rule(description: "abstract")
        /// A relationship was given a deleted object or one of another context, or an index out of range. Or an
        /// object was changed that no save can write any more.
        public static let link: Rule = Rule(description: "link")
        /// The object's own `validate()` threw.
        public static let custom: Rule = Rule(description: "custom")
    }

    /// One rule that one object breaks.
    public struct Failure: Sendable, CustomStringConvertible {
        /// The object.
        public let objectID: ManagedObjectID
        /// The name of its entity.
        public let entity: String
        /// The name of the property; for a unique key, the names joined by commas; nil for the object as a whole.
        public let property: String?
        /// The rule.
        public let rule: Rule
        /// What `validate()` or a transformable's encoder or decoder threw.
        public let underlyingError: (any Error)?
        /// The failure in words.
        public let description: String

        init(_ object: ManagedObject, _ property: String?, _ rule: Rule, _ message: String, error: (any Error)? = nil) {
            objectID = object.objectID
            entity = object.layout.name
            self.property = property
            self.rule = rule
            underlyingError = error
            description = entity + (property.map { ".\($0)" } ?? "") + ": " + message
        }
    }

    /// Every failure of the save.
    public let failures: [Failure]

    /// The first failures, one to a line.
    public var description: String { summary(of: failures.lazy.map(\.description)) }

    /// The same as `description`.
    public var errorDescription: String? { description }
}

/// The first lines and a count of the rest, since one bad import can fail a million times.
func summary(of lines: some Collection<String>) -> String {
    let shown = 50
    return lines.prefix(shown).joined(separator: "\n")
        + (lines.count > shown ? "\nand \(lines.count - shown) more" : "")
}
