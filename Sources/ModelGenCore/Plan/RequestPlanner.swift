import ModelGenCoreDataModel
import ModelGenPredicates
import ModelGenSchema

/// Plans the members that fetch: `find`, the helpers of the model's fetch requests, and fetched properties.
///
/// It parses each of the model's predicates, to give every `$VARIABLE` a typed parameter and to warn of a predicate that
/// is wrong. The generated code holds the predicate as text, and passes the values apart from it.
struct RequestPlanner {
    /// How one Swift value is handed to the library.
    private struct Argument {
        let type: SwiftType
        /// The label under which `_Argument` takes it.
        var label: String?

        func expression(_ value: String) -> String { "_Argument(\(label.map { $0 + ": " } ?? "")\(value))" }
    }

    /// An expression that makes a request where its type is known, and the parameters that it uses.
    private struct Call {
        let expression: SwiftCode
        let parameters: [ParameterPlan]
    }

    private let context: PlanningContext
    private let members: MemberTable
    private let requestsByEntity: [String: [FetchRequestDescription]]

    init(context: PlanningContext, members: MemberTable) {
        self.context = context
        self.members = members
        self.requestsByEntity = Dictionary(grouping: context.model.description.fetchRequests, by: \.entity)
    }

    /// Nil for a key that holds something which cannot be compared.
    func finder(for key: [ResolvedProperty], of entity: ResolvedEntity) -> FinderPlan? {
        let parts = key.compactMap { members[$0] }
        guard parts.count == key.count, parts.allSatisfy(\.isComparable), Set(key.map(\.slot)).count == key.count else {
            return nil
        }
        let parameters = parts.map { ParameterPlan($0, type: argument(for: $0).type, among: parts) }
        let arguments = zip(parts, parameters).map {
            ($0.property.name, SwiftCode.text(argument(for: $0).expression($1.local.declared)))
        }
        let signature = FunctionSignature(
            kind: .staticMethod, name: Identifier("find"),
            parameters: parameters + [ParameterPlan("in", "context", type: context.contextType)], isThrowing: true,
            result: .optional(.named("Self")))
        return FinderPlan(
            signature: signature, arguments: .dictionary(arguments),
            isDeclaredByUser: context.userDeclares(Declaration(signature), in: entity))
    }

    /// A request whose predicate is wrong draws a warning, and is left out.
    func helpers(of entity: ResolvedEntity, named name: TypeName, in scope: inout MemberScope) -> [FetchRequestPlan] {
        var plans: [FetchRequestPlan] = []
        for request in requestsByEntity[entity.name] ?? [] {
            do {
                let call = try call(for: request, on: entity, source: nil)
                let signature = FunctionSignature(
                    kind: .staticMethod, name: scope.nameHelper(for: request), parameters: call.parameters,
                    result: context.types.library["EntityRequest", of: name.type])
                plans.append(
                    FetchRequestPlan(
                        signature: signature, expression: call.expression,
                        isDeclaredByUser: context.userDeclares(Declaration(signature), in: entity)))
            } catch {
                context.diagnostics.warning(
                    "the fetch request '\(request.name)' gets no helper: \(error)", at: request.origin)
            }
        }
        return plans
    }

    /// A property whose predicate is wrong draws a warning, and is left out.
    func fetchedProperties(of entity: ResolvedEntity) -> [PropertyPlan] {
        var plans: [PropertyPlan] = []
        for (property, name) in zip(entity.description.fetchedProperties, members.fetchedPropertyNames(of: entity)) {
            guard let target = context.model.entity(named: property.request.entity),
                let element = context.types[target]?.type
            else { continue }
            do {
                let getter =
                    try context.backend.fetchedPropertyGetter(named: property.name, element: element)
                    ?? .call("_fetched", [call(for: property.request, on: target, source: entity).expression])
                plans.append(
                    PropertyPlan(
                        name: name, storedName: property.name,
                        accessors: Accessors(type: .array(element), getter: getter),
                        isReadOnly: true, documentation: property.traits.doc, userInfo: property.userInfo,
                        facts: PropertyFacts(isOptional: property.isOptional, destination: element),
                        access: context.reducedAccess(naming: [target])))
            } catch {
                context.diagnostics.warning(
                    "\(entity.name).\(property.name) is left out: \(error)", at: property.traits.origin)
            }
        }
        return plans
    }

    /// `source` is the owner, where the request is a fetched property's.
    private func call(
        for request: FetchRequestDescription, on entity: ResolvedEntity, source: ResolvedEntity?
    ) throws(ModelError) -> Call {
        let format = request.predicate.flatMap { $0.allSatisfy(\.isWhitespace) ? nil : $0 } ?? "TRUEPREDICATE"
        var parameters: [ParameterPlan] = []
        var arguments: [(key: String, value: SwiftCode)] = []
        for variable in try ParsedPredicate(format: format, entity: entity, fetchSource: source).variables {
            if let path = variable.sourcePath {
                arguments.append((variable.name, try sourceArgument(path)))
                continue
            }
            guard source == nil else { throw ModelError("a fetched property has no value for $\(variable.name)") }
            let label = label(for: variable, after: parameters)
            let argument = try argument(for: variable.kind)
            // The user's own type need not be `Comparable`, so its bounds are passed as a list.
            if variable.isRange, argument.label == nil {
                parameters.append(
                    ParameterPlan(label: label, type: context.types.library["ClosedRange", of: argument.type]))
                arguments.append((variable.name, "_Argument(range: \(label.declared))"))
            } else if variable.isList {
                parameters.append(ParameterPlan(label: label, type: .array(argument.type)))
                arguments.append(
                    (variable.name, "_Argument(list: \(label.declared).map { \(argument.expression("$0")) })"))
            } else {
                parameters.append(ParameterPlan(label: label, type: argument.type))
                arguments.append((variable.name, .text(argument.expression(label.declared))))
            }
        }
        let predicate: SwiftCode = "_predicate: \(SwiftLiteral.string(format))"
        let items: [SwiftCode] = arguments.isEmpty ? [predicate] : [predicate, .dictionary(arguments)]
        let limit = request.limit.flatMap { $0 > 0 ? ".limit(\($0))" : nil } ?? ""
        return Call(
            expression: .list(opening: ".init(", items: items, closing: ")" + limit), parameters: parameters)
    }

    private func label(for variable: ParsedPredicate.Variable, after others: [ParameterPlan]) -> Identifier {
        var label = SwiftNames.lowerCamelCase(variable.name)
        while SwiftNames.unusableMembers.contains(label) || others.contains(where: { $0.label.bare == label }) {
            label += "_"
        }
        return Identifier(label)
    }

    private func argument(for member: Member) -> Argument {
        switch member.content {
        case .attribute(_, let type) where type.isRaw: Argument(type: type.base, label: "raw")
        case .attribute(let attribute, _): Argument(type: context.types.library[attribute.type])
        case .relationship(_, let destination): Argument(type: destination, label: "object")
        }
    }

    private func argument(for kind: PredicateType) throws(ModelError) -> Argument {
        switch kind {
        case .plain(let type):
            return Argument(type: context.types.library[type])
        case .attribute(let attribute):
            return members[attribute].map(argument(for:)) ?? Argument(type: context.types.library[attribute.type])
        case .entity(let entity):
            guard let name = context.types[entity] else { throw ModelError("\(entity.name) is excluded") }
            return Argument(type: name.type, label: "object")
        }
    }

    /// The type of the user's property, where the user declares this one.
    private func declaredType(of member: Member) -> SwiftType? {
        context.userClasses[member.property.owner].property(named: member.name.bare)?.swiftType
    }

    /// Passes `$FETCH_SOURCE`, or the value at the end of a path from it.
    private func sourceArgument(_ path: [ResolvedProperty]) throws(ModelError) -> SwiftCode {
        var steps: [Member] = []
        for property in path {
            guard let member = members[property] else { throw ModelError("\(property.qualifiedName) is excluded") }
            steps.append(member)
        }
        guard let last = steps.popLast() else { return "_Argument(object: self)" }
        let owner = steps.reduce("self") {
            "\($0).\($1.name.bare)" + (declaredType(of: $1)?.isOptional == false ? "" : "?")
        }
        switch last.content {
        case .attribute:
            // By the stored value, which is the same whatever type the style or a swiftType gives the property.
            return .call("_Argument", [.chain(["stored: \(owner)", "._value(\(last.key))"], separator: "")])
        case .relationship(let link, let destination) where link.isToMany:
            // Xcode's collections are optional, and do not know the type of their members.
            let declared = declaredType(of: last)
            let isTyped = declared.map { $0.nonOptional.emptyCollection != nil } ?? context.backend.usesSwiftTypes
            let unwrap = declared?.isOptional ?? !isTyped ? "?" : ""
            var calls: [SwiftCode] = ["list: \(owner).\(last.name.bare)\(unwrap)"]
            if !isTyped { calls.append(".compactMap { $0 as? \(destination) }") }
            calls.append(".map { _Argument(object: $0) }")
            let fallback = unwrap.isEmpty && !owner.contains("?") ? nil : "[]"
            return .call("_Argument", [SwiftCode.chain(calls, separator: "").coalescing(fallback)])
        case .relationship:
            return "_Argument(object: \(owner).\(last.name.bare))"
        }
    }
}
