/// The bounds on input that keep parsers quick and recursion shallow.
package enum Limits {
    /// The size of one model file.
    package static let modelBytes: Int = 64 * 1024 * 1024
    /// Levels of nesting in JSON, predicates, composites, inheritance and templates.
    package static let depth: Int = 100
    /// The members of a composite with all those inside it unfolded, which can double with each level.
    package static let compositeMembers: Int = 10_000
}
