import Foundation
import ModelGenTestSupport
import Testing

@_spi(Generated) @testable import ModelGenRuntime

/// The seeds of the randomized tests. `MODELGEN_SEEDS` asks for a longer run.
let testSeeds = 1...(ProcessInfo.processInfo.environment["MODELGEN_SEEDS"].flatMap(UInt64.init) ?? 8)

extension ManagedObjectModel {
    /// A model from the JSON of its entities.
    convenience init(entities: String, composites: String = "") {
        self.init(
            _schema: _Schema(
                modelJSON:
                    #"{"version": 1, "name": "Test", "entities": [\#(entities)], "composites": [\#(composites)]}"#))
    }
}

extension ManagedObjectContext {
    @discardableResult
    func make(_ entity: String, _ values: KeyValuePairs<String, Any?> = [:]) throws -> ManagedObject {
        let object = try insertObject(entityName: entity)
        for (key, value) in values { try object.setValue(value, forKey: key) }
        return object
    }

    func all(_ entity: String) throws -> [ManagedObject] { try fetch(EntityRequest(entityName: entity)) }

    /// The value at a key path of each object of an entity, as text. Members of an unordered to-many are sorted.
    func column(_ entity: String, _ path: String) throws -> [String] {
        try all(entity).map { try $0.text(path.split(separator: ".").map(String.init)[...]) }
    }

    /// The first column of each row of a query on the store itself.
    func sql(_ text: String) throws -> [String] {
        var rows: [String] = []
        try graph.session.withConnection { try $0.run(SQL(text)) { rows.append($0[0].text) } }
        return rows
    }

    /// What a save refuses, as `Entity.property rule`.
    func refusals() throws -> [String] {
        do {
            try save()
            return []
        } catch let error as ValidationError {
            return error.failures.map { "\($0.entity)\($0.property.map { "." + $0 } ?? "") \($0.rule)" }
        }
    }
}

extension ManagedObject {
    fileprivate func text(_ keys: ArraySlice<String>) throws -> String {
        guard let key = keys.first else { return layout.name }
        switch try value(forKey: key) {
        case nil: return "nil"
        case let object as ManagedObject: return try object.text(keys.dropFirst())
        case let objects as [ManagedObject]:
            return try objects.map { try $0.text(keys.dropFirst()) }.joined(separator: ",")
        case let objects as Set<ManagedObject>:
            return try objects.map { try $0.text(keys.dropFirst()) }.sorted().joined(separator: ",")
        case let members as [String: Any]:
            return members.map { "\($0.key)=\($0.value)" }.sorted().joined(separator: ",")
        case let value?: return "\(value)"
        }
    }
}

/// The statements that a container has run.
final class SQLLog: @unchecked Sendable {
    private let lock = NSLock()
    private var lines: [String] = []

    var options: StoreOptions { StoreOptions(logSQL: { line in self.lock.withLock { self.lines.append(line) } }) }

    /// The statements that `body` runs.
    func during(_ body: () throws -> Void) rethrows -> [String] {
        lock.withLock { lines = [] }
        try body()
        return lock.withLock { lines }
    }
}

/// The code of the `StoreError` that `body` throws.
func storeError(_ body: () throws -> some Any) -> StoreError.Code? {
    do {
        _ = try body()
        return nil
    } catch {
        return (error as? StoreError)?.code
    }
}
