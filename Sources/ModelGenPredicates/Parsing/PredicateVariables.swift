/// A predicate's variables: their types are collected while it is checked, and their values given when it is run.
struct PredicateVariables {
    static let sourceName: String = "FETCH_SOURCE"

    /// The owner of the fetched property that is being checked.
    private var source: ResolvedEntity?
    /// Nil while checking.
    private var arguments: [String: PredicateArgument]?
    private var names: [String] = []
    /// Nil for a variable that has appeared only where nothing tells its type.
    private var variables: [String: ParsedPredicate.Variable?] = [:]
    /// Whether each variable was first used as a list. That is known even where its type is not.
    private var isListByName: [String: Bool] = [:]
    /// The variables that have followed `IN`, and so can hold any number of values.
    private var openLists: Set<String> = []

    /// Whether the predicate is being checked, and not run.
    var isChecking: Bool { arguments == nil }

    init(source: ResolvedEntity?) {
        self.source = source
    }

    init(arguments: [String: PredicateArgument]) {
        self.arguments = arguments
    }

    /// The variable's value, or values. While checking, it notes what the variable is compared with and gives none.
    mutating func use(_ name: String, as kind: ParsedPredicate.Kind?, isList: Bool) throws(ModelError) -> [Constant] {
        if isList { openLists.insert(name) }
        return try values(of: name, as: kind, isList: isList)
    }

    /// The two values of a variable after `BETWEEN`. While checking, both are nil.
    mutating func bounds(_ name: String, as kind: ParsedPredicate.Kind) throws(ModelError) -> [StoredValue] {
        let given = try values(of: name, as: kind, isList: true)
        if isChecking { return [.null, .null] }
        guard given.count == 2, case .value(let lower) = given[0], case .value(let upper) = given[1] else {
            throw ModelError("$\(name) follows BETWEEN, so it needs two values as its bounds; it has \(given.count)")
        }
        return [lower, upper]
    }

    private mutating func values(
        of name: String, as kind: ParsedPredicate.Kind?, isList: Bool
    ) throws(ModelError) -> [Constant] {
        switch (arguments.map { $0[name] }, isList) {
        case (.single(let constant)??, false): return [constant]
        case (.list(let constants)??, true): return constants
        case (.some, _): throw ModelError("$\(name) needs \(isList ? "a list" : "one value") as its argument")
        case (nil, _): break
        }
        if variables[name] == nil {
            names.append(name)
            let known = try sourceVariable(named: name)
            variables[name] = .some(known)
            isListByName[name] = known?.isList ?? isList
        }
        guard isListByName[name] == isList else { throw ModelError("$\(name) cannot be both a list and one value") }
        guard let kind else { return [] }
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
        return []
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
        guard keys.first == Self.sourceName else { return nil }
        guard let source else { throw ModelError("only a fetched property has a $\(Self.sourceName)") }
        var kind: ParsedPredicate.Kind = .entity(source)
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
