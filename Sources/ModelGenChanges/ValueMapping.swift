/// Judges the changes to an attribute's type between two models, and carries a value across them.
package struct ValueMapping {
    let old: ResolvedModel
    let new: ResolvedModel
    let swiftTypes: ModelMapping.SwiftTypes
    let isGoingBack: Bool

    func findings(_ before: AttributeDescription, _ after: AttributeDescription) -> [Finding] {
        guard before.derivation == after.derivation || after.derivation == nil else {
            return before.derivation == nil
                ? [Finding("made derived, which replaces its values", .losesData)] : [Finding("its derivation changed")]
        }
        var found: [Finding] = before.derivation == after.derivation ? [] : [Finding("no longer derived")]
        if before.type != after.type {
            let isSafe = after.derivation != nil || Self.widenings[before.type, default: []].contains(after.type)
            let message = "changed from \(before.type.rawValue) to \(after.type.rawValue)"
            found.append(Finding(message, isSafe ? .safe : .cannotBeInferred))
        } else if after.type == .composite {
            var visited: Set<[String?]> = []
            found += memberFindings(before, after, visited: &visited)
        }
        return found
    }

    /// Nil also where either side keeps plain bytes, or is not known.
    func changedSwiftTypes(_ before: ResolvedAttribute, _ after: ResolvedAttribute) -> (String, String)? {
        guard let was = swiftTypes.old[before.qualifiedName], let now = swiftTypes.new[after.qualifiedName] else {
            return nil
        }
        return was == now ? nil : (was, now)
    }

    package func isRetyped(_ before: ResolvedAttribute, _ after: ResolvedAttribute) -> Bool {
        before.type != after.type || changedSwiftTypes(before, after) != nil
    }

    /// Whether values that are not nil must be carried one by one, and cannot stay as they are stored.
    package func changesValues(_ before: ResolvedAttribute, _ after: ResolvedAttribute) -> Bool {
        if before.type == .composite, after.type == .composite {
            var visited: Set<[String?]> = []
            return !memberFindings(before.description, after.description, visited: &visited).isEmpty
        }
        let staysAsStored = after.type.integerRange != nil || after.type == .binary || before.type == .float
        return isRetyped(before, after) && !(staysAsStored && Self.widenings[before.type]?.contains(after.type) == true)
    }

    /// `value` as the new attribute holds it. What it cannot hold becomes its default, or nil.
    package func carry(_ value: StoredValue, from before: AttributeDescription?, to after: AttributeDescription)
        -> StoredValue
    {
        guard let before, !before.isTransient else { return after.defaultValue ?? .null }
        var carried: StoredValue = value.converted(to: after.type) ?? after.defaultValue ?? .null
        if case .composite(let members) = carried {
            var result: [String: StoredValue] = [:]
            for (source, member) in memberPairs(before, after).pairs {
                let value: StoredValue = carry(source.flatMap { members[$0.name] } ?? .null, from: source, to: member)
                if !value.isNull { result[member.name] = value }
            }
            carried = .composite(result)
        }
        return carried.isNull && !after.isOptional ? after.defaultValue ?? .null : carried
    }

    /// The types that hold every value of another exactly.
    private static let widenings: [AttributeType: Set<AttributeType>] = [
        .int16: [.int32, .int64, .float, .double, .decimal], .int32: [.int64, .double, .decimal], .int64: [.decimal],
        .float: [.double], .transformable: [.binary],
    ]

    /// `visited` keeps the work linear where composites share members.
    private func memberFindings(
        _ before: AttributeDescription, _ after: AttributeDescription, visited: inout Set<[String?]>
    ) -> [Finding] {
        guard visited.insert([before.compositeName, after.compositeName]).inserted else { return [] }
        let (pairs, unmatched): ([MemberPair], [Finding]) = memberPairs(before, after)
        var found: [Finding] = unmatched
        for (source, member) in pairs {
            let name = "its member '\(member.name)'"
            if source == nil || (source?.isOptional == true && !member.isOptional) {
                let canFill = member.isOptional || member.defaultValue != nil
                let message = "\(name) was \(source == nil ? "added" : "made required")"
                found.append(canFill ? Finding(message) : Finding(message + " without a default", .cannotBeInferred))
            }
            guard let source else { continue }
            if source.name != member.name { found.append(Finding("\(name) was renamed from '\(source.name)'")) }
            found +=
                source.type == .composite && member.type == .composite
                ? memberFindings(source, member, visited: &visited)
                : findings(source, member).map { Finding("\(name) \($0.message)", $0.risk) }
        }
        return found
    }

    private typealias MemberPair = (source: AttributeDescription?, member: AttributeDescription)

    private func memberPairs(
        _ before: AttributeDescription, _ after: AttributeDescription
    ) -> (pairs: [MemberPair], unmatched: [Finding]) {
        let was: [AttributeDescription] = old.composite(named: before.compositeName)?.attributes ?? []
        let now: [AttributeDescription] = new.composite(named: after.compositeName)?.attributes ?? []
        func items(_ members: [AttributeDescription]) -> [NameMatching.Item] {
            members.map { NameMatching.Item(name: $0.name, renamedFrom: $0.renamedFrom, type: $0.type) }
        }
        let matching = NameMatching(old: items(was), new: items(now), isGoingBack: isGoingBack)
        return (
            zip(matching.sources, now).map { index, member in (index.map { was[$0] }, member) },
            was.indices.filter { !matching.isKept($0) }.map {
                Finding("its member '\(was[$0].name)' was removed", .losesData)
            }
                + matching.doubts.map {
                    Finding("its member '\(now[$0.index].name)' is ambiguous: \($0.reason)", .cannotBeInferred)
                }
        )
    }
}
