/// The keys that a request finds, in order: what a live list holds.
struct Listing: Sendable, Equatable {
    /// The keys of the rows that have one value in a field.
    struct Group: Equatable {
        let value: StoredValue
        var keys: [Int64] = []
    }

    /// Empty where the rows are in groups.
    var keys: [Int64] = []
    var groups: [Group] = []
}
