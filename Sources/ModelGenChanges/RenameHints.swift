/// Guesses which of an entity's removed properties were renamed without saying so. It affects only messages.
///
/// Following a wrong hint would move values into a property that means something else, so a hint needs evidence: the
/// two properties hold the same kind of value, and either their names are alike or nothing else came or went.
struct RenameHints {
    private struct Candidate {
        let old: ResolvedProperty
        let new: ResolvedProperty
        let likeness: Double
    }

    /// The likely successor of each removed property, by its old name.
    private var successors: [String: ResolvedProperty] = [:]

    init(removed: [ResolvedProperty], added: [ResolvedProperty], in mapping: ModelMapping) {
        let isOnlyChange = removed.count == 1 && added.count == 1
        let addedWords = added.map { Self.words(in: $0.name) }
        var candidates: [Candidate] = []
        for old in removed {
            let oldWords = Self.words(in: old.name)
            for (new, newWords) in zip(added, addedWords) where Self.canContinue(old, as: new, in: mapping) {
                let likeness = Self.likeness(oldWords, newWords)
                let isSwap = isOnlyChange && Self.takesPlace(of: old, new, in: mapping)
                if likeness >= 0.5 || isSwap { candidates.append(Candidate(old: old, new: new, likeness: likeness)) }
            }
        }
        // A pair counts only where each is clearly the other's best match.
        let bestForOld = Dictionary(grouping: candidates, by: \.old.name).compactMapValues(Self.best)
        let bestForNew = Dictionary(grouping: candidates, by: \.new.name).compactMapValues(Self.best)
        successors = bestForOld.filter { bestForNew[$0.value.new.name]?.old === $0.value.old }.mapValues(\.new)
    }

    /// What to append to the message about a removed property, in the words of the new model's format.
    func text(for removed: ResolvedProperty) -> String {
        guard let successor = successors[removed.name] else { return "" }
        let json = "\"renamedFrom\": \"\(removed.name)\""
        let xcode = "the Renaming ID '\(removed.name)'"
        // A generated schema has no file, and may have come from either format.
        let file = successor.traits.origin.position?.file ?? ""
        let remedy =
            file.hasSuffix(".json") ? json : file.hasSuffix("contents") ? xcode : "\(json), or in Xcode \(xcode)"
        return " (if it is now '\(successor.name)', give that \(remedy))"
    }

    private static func best(of candidates: [Candidate]) -> Candidate? {
        let highest = candidates.map(\.likeness).max()
        let leaders = candidates.filter { $0.likeness == highest }
        return leaders.count == 1 ? leaders[0] : nil
    }

    /// Whether the new property could take the old one's stored values as they are.
    private static func canContinue(_ old: ResolvedProperty, as new: ResolvedProperty, in mapping: ModelMapping) -> Bool
    {
        if old.isTransient || new.isTransient { return false }
        if let old = old as? ResolvedAttribute, let new = new as? ResolvedAttribute {
            return old.type == new.type && !old.isDerived && !new.isDerived
        }
        guard let old = old as? ResolvedRelationship, let new = new as? ResolvedRelationship else { return false }
        return old.isToMany == new.isToMany && mapping.target(of: old.destination)?.isKind(of: new.destination) == true
    }

    /// Whether a property with an unlike name may still be the old one.
    private static func takesPlace(of old: ResolvedProperty, _ new: ResolvedProperty, in mapping: ModelMapping) -> Bool
    {
        guard let old = old as? ResolvedRelationship, let new = new as? ResolvedRelationship else {
            // One flag that replaces another seldom means the same.
            return (old as? ResolvedAttribute)?.type != .bool
        }
        guard let inverse = new.inverse else { return old.inverse == nil }
        return old.inverse != nil && mapping.source(of: inverse, in: inverse.owner) === old.inverse
    }

    /// From 0 to 1: the share of the longer name's words that the shorter has, in full or abbreviated.
    ///
    /// It is 0 where each has a word that the other lacks, as `startDate` and `endDate` do.
    private static func likeness(_ first: [String], _ second: [String]) -> Double {
        if first.joined() == second.joined() { return 1 }
        let (shorter, longer) = first.count <= second.count ? (first, second) : (second, first)
        let isPart = shorter.allSatisfy { word in
            longer.contains {
                $0 == word || (min($0.count, word.count) > 1 && ($0.hasPrefix(word) || word.hasPrefix($0)))
            }
        }
        return isPart ? Double(shorter.count) / Double(longer.count) : 0
    }

    /// The words of a name in camel or snake case, lowercased, less those that say nothing of its meaning.
    private static func words(in name: String) -> [String] {
        var spaced = ""
        for character in name {
            if character.isUppercase, spaced.last?.isLowercase == true { spaced.append("_") }
            spaced.append(character)
        }
        let words = spaced.lowercased().split { !$0.isLetter && !$0.isNumber }.map(String.init)
        return words.filter { !["is", "has", "of", "at"].contains($0) }
    }
}
