/// Finds every fault in a model's structure: names, references, cycles, depth, keys, and values of the wrong type.
package struct ModelChecker {
    /// What a key or an index needs to know of a property.
    private enum Kind {
        case stored, toOne, toMany, transient, fetched
    }

    let model: ModelDescription
    var diagnostics: [Diagnostic] = []
    private var entityIndexes: [String: Int] = [:]
    var compositeIndexes: [String: Int] = [:]
    /// By entity. Nil for a root, and where the chain of parents is faulty, so that following them always ends.
    private var parents: [Int?] = []
    /// The entities whose chain of parents is faulty, and whose inherited properties are therefore unknown.
    private var orphans: Set<Int> = []
    private var ownProperties: [[String: Kind]] = []
    /// Each suggestion compares with every name, so a model with thousands of faults gets only some.
    private var hintsLeft: Int = 100

    package static func diagnostics(for model: ModelDescription) -> [Diagnostic] {
        var checker = ModelChecker(model: model)
        checker.checkModel()
        return checker.diagnostics.sortedByPosition
    }

    private init(model: ModelDescription) {
        self.model = model
    }

    mutating func error(_ message: String, at origin: Origin) {
        diagnostics.append(.error(message, at: origin.position))
    }

    mutating func hint(for name: String, among candidates: some Sequence<String>) -> String {
        hintsLeft -= 1
        return hintsLeft < 0 ? "" : Suggestion.hint(for: name, among: candidates)
    }

    private mutating func checkModel() {
        entityIndexes = indexes(of: model.entities.map { ($0.name, $0.origin) }, kind: "entity")
        compositeIndexes = indexes(of: model.composites.map { ($0.name, $0.origin) }, kind: "composite")
        _ = indexes(of: model.fetchRequests.map { ($0.name, $0.origin) }, kind: "fetch request")
        _ = indexes(of: model.configurations.map { ($0.name, $0.origin) }, kind: "configuration")
        checkComposites()
        resolveParents()
        for entity in model.entities { collectProperties(of: entity) }
        for index in model.entities.indices { checkEntity(at: index) }
        for request in model.fetchRequests { _ = requireEntity(request.entity, for: request.name, at: request.origin) }
        for configuration in model.configurations {
            for name in configuration.entities {
                _ = requireEntity(name, for: configuration.name, at: configuration.origin)
            }
        }
    }

    // MARK: Names

    /// The place of each name's first use. Later uses and unusable names are reported.
    mutating func indexes(of items: [(name: String, origin: Origin)], kind: String, owner: String? = nil) -> [String:
        Int]
    {
        var indexes: [String: Int] = Dictionary(minimumCapacity: items.count)
        let prefix = owner.map { "\($0): " } ?? ""
        for (index, item) in items.enumerated() {
            if let fault = Self.fault(inName: item.name) {
                error("\(prefix)this \(kind)'s name \(fault)", at: item.origin)
            }
            guard let first = indexes.updateValue(index, forKey: item.name) else { continue }
            indexes[item.name] = first
            let place = items[first].origin.position.map { ", on line \($0.line)" } ?? ""
            error("\(prefix)there is already one \(kind) named '\(item.name)'\(place)", at: item.origin)
        }
        return indexes
    }

    private static func fault(inName name: String, isProperty: Bool = false) -> String? {
        if name.isEmpty { return "is empty" }
        for byte in name.utf8 {
            if byte < 0x20 { return "holds a control character" }
            if isProperty, byte == UInt8(ascii: ".") { return "holds a dot, which would read as a key path" }
        }
        return nil
    }

    private mutating func requireEntity(_ name: String, for subject: @autoclosure () -> String, at origin: Origin)
        -> Int?
    {
        if let index = entityIndexes[name] { return index }
        let hint: String = hint(for: name, among: entityIndexes.keys)
        error("\(subject()): no entity named '\(name)'\(hint)", at: origin)
        return nil
    }

    // MARK: Inheritance

    private mutating func resolveParents() {
        var named: [Int?] = []
        for (index, entity) in model.entities.enumerated() {
            named.append(
                entity.parent.flatMap { requireEntity($0, for: "the parent of \(entity.name)", at: entity.origin) })
            if entity.parent != nil, named[index] == nil { orphans.insert(index) }
        }
        parents = named
        for (index, entity) in model.entities.enumerated() where named[index] != nil {
            var chain: [Int] = [index]
            while chain.count <= Limits.depth + 1, let parent = named[chain[chain.count - 1]], parent != index {
                chain.append(parent)
            }
            let top: Int = chain[chain.count - 1]
            if named[top] == index, chain.min() == index {
                let names = (chain + [index]).map { model.entities[$0].name }.joined(separator: " -> ")
                error("\(entity.name) inherits from itself: \(names)", at: entity.origin)
            } else if named[top] == nil, chain.count == Limits.depth + 1 {
                error("\(entity.name): inheritance is more than \(Limits.depth) levels deep", at: entity.origin)
            }
            if named[top] != nil || orphans.contains(top) {
                parents[index] = nil
                orphans.insert(index)
            }
        }
        // A cycle longer than the limit has no first entity that is too deep, and none that sees itself.
        if let index = orphans.min(), !diagnostics.hasErrors {
            let entity = model.entities[index]
            error("\(entity.name): inheritance is more than \(Limits.depth) levels deep", at: entity.origin)
        }
    }

    /// The nearest entity, from `start` upward, that declares the property.
    private func declaration(of name: String, from start: Int?) -> (entity: Int, kind: Kind)? {
        var next: Int? = start
        while let index = next {
            if let kind = ownProperties[index][name] { return (index, kind) }
            next = parents[index]
        }
        return nil
    }

    private func propertyNames(of entity: Int) -> [String] {
        sequence(first: entity) { parents[$0] }.flatMap { ownProperties[$0].keys }
    }

    // MARK: Properties

    private func forEachProperty(of entity: EntityDescription, _ body: (String, Kind, Origin) -> Void) {
        // By index, because a loop over the descriptions copies each of them.
        let attributes: [AttributeDescription] = entity.attributes
        for index in attributes.indices {
            body(
                attributes[index].name, attributes[index].isTransient ? .transient : .stored,
                attributes[index].traits.origin)
        }
        for link in entity.relationships {
            body(link.name, link.isTransient ? .transient : link.isToMany ? .toMany : .toOne, link.traits.origin)
        }
        for property in entity.fetchedProperties { body(property.name, .fetched, property.traits.origin) }
    }

    private mutating func collectProperties(of entity: EntityDescription) {
        var kinds: [String: Kind] = Dictionary(minimumCapacity: entity.attributes.count + entity.relationships.count)
        var faults: [Diagnostic] = []
        forEachProperty(of: entity) { (name: String, kind: Kind, origin: Origin) in
            if let fault = Self.fault(inName: name, isProperty: true) {
                faults.append(.error("\(entity.name): this property's name \(fault)", at: origin.position))
            }
            if kinds.updateValue(kind, forKey: name) != nil {
                faults.append(
                    .error("\(entity.name): there is already one property named '\(name)'", at: origin.position))
            }
        }
        diagnostics += faults
        ownProperties.append(kinds)
    }

    private mutating func checkEntity(at index: Int) {
        let entity = model.entities[index]
        if let parent = parents[index] {
            var faults: [Diagnostic] = []
            forEachProperty(of: entity) { (name: String, _: Kind, origin: Origin) in
                guard let owner = declaration(of: name, from: parent)?.entity else { return }
                let message =
                    "\(entity.name).\(name): it already inherits this from \(model.entities[owner].name)"
                faults.append(.error(message, at: origin.position))
            }
            diagnostics += faults
        }
        for attribute in entity.attributes { check(attribute, of: entity.name) }
        for relationship in entity.relationships { check(relationship, of: entity.name) }
        for property in entity.fetchedProperties {
            _ = requireEntity(
                property.request.entity, for: "\(entity.name).\(property.name)", at: property.traits.origin)
        }
        checkKey(entity.identity, role: "its identity", of: index)
        for key in entity.unique {
            if key.isEmpty { error("\(entity.name): a unique key names no property", at: entity.origin) }
            checkKey(key, role: "a unique key", of: index)
        }
        guard !entity.indexes.isEmpty else { return }
        _ = indexes(of: entity.indexes.map { ($0.name, $0.origin) }, kind: "index", owner: entity.name)
        for description in entity.indexes {
            for name in description.elements.compactMap(\.property) {
                _ = requireProperty(name, of: index, role: "the index '\(description.name)'", at: description.origin)
            }
        }
    }

    private mutating func check(_ relationship: RelationshipDescription, of owner: String) {
        var subject: String { "\(owner).\(relationship.name)" }
        let origin = relationship.traits.origin
        if min(relationship.minCount ?? 0, relationship.maxCount ?? 0) < 0 {
            error("\(subject): a count cannot be negative", at: origin)
        }
        guard let destination = requireEntity(relationship.destination, for: subject, at: origin),
            let inverse = relationship.inverse, !orphans.contains(destination)
        else { return }
        let kind: Kind? = declaration(of: inverse, from: destination)?.kind
        guard kind == nil || kind == .stored || kind == .fetched else { return }
        // Xcode only warns of this, and the relationship works without its inverse.
        let hint: String = hint(for: inverse, among: model.entities[destination].relationships.map(\.name))
        let message = "\(relationship.destination) has no relationship named '\(inverse)' to be its inverse"
        diagnostics.append(.warning("\(subject): \(message)\(hint)", at: origin.position))
    }

    private mutating func checkKey(_ names: [String], role: String, of index: Int) {
        let (owner, origin) = (model.entities[index].name, model.entities[index].origin)
        for name in names {
            guard let kind = requireProperty(name, of: index, role: role, at: origin), kind != .stored, kind != .toOne
            else { continue }
            error("\(owner): \(role) can hold stored attributes and to-ones, and '\(name)' is neither", at: origin)
        }
    }

    private mutating func requireProperty(_ name: String, of index: Int, role: String, at origin: Origin) -> Kind? {
        if let kind = declaration(of: name, from: index)?.kind { return kind }
        guard !orphans.contains(index) else { return nil }
        let hint: String = hintsLeft > 0 ? hint(for: name, among: propertyNames(of: index)) : ""
        error(
            "\(model.entities[index].name): \(role) names '\(name)', which is not one of its properties\(hint)",
            at: origin)
        return nil
    }
}

extension ResolvedModel {
    /// Checks a model and resolves it.
    package convenience init(_ description: ModelDescription) throws(ModelError) {
        let errors: [Diagnostic] = ModelChecker.diagnostics(for: description).filter { $0.severity == .error }
        guard errors.isEmpty else { throw ModelError(errors) }
        self.init(checked: description)
    }
}
