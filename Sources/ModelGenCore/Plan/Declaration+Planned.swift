import ModelGenSchema

/// Planned members in the form in which the user's are read, so that `UserClass` can compare the two.
extension Declaration {
    init(_ property: PropertyPlan) {
        self.init(kind: .property, name: property.name.bare, position: Self.nowhere)
        if property.accessors.isVisibleToObjC { attributes = ["objc"] }
    }

    init(_ signature: FunctionSignature, selector: String? = nil) {
        self.init(
            kind: signature.kind == .initializer ? .initializer : .function, name: signature.name.bare,
            position: Self.nowhere)
        if signature.kind == .staticMethod { modifiers = ["static"] }
        if let selector { attributes = ["objc(\(selector))"] }
        type = signature.result.map(Self.spelling)
        parameters = signature.parameters.map {
            .init(label: $0.label.bare, type: Self.spelling(of: $0.type), hasDefault: $0.defaultValue != nil)
        }
    }

    private static let nowhere: SourcePosition = SourcePosition(file: FilePath(""))

    /// As the parser would record the type.
    private static func spelling(of type: SwiftType) -> String {
        let bytes = Array(type.description.utf8)
        return TokenCursor(bytes: bytes, tokens: SwiftLexer(bytes).tokens).text
    }
}
