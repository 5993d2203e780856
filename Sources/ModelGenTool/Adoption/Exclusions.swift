import ModelGenCore
import ModelGenSchema

/// Finds the entities for which generating code could break a project that builds today.
enum Exclusions {
    /// With each one come its sub-entities, whose classes would lack a superclass.
    ///
    /// `sources` are those of the model's module, and `users` all that might use its classes.
    static func find(
        in model: ResolvedModel, classes: UserClasses, sources: UserSources, users: UserSources, hasGeneratedCode: Bool
    ) -> [(entity: String, reason: String)] {
        let receivers = Set(users.files.flatMap { $0.receivers(of: ".fetchRequest()") })
        let unreadable = sources.files.filter { $0.fault != nil }
        // A project of headers alone has no Swift that could use our classes.
        let isObjectiveC =
            !sources.files.isEmpty && sources.files.allSatisfy { $0.path.name.hasSuffix(SwiftFile.headerSuffix) }

        func reason(for entity: ResolvedEntity) -> String? {
            let name = entity.className
            let userClass = classes[entity]
            if let file = unreadable.first(where: {
                $0.path.name.prefix { $0 != "." && $0 != "+" } == name || $0.holds(words: ["class", name])
                    || $0.holds(words: ["extension", name])
            }) {
                return "\(file.path) cannot be read"
            }
            if entity.isGeneratedByXcode {
                return userClass.isObjectiveC || isObjectiveC ? "Xcode goes on generating it for Objective-C" : nil
            }
            guard userClass.declaration == nil, !hasGeneratedCode,
                !entity.family.contains(where: { classes[$0].declaration != nil || $0.isGeneratedByXcode })
            else { return nil }
            if !SwiftNames.hasOwnClass(entity.description) { return "the model gives it no class" }
            let isTaken =
                SwiftNames.hiddenTypes.contains(name) || isObjectiveC
                || users.files.contains { $0.holds(words: [name]) }
            return isTaken ? "its class is not in the sources, and a new one could hide another of that name" : nil
        }

        var reasons: [String: String] = [:]
        for entity in model.entities {
            guard reasons[entity.name] == nil, let reason = reason(for: entity) else { continue }
            for member in entity.family { reasons[member.name] = member === entity ? reason : "its parent is left out" }
        }
        return model.entities.compactMap { entity in
            if let reason = reasons[entity.name] { return (entity.name, reason) }
            guard !hasGeneratedCode, callsInheritedFetchRequest(of: entity, classes: classes, receivers: receivers)
            else { return nil }
            return (
                entity.name + GeneratorOptions.fetchRequestSuffix,
                "your code calls the inherited one, which has another type"
            )
        }
    }

    /// A typed `fetchRequest()` beside Core Data's own would make such a call ambiguous, or change what it returns.
    private static func callsInheritedFetchRequest(
        of entity: ResolvedEntity, classes: UserClasses, receivers: Set<String>
    ) -> Bool {
        func lacksOne(_ entity: ResolvedEntity) -> Bool {
            let userClass = classes[entity]
            return userClass.declaration != nil && !userClass.isObjectiveC && !entity.isGeneratedByXcode
                && !userClass.own["fetchRequest"].contains { $0.title == "fetchRequest()" }
        }
        return lacksOne(entity)
            && entity.family.filter(lacksOne).contains { member in
                receivers.contains(classes[member].declaration?.name ?? "")
                    || classes[member].own.all.contains { $0.rest.firstRange(of: Array("fetchRequest()".utf8)) != nil }
            }
    }
}

extension SwiftFile {
    /// The word before each place where this text stands.
    fileprivate func receivers(of call: String) -> [String] {
        bytes.indices.filter { bytes[$0] == UInt8(ascii: ".") && bytes[$0...].starts(with: call.utf8) }.map {
            String(decoding: bytes[..<$0].reversed().prefix(while: SwiftLexer.isInWord).reversed(), as: UTF8.self)
        }
    }

    /// Whether these whole words stand in the file, parted by single spaces. A comment counts too, to be safe.
    fileprivate func holds(words: [String]) -> Bool {
        let text = Array(words.joined(separator: " ").utf8)
        var rest = bytes[...]
        while let start = rest.firstIndex(where: { $0 == text.first }) {
            let end = start + text.count
            if bytes[start...].starts(with: text), start == 0 || !SwiftLexer.isInWord(bytes[start - 1]),
                end == bytes.count || !SwiftLexer.isInWord(bytes[end])
            {
                return true
            }
            rest = bytes[(start + 1)...]
        }
        return false
    }
}
