import ModelGenSchema

/// Gathers an entity's indexes in the forms from before Xcode 9, and makes fetch indexes of them as Xcode does.
struct OldIndexes {
    private var indexes: [IndexDescription] = []

    /// A property that is marked `indexed`.
    mutating func add(property name: String, origin: Origin) {
        add(named: "by\(SwiftNames.capitalized(name))Index", on: [name], origin: origin)
    }

    /// A `compoundIndex` element.
    mutating func add(compound properties: [String], origin: Origin) {
        add(named: "compoundIndex", on: properties, origin: origin)
    }

    /// Adds those that repeat no other index, each under a name of its own.
    func append(to entity: inout EntityDescription) {
        guard !indexes.isEmpty else { return }
        var columns = Set(entity.indexes.map(\.elements))
        var taken = Set(entity.indexes.map(\.name))
        var number = 0
        for var index in indexes where columns.insert(index.elements).inserted {
            let stem = index.name
            while !taken.insert(index.name).inserted {
                number += 1
                index.name = stem + number.description
            }
            entity.indexes.append(index)
        }
    }

    private mutating func add(named name: String, on properties: [String], origin: Origin) {
        var index = IndexDescription(name: name, properties: properties)
        index.origin = origin
        indexes.append(index)
    }
}
