import ModelGenSchema

/// The expression of a derived attribute, written anew from its parts so that Foundation can parse it.
package struct DerivationFormat: Sendable, Equatable {
    /// For `NSExpression(format:)`.
    package let format: String
    /// As Core Data describes it in the version hash, where `pages.@count` is `count:(pages)`.
    package let hashedText: String
    private let function: String?
    private let keys: [String]

    init(_ text: String) {
        var path = text.filter { !$0.isWhitespace && $0 != "#" }
        var function: String?
        if path.hasSuffix(")"), let bracket = path.firstIndex(of: "(") {
            function = String(path[..<bracket].prefix { $0 != ":" })
            path = String(path[bracket...].dropFirst().dropLast())
        }
        var keys = path.isEmpty ? [] : path.split(separator: ".", omittingEmptySubsequences: false).map(String.init)
        if function == nil, keys.last?.hasPrefix("@") == true { function = String(keys.removeLast().dropFirst()) }
        path = keys.map(ReservedWords.escaping).joined(separator: ".")
        let call = function.map { $0 == "now" ? "now(\(path))" : "\($0):(\(path))" } ?? path
        self.function = function
        self.keys = keys
        self.hashedText = call
        self.format = function.flatMap { $0 == "count" || $0 == "sum" ? "\(path).@\($0)" : nil } ?? call
    }

    /// Throws for an expression that Core Data would raise an exception for.
    func check(on entity: ResolvedEntity) throws(ModelError) {
        let forms = ModelError(
            "write 'toOne.name', 'toMany.@count', 'toMany.name.@sum', 'canonical:(name)' or 'now()'")
        guard !keys.contains(where: { $0.hasPrefix("@") }) else { throw forms }
        var properties: [ResolvedProperty] = []
        var owner: ResolvedEntity? = entity
        for key in keys {
            guard let property = owner?.property(named: key) else { throw ModelError("there is no property '\(key)'") }
            guard !property.isTransient else { throw ModelError("'\(key)' is transient") }
            properties.append(property)
            owner = (property as? ResolvedRelationship)?.destination
        }
        guard keys.count <= 2 else { throw ModelError("Core Data follows a key path for at most two steps") }
        let toManys = properties.indices.filter { (properties[$0] as? ResolvedRelationship)?.isToMany == true }
        let type = (properties.last as? ResolvedAttribute)?.type
        let isWellFormed: Bool
        switch function {
        case nil: isWellFormed = toManys.isEmpty && type != nil
        case "canonical", "uppercase", "lowercase": isWellFormed = toManys.isEmpty && type == .string
        case "now": isWellFormed = keys.isEmpty
        case "count": isWellFormed = toManys == [keys.count - 1]
        case "sum": isWellFormed = toManys == [0] && type?.isNumber == true
        case "avg", "min", "max": throw ModelError("of the aggregates, Core Data derives only @count and @sum")
        default: isWellFormed = false
        }
        guard isWellFormed else { throw forms }
    }
}
