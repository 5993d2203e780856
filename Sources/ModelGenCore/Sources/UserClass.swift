/// All that the user declares for the class of one entity, and for the classes above and below it.
///
/// The generator asks it which of its own declarations to leave out. It is empty where the user declares nothing.
package struct UserClass {
    /// Members, by their names in Swift and in Objective-C.
    package struct MemberIndex {
        package let all: [Declaration]
        fileprivate var byName: [String: [Declaration]] = [:]
        fileprivate var bySelector: [String: Declaration] = [:]

        package init(_ members: [Declaration] = []) {
            all = members
            guard !members.isEmpty else { return }
            byName = Dictionary(grouping: members, by: \.name)
            for member in members where !member.isStatic {
                if let selector = member.selector { bySelector[selector] = member }
            }
        }

        package subscript(name: String) -> [Declaration] { byName[name] ?? [] }
    }

    /// Nil where the user only extends the class.
    package var declaration: Declaration?
    var extensions: [Declaration] = []
    /// The members of the class, its extensions, and mogenerator's `_Class`.
    package var own: MemberIndex = MemberIndex()
    /// Those of its superclasses and subclasses, which a member of the same name would have to override, or they it.
    var related: MemberIndex = MemberIndex()
    /// All the members of its superclasses.
    package var inherited: [Declaration] = []
    /// The names of its superclasses, nearest first, as far as they are known.
    package var ancestors: [String] = []
    /// The protocols that it would be an error to adopt again.
    var conformances: Set<String> = []

    package var isObjectiveC: Bool { declaration?.position.file.hasSuffix(SwiftFile.headerSuffix) == true }
    var declaresMembers: Bool { !own.all.isEmpty || !related.all.isEmpty }

    /// The instance property of this name that objects of the class have, which a subclass's is not.
    func usableProperty(named name: String) -> Declaration? {
        let above = inherited.filter { $0.name == name && $0.access >= .internal }
        return (own[name] + above).first { $0.kind == .property && !$0.isStatic }
    }

    /// The instance property that takes this name, in the class or above or below it.
    package func property(named name: String) -> Declaration? {
        (own[name] + related[name]).first { $0.kind == .property && !$0.isStatic }
    }

    /// The user's member that takes the place of a generated one, because Swift or Objective-C would refuse to have both.
    package func replacement(for generated: Declaration) -> Declaration? {
        guard Self.memberKinds.contains(generated.kind) else { return nil }
        func hasSameCall(_ member: Declaration) -> Bool {
            // A property and a function without parameters share a name too.
            Self.memberKinds.contains(member.kind) && member.isStatic == generated.isStatic && !member.isAsync
                && member.parameters.elementsEqual(generated.parameters) { $0.label == $1.label && $0.type == $1.type }
        }
        func hasOtherResult(_ member: Declaration) -> Bool {
            member.kind == .function && generated.kind == .function && member.type != generated.type
        }
        // An overload with another result may well call ours. But these would only make each call ambiguous.
        let anyResultCollides = generated.type == nil || generated.type == "Self?" || generated.name == "fetchRequest"
        // Each class of a family has its own initializer.
        return own[generated.name].first { hasSameCall($0) && (anyResultCollides || !hasOtherResult($0)) }
            ?? related[generated.name].first { hasSameCall($0) && $0.kind != .initializer && !hasOtherResult($0) }
            ?? generated.selectors.lazy.compactMap { own.bySelector[$0] ?? related.bySelector[$0] }.first
    }

    private static let memberKinds: [Declaration.Kind] = [.property, .function, .initializer]

    /// False where the class is `Identifiable` already, or has an `id` or an `ID` that cannot meet the protocol.
    ///
    /// `level` is that of the class, if the generator declares it.
    func canAdoptIdentifiable(level: Declaration.Access) -> Bool {
        guard !isObjectiveC, !conformances.contains("Identifiable") else { return false }
        let id = usableProperty(named: "id")
        if (own["ID"] + related["ID"]).contains(where: { $0.kind != .typeAlias }), id?.type != "ID" { return false }
        return id.map { $0.access >= min(declaration?.access ?? level, .public) } ?? true
    }

    /// False where the class has initializers of its own that keep it from inheriting `init(context:)`.
    var hasContextInitializer: Bool {
        guard !isObjectiveC else { return false }
        let designated = own["init"].filter { !$0.modifiers.contains("convenience") }
        if let plain = own["init"].first(where: { $0.title == "init(context:)" }) {
            return plain.access >= .internal && !plain.modifiers.contains("?")
                && !plain.attributes.contains { $0.contains("unavailable") }
        }
        return designated.isEmpty
            || designated.contains {
                $0.access >= .internal && !$0.modifiers.isDisjoint(with: ["override", "required"])
            }
    }
}
