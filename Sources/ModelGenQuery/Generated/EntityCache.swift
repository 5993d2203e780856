import Foundation

/// What a module above this one has worked out about each entity of a schema, kept for as long as the schema lives.
package final class EntityCache: @unchecked Sendable {
    private let lock: NSLock = NSLock()
    /// Guarded by `lock`.
    private var values: [ObjectIdentifier: AnyObject] = [:]

    /// The entity's value, which is made at the first call. It must not retain the schema, which would never be freed.
    ///
    /// It is not generic, since a cast to a type from another module would cost more than the look-up.
    package func value(for entity: ResolvedEntity, make: () -> AnyObject) -> AnyObject {
        lock.withLock {
            if let value = values[ObjectIdentifier(entity)] { return value }
            let value = make()
            values[ObjectIdentifier(entity)] = value
            return value
        }
    }
}
