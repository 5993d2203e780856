// swift-format-ignore-file

import ModelGenRuntime

/// A class and a property of the user's own, which the generator must find and leave out.
nonisolated final class Bed: ManagedObject, PreparesForDeletion {
    var soil: String? {
        get { _get("soil") }
        set { _set("soil", newValue) }
    }

    /// Trees outlive their bed.
    func prepareForDeletion() {
        plants.removeAll { $0 is Tree }
    }
}
