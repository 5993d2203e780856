/// What any kind of property can say about its generated code and its JSON. None of it affects the store.
package struct PropertyTraits: Sendable, Hashable {
    /// What most properties leave unsaid. It is boxed because every copy of a description would otherwise carry it.
    private struct Details: Sendable, Hashable {
        var swiftName: String?
        var doc: String?
        var versionHashModifier: String?
        var xcodeSettings: XcodeSettings = [:]
    }

    private enum Storage: Sendable, Hashable {
        case empty
        indirect case filled(Details)
    }

    package var jsonKey: JSONKey = .name
    /// Whether JSON is read into it, but never written from it.
    package var isImportOnly: Bool = false
    package var isReadOnly: Bool = false
    package var origin: Origin = Origin()
    private var storage: Storage = .empty

    private var details: Details {
        get { if case .filled(let details) = storage { details } else { Details() } }
        set { storage = newValue == Details() ? .empty : .filled(newValue) }
    }

    package var swiftName: String? {
        get { details.swiftName }
        set { details.swiftName = newValue }
    }

    package var doc: String? {
        get { details.doc }
        set { details.doc = newValue }
    }

    package var versionHashModifier: String? {
        get { details.versionHashModifier }
        set { details.versionHashModifier = newValue }
    }

    package var xcodeSettings: XcodeSettings {
        get { details.xcodeSettings }
        set { details.xcodeSettings = newValue }
    }

    package init() {}
}

/// Where a property's value stands in JSON.
package enum JSONKey: Sendable, Hashable {
    /// Under the property's own name.
    case name
    /// Under these keys, outermost first; never empty.
    case path([String])
    /// Nowhere: it is neither read nor written.
    case omitted
}
