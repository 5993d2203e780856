extension AttributeType {
    /// The type as Xcode's XML spells it.
    package var xcodeName: String {
        switch self {
        case .string: "String"
        case .int16: "Integer 16"
        case .int32: "Integer 32"
        case .int64: "Integer 64"
        case .double: "Double"
        case .float: "Float"
        case .decimal: "Decimal"
        case .bool: "Boolean"
        case .date: "Date"
        case .binary: "Binary"
        case .uuid: "UUID"
        case .url: "URI"
        case .transformable: "Transformable"
        case .composite: "Composite"
        case .undefined: "Undefined"
        }
    }

    /// Reads our spelling or Xcode's, in any letter case.
    package init?(spelled text: String) {
        guard let type = Self.bySpelling[text] ?? Self.bySpelling[folded(text)] else { return nil }
        self = type
    }

    // Xcode's editor says "Binary Data" where its files say "Binary", and Swift says "Data".
    private static let bySpelling: [String: AttributeType] = allCases.reduce(into: [
        "binarydata": .binary, "data": .binary,
    ]) {
        for spelling in [$1.rawValue, $1.xcodeName, folded($1.xcodeName)] { $0[spelling] = $1 }
    }
}

extension DeleteRule {
    /// The rule as Xcode's XML spells it.
    package var xcodeName: String {
        switch self {
        case .nullify: "Nullify"
        case .cascade: "Cascade"
        case .deny: "Deny"
        case .noAction: "No Action"
        }
    }

    /// Reads our spelling or Xcode's, in any letter case.
    package init?(spelled text: String) {
        let exact: DeleteRule? = Self.allCases.first { $0.xcodeName == text || $0.rawValue == text }
        guard let rule = exact ?? Self.allCases.first(where: { folded($0.rawValue) == folded(text) }) else {
            return nil
        }
        self = rule
    }
}

extension JSONKey {
    /// Reads a path such as `commit.author.date`.
    package init(dottedPath: String) {
        self = .path(dottedPath.split(separator: "." as Character, omittingEmptySubsequences: false).map(String.init))
    }

    /// Reads a dotted path, a list of keys, or `false`.
    package init?(json: JSONValue) {
        if let path = json.string {
            self.init(dottedPath: path)
        } else if let keys = json.strings, !keys.isEmpty {
            self = .path(keys)
        } else if json.bool == false {
            self = .omitted
        } else {
            return nil
        }
    }

    /// Nil unless it is a path whose keys hold no dot.
    package var dottedPath: String? {
        guard case .path(let keys) = self else { return nil }
        let path = keys.joined(separator: ".")
        return JSONKey(dottedPath: path) == self ? path : nil
    }
}

private func folded(_ text: String) -> String {
    text.lowercased().filter { $0 != " " }
}
