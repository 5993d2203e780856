/// Pairs the entities, properties or composite members of an old model with those of a new one.
struct NameMatching {
    struct Item {
        let name: String
        let renamedFrom: [String]
        /// Nil but for an attribute.
        var type: AttributeType?
    }

    /// For each new item, the index of the old one that it continues.
    private(set) var sources: [Int?]
    /// The new items whose source is a guess, each with the reason.
    private(set) var doubts: [(index: Int, reason: String)] = []
    private var taken: Set<Int> = []

    /// With `isGoingBack` it undoes the pairing by which the new items once became the old.
    init(old: [Item], new: [Item], isGoingBack: Bool) {
        self.init(old: isGoingBack ? [] : old, new: new)
        guard isGoingBack else { return }
        let forward = NameMatching(old: new, new: old)
        for (source, index) in forward.sources.enumerated() {
            if let index { pair(index, source) }
        }
        doubts = forward.doubts.compactMap { doubt in
            forward.sources[doubt.index].map { ($0, "the stored '\(old[doubt.index].name)' may not have come from it") }
        }
    }

    private init(old: [Item], new: [Item]) {
        sources = Array(repeating: nil, count: new.count)
        let byName: [String: Int] = Dictionary(old.enumerated().map { ($1.name, $0) }) { first, _ in first }
        var byEarlierName: [String: [Int]] = [:]
        for (index, item) in old.enumerated() {
            for name in item.renamedFrom { byEarlierName[name, default: []].append(index) }
        }

        func bearers(of name: String) -> [Int] { (byName[name].map { [$0] } ?? []) + byEarlierName[name, default: []] }

        // A rename that both sides record has already happened, and must not happen again.
        for (index, item) in new.enumerated() {
            guard let same = byName[item.name], old[same].renamedFrom.contains(where: item.renamedFrom.contains) else {
                continue
            }
            pair(index, same)
            // Unless it has been renamed once more, to a name that another had.
            let rivals = item.renamedFrom.filter { !old[same].renamedFrom.contains($0) }.flatMap(bearers)
            if let rival = rivals.first(where: { $0 != same }) {
                doubts.append((index, "it could be the old '\(item.name)', or be renamed from '\(old[rival].name)'"))
            }
        }
        let settled: Set<Int> = taken
        var renamed: [Int] = []
        for (index, item) in new.enumerated() where sources[index] == nil {
            let claims = item.renamedFrom.flatMap(bearers)
            let candidates: [Int] = Set(claims).subtracting(settled).sorted()
            if candidates.count > 1 {
                let names = candidates.map { "'\(old[$0].name)'" }.joined(separator: " or ")
                doubts.append((index, "it could be renamed from \(names)"))
            } else if let only = candidates.first, taken.contains(only) {
                doubts.append((index, "it is not the only one renamed from '\(old[only].name)'"))
            }
            if let source = claims.first(where: { !taken.contains($0) }) {
                pair(index, source)
                renamed.append(index)
            }
        }
        let unmatched: Set<String> = Set(new.indices.filter { sources[$0] == nil }.map { new[$0].name })
        for index in renamed {
            if let source = sources[index], unmatched.contains(old[source].name) {
                doubts.append((index, "it is renamed from '\(old[source].name)', which still exists"))
            }
        }
        // After a swap, a model without its renames is either the one from before, or a later one that has dropped them.
        // Only the types can tell.
        for (index, item) in new.enumerated() where sources[index] == nil {
            guard let same = byName[item.name], !taken.contains(same), !old[same].renamedFrom.isEmpty,
                let other = byEarlierName[item.name]?.first(where: { $0 != same && unmatched.contains(old[$0].name) }),
                old[other].type == item.type || old[same].type != item.type
            else { continue }
            doubts.append(
                (index, "it could be the old '\(item.name)', or '\(old[other].name)', which was renamed from it"))
        }
        for (index, item) in new.enumerated() { pair(index, byName[item.name]) }
        for (index, item) in new.enumerated() { pair(index, byEarlierName[item.name]?.first) }
    }

    /// Whether some new item continues this old one.
    func isKept(_ oldIndex: Int) -> Bool { taken.contains(oldIndex) }

    private mutating func pair(_ index: Int, _ source: Int?) {
        guard let source, sources[index] == nil, taken.insert(source).inserted else { return }
        sources[index] = source
    }
}
