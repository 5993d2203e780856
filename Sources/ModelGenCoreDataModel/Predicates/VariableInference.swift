import ModelGenPredicates

/// Works out the type of each of a predicate's variables from what it is compared with, while the predicate is checked.
final class VariableInference: PredicateVariables {
    /// The owner of the fetched property that is being checked.
    private let source: ResolvedEntity?
    private var names: [String] = []
    /// Nil for a variable that has appeared only where nothing tells its type.
    private var variables: [String: ParsedPredicate.Variable?] = [:]
    /// Whether each variable was first used as a list. That is known even where its type is not.
    private var isListByName: [String: Bool] = [:]
    /// The variables that have followed `IN`, and so can hold any number of values.
    private var openLists: Set<String> = []

    init(source: ResolvedEntity?) {
        self.source = source
    }

    /// A variable has no value yet, and a range has nil for its bounds.
    func values(of name: String, as kind: PredicateType?, use: VariableUse) throws(ModelError) -> [Constant] {
        if use == .list { openLists.insert(name) }
        try note(name, as: kind, isList: use != .single)
        return use == .bounds ? [.value(.null), .value(.null)] : []
    }

    func check(pattern: String, options: TextOptions) throws(ModelError) {
        // A fetch takes the accents off a pattern before it compiles it, which can turn a range around.
        _ = try WholePattern(options.contains(.diacriticInsensitive) ? pattern.withoutDiacritics : pattern)
    }

    private func note(_ name: String, as kind: PredicateType?, isList: Bool) throws(ModelError) {
        if variables[name] == nil {
            names.append(name)
            let known = try sourceVariable(named: name)
            variables[name] = .some(known)
            isListByName[name] = known?.isList ?? isList
        }
        guard isListByName[name] == isList else { throw ModelError("$\(name) cannot be both a list and one value") }
        guard let kind else { return }
        var variable: ParsedPredicate.Variable =
            variables[name].flatMap { $0 } ?? .init(name: name, kind: kind, isList: isList, sourcePath: nil)
        guard variable.kind.isComparable(with: kind) else {
            throw ModelError("$\(name) stands for \(variable.kind), and cannot be compared with \(kind)")
        }
        // An attribute says more about a number's width than a literal does.
        if variable.sourcePath == nil, case .plain = variable.kind, kind.type?.isNumber == true {
            if case .attribute = kind { variable.kind = kind }
        }
        variables[name] = variable
    }

    func inferred() throws(ModelError) -> [ParsedPredicate.Variable] {
        try names.map { (name) throws(ModelError) in
            guard case var variable?? = variables[name] else {
                throw ModelError("the type of $\(name) is unknown: compare it with a property")
            }
            let isComparable = variable.kind.type.map { $0.isNumber || $0 == .date || $0 == .string } ?? false
            variable.isRange = variable.isList && isComparable && !openLists.contains(name)
            return variable
        }
    }

    private func sourceVariable(named name: String) throws(ModelError) -> ParsedPredicate.Variable? {
        let keys: [String] = name.split(separator: ".").map(String.init)
        guard keys.first == PredicateResolver.sourceName else { return nil }
        guard let source else { throw ModelError("only a fetched property has a $\(PredicateResolver.sourceName)") }
        var kind: PredicateType = .entity(source)
        var path: [ResolvedProperty] = []
        var isList: Bool = false
        for key in keys.dropFirst() {
            guard case .entity(let entity) = kind, !isList else {
                throw ModelError("$\(name): only a to-one can be followed by '\(key)'")
            }
            let property: ResolvedProperty = try entity.requireProperty(named: key)
            path.append(property)
            if let attribute = property as? ResolvedAttribute { kind = .attribute(attribute) }
            if let link = property as? ResolvedRelationship {
                (kind, isList) = (.entity(link.destination), link.isToMany)
            }
        }
        return ParsedPredicate.Variable(name: name, kind: kind, isList: isList, sourcePath: path)
    }
}
