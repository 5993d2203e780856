/// A change whose subject is not yet named.
struct Finding {
    let message: String
    let risk: ModelChange.Risk
    let dependsOnData: Bool

    init(_ message: String, _ risk: ModelChange.Risk = .safe, dependsOnData: Bool = false) {
        self.message = message
        self.risk = risk
        self.dependsOnData = dependsOnData
    }

    /// A change after which every stored object must have a value.
    init(filling message: String, canFill: Bool) {
        self.init(
            canFill ? message : message + ", and there is no default for stored objects that lack a value",
            canFill ? .safe : .cannotBeInferred, dependsOnData: !canFill)
    }
}
