/// All that the user declares for the class of one entity, and for the classes above and below it.
///
/// The generator asks it which of its own declarations to leave out. It is empty where the user declares nothing.
struct UserClass {
    /// Members, by their names in Swift and in Objective-C.
    struct Members {
        let all: [Declaration]
        fileprivate var byName: [String: [Declaration]] = [:]
        fileprivate var bySelector: [String: Declaration] = [:]

        init(_ members: [Declaration] = []) {
            all = members
            byName = Dictionary(grouping: members, by: \.name)
            for member in members where !member.isStatic {
                if let selector = member.selector { bySelector[selector] = member }
            }
        }

        subscript(name: String) -> [Declaration] { byName[name] ?? [] }
    }

    /// Nil where the user only extends the class.
    var declaration: Declaration?
    var extensions: [Declaration] = []
    /// The members of the class, its extensions, and mogenerator's `_Class`.
    var own: Members = Members()
    /// Those of its superclasses and subclasses, which a member of the same name would have to override, or they it.
    var related: Members = Members()
    /// All the members of its superclasses.
    var inherited: [Declaration] = []
    /// The names of its superclasses, nearest first, as far as they are known.
    var ancestors: [String] = []
    /// The protocols that it would be an error to adopt again.
    var conformances: Set<String> = []

    var isObjectiveC: Bool { declaration?.position.file.hasSuffix(SwiftFile.headerSuffix) == true }
    var declaresMembers: Bool { !own.all.isEmpty || !related.all.isEmpty }

    /// The instance property of this name.
    func property(named name: String) -> Declaration? {
        (own[name] + related[name]).first { $0.kind == .property && !$0.isStatic }
    }

    /// The user's member that takes the place of a generated one, because Swift or Objective-C would refuse to have both.
    func replacement(for generated: Declaration) -> Declaration? {
        guard [.property, .function, .initializer].contains(generated.kind) else { return nil }
        func collides(_ member: Declaration) -> Bool {
            // A property and a function without parameters share a name too.
            [.property, .function, .initializer].contains(member.kind) && member.isStatic == generated.isStatic
                && member.parameters.elementsEqual(generated.parameters) { $0.label == $1.label && $0.type == $1.type }
        }
        // Each class of a family has its own initializer and its own `fetchRequest()`.
        func isOverload(_ member: Declaration) -> Bool {
            member.kind == .initializer || member.kind == .function && member.type != generated.type
        }
        return own[generated.name].first(where: collides)
            ?? related[generated.name].first { collides($0) && !isOverload($0) }
            ?? generated.selector.flatMap { own.bySelector[$0] ?? related.bySelector[$0] }
    }

    /// False where the class is `Identifiable` already, or has an `id` or an `ID` that may not meet the protocol.
    var canAdoptIdentifiable: Bool {
        guard !isObjectiveC, !conformances.contains("Identifiable"), own["ID"].isEmpty, related["ID"].isEmpty else {
            return false
        }
        guard let id = property(named: "id") else { return true }
        return id.access >= min(declaration?.access ?? .public, .public) && id.swiftType?.isStandard == true
    }

    /// False where the class has initializers of its own that keep it from inheriting `init(context:)`.
    var hasContextInitializer: Bool {
        guard !isObjectiveC else { return false }
        let designated = own["init"].filter { !$0.modifiers.contains("convenience") }
        if let plain = own["init"].first(where: { $0.title == "init(context:)" }) {
            return plain.access >= .internal && !plain.modifiers.contains("?")
                && !plain.attributes.contains { $0.contains("unavailable") }
        }
        return designated.isEmpty || designated.contains { !$0.modifiers.isDisjoint(with: ["override", "required"]) }
    }
}
