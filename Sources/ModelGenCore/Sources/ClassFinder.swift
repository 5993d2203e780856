/// Decides which of the user's declarations belong to the classes of a model.
///
/// A name alone does not settle that. The sources may span several modules, in which a struct or another class has the
/// same name, and may hold copies that no target builds. With no build system to ask, it goes by what a class inherits
/// from, and then by how near files are to each other.
package struct ClassFinder {
    /// A class and its extensions.
    private struct Parts {
        var declaration: Declaration?
        var extensions: [Declaration] = []

        var all: [Declaration] { (declaration.map { [$0] } ?? []) + extensions }
    }

    package static let baseClasses: Set<String> = ["NSManagedObject", "ManagedObject"]
    /// What a class that is no entity's commonly names first.
    private static let otherSupertypes: Set<String> = SwiftNames.words(
        """
        NSObject Codable Decodable Encodable Equatable Hashable Identifiable ObservableObject Sendable Error Object \
        CustomStringConvertible NSCoding NSSecureCoding XCTestCase Operation
        """)

    private let sources: UserSources
    private let modelPath: FilePath
    private var parts: [String: Parts] = [:]
    private var superclasses: [String: String] = [:]
    private var subclasses: [String: [String]] = [:]

    /// `planned` gives the superclass of each entity's class, for those that the user does not declare.
    init(sources: UserSources, planned: [String: String], modelPath: FilePath) {
        self.sources = sources
        self.modelPath = modelPath
        guard !sources.files.isEmpty else { return }
        let ownFiles = Dictionary(grouping: sources.ownFiles.map(\.path), by: \.name)
        for name in Set(sources.types.keys).union(planned.keys).union(Self.baseClasses).sorted() {
            let declaration = managedClass(named: name, planned: planned)
            guard declaration != nil || planned[name] != nil || Self.baseClasses.contains(name) else { continue }
            parts[name] = Parts(
                declaration: declaration, extensions: extensions(of: name, declaration: declaration, ownFiles: ownFiles)
            )
            let written = declaration?.inherited.first.map { sources.resolvingAliases(in: .named($0)).description }
            guard let superclass = written?.withoutModule ?? planned[name] else { continue }
            superclasses[name] = superclass
            subclasses[superclass, default: []].append(name)
        }
    }

    func userClass(named name: String) -> UserClass {
        guard let own = parts[name] else { return UserClass() }
        let ancestors = reachable(from: name) { superclasses[$0].map { [$0] } ?? [] }
        let machine = ancestors.first == "_" + name ? parts["_" + name]?.all ?? [] : []
        let above = ancestors.dropFirst(machine.isEmpty ? 0 : 1).flatMap { parts[$0]?.all ?? [] }
        let below = reachable(from: name) { subclasses[$0] ?? [] }.flatMap { parts[$0]?.all ?? [] }
        let exposesMembers = (own.all + machine + above).contains { $0.attributes.contains("objcMembers") }
        let members = (own.all + machine).flatMap { Self.members(of: $0, inExposingClass: exposesMembers) }
        let related = (above + below).flatMap(\.members).filter {
            !$0.modifiers.contains("override") && ($0.access >= .internal || $0.selector != nil)
        }
        // A conformance that another protocol only implies can be stated again, but not one that is inherited.
        let inherited = (machine + above).flatMap(\.inherited).flatMap {
            [$0] + reachable(from: $0, by: refinedProtocols)
        }
        return UserClass(
            declaration: own.declaration, extensions: own.extensions,
            own: .init(members), related: .init(related),
            inherited: above.flatMap(\.members),
            ancestors: ancestors, conformances: Set((own.all + below).flatMap(\.inherited) + inherited))
    }

    /// With those methods marked that have a selector although they do not say so.
    private static func members(of outer: Declaration, inExposingClass: Bool) -> [Declaration] {
        let isExposing = inExposingClass || (outer.kind == .extension && outer.attributes.contains("objc"))
        guard isExposing, !outer.attributes.contains("nonobjc") else { return outer.members }
        return outer.members.map { member in
            var member = member
            member.isImplicitlyObjC =
                member.kind == .function && member.access >= .internal && !member.attributes.contains("nonobjc")
            return member
        }
    }

    private func refinedProtocols(of name: String) -> [String] {
        (sources.types[name] ?? []).filter { $0.kind == .protocol }.flatMap(\.inherited)
    }

    /// Nearest first, and each once, since source that does not compile may go round in a circle.
    private func reachable(from start: String, by step: (String) -> [String]) -> [String] {
        var found = [start]
        var seen: Set<String> = [start]
        var index = 0
        while index < found.count {
            found += step(found[index]).filter { seen.insert($0).inserted }
            index += 1
        }
        return Array(found.dropFirst())
    }

    private func managedClass(named name: String, planned: [String: String]) -> Declaration? {
        let classes = (sources.types[name] ?? []).filter { $0.kind == .class }
        let roots = classes.map { (declaration: $0, root: root(of: $0, planned: planned)) }
        let certain = roots.filter { Self.baseClasses.contains($0.root ?? "") || planned[$0.root ?? ""] != nil }
        // A superclass from another module may well be a managed object.
        let possible = roots.filter { $0.root.map { !Self.otherSupertypes.contains($0) } ?? false }
        return (certain.isEmpty ? possible : certain).map(\.declaration).nearest(to: modelPath, by: \.file)
    }

    /// The first class above it that the sources do not declare. Nil where it has no superclass.
    private func root(of declaration: Declaration, planned: [String: String]) -> String? {
        var current = declaration
        for _ in 0..<Self.deepestFamily {
            guard let written = current.inherited.first else { return nil }
            let name = sources.resolvingAliases(in: .named(written)).description.withoutModule
            guard !Self.baseClasses.contains(name), planned[name] == nil, let found = sources.types[name] else {
                return name
            }
            guard let next = found.first(where: { $0.kind == .class }) else { return nil }
            current = next
        }
        return nil
    }

    private static let deepestFamily: Int = 32

    private func extensions(of name: String, declaration: Declaration?, ownFiles: [String: [FilePath]]) -> [Declaration]
    {
        let home =
            declaration?.file ?? ownFiles[name + GeneratedFile.classSuffix]?.first ?? modelPath
        let namesakes = (sources.types[name] ?? []).filter { $0.kind != .typeAlias && $0.file != home }.map(\.file)
        let candidates = (sources.extensions[name] ?? []).filter { candidate in
            namesakes.allSatisfy { candidate.file.nearness(to: $0) <= candidate.file.nearness(to: home) }
        }
        // One module cannot have two files of one name, so all but one are copies or another module's.
        let built = Dictionary(grouping: candidates.map(\.file), by: \.name).mapValues { $0.nearest(to: home) { $0 } }
        return candidates.filter { built[$0.file.name] == $0.file && ownFiles[$0.file.name] == nil }
    }
}
