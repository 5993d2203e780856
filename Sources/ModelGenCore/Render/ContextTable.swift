import ModelGenMustache

/// The names that a template can use inside one kind of section, without their values. `TemplateChecker` reads it.
final class ContextOutline: Sendable {
    /// What the section stands for, as a message says it: "a property".
    let subject: String
    /// For each name, the outline of the section that it opens; nil for text and flags, which bring no names of their own.
    /// The dictionary is nil where any name can have a value, as in `userInfo`.
    let names: [String: ContextOutline?]?

    init(subject: String, names: [String: ContextOutline?]?) {
        self.subject = subject
        self.names = names
    }
}

/// How a template reads one kind of plan: each name, with the function that gives its value.
///
/// The same table serves rendering and the check of a user's templates, so the two cannot disagree on which names exist
/// where. A value is worked out only when a template asks for it.
final class ContextTable<Plan>: Sendable {
    struct Entry: Sendable {
        /// The outline of the section that it opens, if that has names of its own.
        var outline: ContextOutline?
        /// Nil sends the search on to the enclosing section.
        let value: @Sendable (Plan) -> MustacheValue?

        /// Nil is empty text.
        static func text(_ read: @escaping @Sendable (Plan) -> String?) -> Entry {
            Entry { .text(read($0) ?? "") }
        }

        static func flag(_ read: @escaping @Sendable (Plan) -> Bool) -> Entry {
            Entry { .flag(read($0)) }
        }

        static func texts(_ read: @escaping @Sendable (Plan) -> [String]) -> Entry {
            Entry { .list(read($0).map(MustacheValue.text)) }
        }

        /// Nil is false.
        static func object<Inner>(_ table: ContextTable<Inner>, _ read: @escaping @Sendable (Plan) -> Inner?) -> Entry {
            Entry(outline: table.outline) { read($0).map(table.scope(of:)) ?? .flag(false) }
        }

        static func list<Inner>(_ table: ContextTable<Inner>, _ read: @escaping @Sendable (Plan) -> [Inner]) -> Entry {
            Entry(outline: table.outline) { .list(read($0).map(table.scope(of:))) }
        }

        /// An object in which any name can have a value.
        static func open(_ subject: String, _ read: @escaping @Sendable (Plan) -> any MustacheScope) -> Entry {
            Entry(outline: ContextOutline(subject: subject, names: nil)) { .scope(read($0)) }
        }
    }

    private final class Scope: MustacheScope {
        private let plan: Plan
        private let entries: [String: Entry]

        init(plan: Plan, entries: [String: Entry]) {
            self.plan = plan
            self.entries = entries
        }

        func value(for name: String) -> MustacheValue? { entries[name]?.value(plan) }
    }

    let outline: ContextOutline
    private let entries: [String: Entry]

    init(_ subject: String, _ entries: [String: Entry]) {
        self.outline = ContextOutline(subject: subject, names: entries.mapValues(\.outline))
        self.entries = entries
    }

    func scope(of plan: Plan) -> MustacheValue { .scope(Scope(plan: plan, entries: entries)) }
}
