import ModelGenTestSupport
import Testing

@testable import ModelGenRuntime

/// Two contexts fight over one relationship of four objects, so that nearly every edit meets a rival one.
@Suite struct ContentionTests {
    static let pairs = [
        ("left", "right"), ("parent", "children"), ("list", "items"), ("fans", "idols"), ("before", "after"),
        ("twin", "twin"),
    ]

    static let model = ManagedObjectModel(
        entities: entity(
            "Node", #""unique": [["key"]]"#, "key int32?", #"count int32? "derived": "children.@count""#,
            #"left >Node? "inverse": "right""#, #"right >Node? "inverse": "left""#,
            #"parent >Node? "inverse": "children""#, #"children >>Node "inverse": "parent""#,
            #"list >Node? "inverse": "items""#, #"items >>Node "inverse": "list", "ordered": true"#,
            #"fans >>Node "inverse": "idols""#, #"idols >>Node "inverse": "fans""#,
            #"before >>Node "inverse": "after", "ordered": true"#,
            #"after >>Node "inverse": "before", "ordered": true"#,
            #"twin >Node? "inverse": "twin""#))

    @Test(arguments: [MergePolicy.error, .objectWins, .storeWins]) func everySaveLeavesBothDirectionsAgreeing(
        policy: MergePolicy
    ) throws {
        for seed in 0..<testSeeds.upperBound * 12 { try play(seed: seed, policy: policy) }
    }

    private func play(seed: UInt64, policy: MergePolicy) throws {
        var random = SeededGenerator(seed: seed)
        let container = try PersistentContainer(model: Self.model)
        let contexts = [container.newContext(), container.newContext()]
        for context in contexts { context.mergePolicy = policy }
        for _ in 0..<4 { try contexts[0].make("Node") }
        try contexts[0].save()
        var held = try contexts.map { try $0.all("Node") }
        let pair = Self.pairs[Int(seed) % Self.pairs.count]
        var story = ["seed \(seed)"]
        for _ in 0..<50 {
            let side = Int.random(in: 0...1, using: &random)
            let (context, live) = (contexts[side], held[side].filter { !$0.isDeleted })
            guard let object = live.randomElement(using: &random), let other = live.randomElement(using: &random) else {
                return
            }
            let name = Bool.random(using: &random) ? pair.0 : pair.1
            let slot = try object.resolvedEntity.requireProperty(named: name).slot
            let link = try #require(object.link(slot))
            let actions: [(name: String, weight: Int, run: () throws -> Void)] = [
                ("insert", 1, { held[side].append(try context.make("Node")) }),
                ("delete", 1, { context.delete(object) }),
                ("key", 1, { try object.setValue(other.key % 2, forKey: "key") }),
                ("refresh", 1, { try context.refresh(object) }),
                ("merge", 1, { try context.refresh(object, mergeChanges: true) }),
                ("fetch", 1, { _ = try context.all("Node") }),
                ("add", 6, { object.addMembers([other], at: slot) }),
                ("remove", 3, { object.removeMembers([other], at: slot) }),
                (
                    "reverse", 1,
                    {
                        object.setMembers(
                            try context.graph.relationships.members(of: object, via: link).reversed(), at: slot)
                    }
                ),
                ("save", 5, { try save(context, in: container, story: story) }),
            ]
            let action = actions.flatMap { repeatElement($0, count: $0.weight) }.randomElement(using: &random)!
            story.append("\(side): \(action.name) \(object.key).\(name) \(other.key)")
            try action.run()
        }
    }

    private func save(_ context: ManagedObjectContext, in container: PersistentContainer, story: [String]) throws {
        do {
            try context.save()
        } catch  where context.mergePolicy == .error && (error is ConflictError || error is ValidationError) {
            return context.rollback()
        }
        let observer = container.newContext()
        let nodes = Dictionary(uniqueKeysWithValues: try observer.all("Node").map { ($0.key, $0) })
        for node in nodes.values {
            for link in node.layout.links {
                let keys = try observer.graph.relationships.keys(of: node, via: link)
                let isMutual = try keys.allSatisfy { key in
                    try nodes[key].map {
                        try observer.graph.relationships.keys(of: $0, via: link.inverse).contains(node.key)
                    }
                        ?? false
                }
                try #require(isMutual, "\(story)")
                if link.relationship?.name == "children" { try #require(node._get("count") == keys.count, "\(story)") }
            }
        }
    }
}
