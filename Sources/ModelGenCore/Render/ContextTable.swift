import ModelGenMustache

/// The names that a template can use inside one kind of section, without their values. `TemplateChecker` reads it.
final class ContextOutline: Sendable {
    /// What the section stands for, as a message says it: "a property".
    let subject: String
    /// Whether any name can have a value in it, as in `userInfo`.
    let isOpen: Bool
    let names: [MustacheTemplate.Name]
    /// Those of `names`, in a list of their own, which is quick to search.
    private let digests: [Int]
    /// For each name, the outline of the section that it opens; nil for text and flags, which bring no names of their own.
    private let sections: [ContextOutline?]

    init(subject: String, members: [(name: String, section: ContextOutline?)] = [], isOpen: Bool = false) {
        self.subject = subject
        self.isOpen = isOpen
        self.names = members.map { MustacheTemplate.Name($0.name) }
        self.digests = names.map(\.digest)
        self.sections = members.map(\.section)
    }

    func index(of name: MustacheTemplate.Name) -> Int? {
        digests.indices.first { digests[$0] == name.digest && names[$0].text == name.text }
    }

    func has(_ name: MustacheTemplate.Name) -> Bool { isOpen || index(of: name) != nil }

    /// The outline of the section that a name opens, if that has names of its own.
    func section(named name: MustacheTemplate.Name) -> ContextOutline? {
        isOpen ? self : index(of: name).flatMap { sections[$0] }
    }
}

/// How a template reads one kind of plan: each name, with the function that gives its value.
///
/// The same table serves rendering and the check of a user's templates, so the two cannot disagree on which names exist
/// where. A value is worked out only when a template asks for it.
final class ContextTable<Plan>: Sendable {
    final class Entry: Sendable {
        /// The outline of the section that it opens, if that has names of its own.
        let outline: ContextOutline?
        /// Nil sends the search on to the enclosing section.
        let value: @Sendable (Plan) -> MustacheValue?

        init(outline: ContextOutline? = nil, value: @escaping @Sendable (Plan) -> MustacheValue?) {
            self.outline = outline
            self.value = value
        }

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
            Entry(outline: ContextOutline(subject: subject, isOpen: true)) { .scope(read($0)) }
        }
    }

    let outline: ContextOutline
    /// In the order of the outline's members.
    private let entries: [Entry]

    init(_ subject: String, _ entries: KeyValuePairs<String, Entry>) {
        self.outline = ContextOutline(subject: subject, members: entries.map { ($0, $1.outline) })
        self.entries = entries.map(\.value)
    }

    func scope(of plan: Plan) -> MustacheValue {
        .scope(ContextScope(outline: outline) { [entries] index in entries[index].value(plan) })
    }
}

/// One plan, as the template engine asks it for values.
private final class ContextScope: MustacheScope {
    private let outline: ContextOutline
    /// Takes the index of a name in the outline.
    private let read: (Int) -> MustacheValue?

    init(outline: ContextOutline, read: @escaping (Int) -> MustacheValue?) {
        self.outline = outline
        self.read = read
    }

    func value(for name: MustacheTemplate.Name) -> MustacheValue? { outline.index(of: name).flatMap(read) }
}
