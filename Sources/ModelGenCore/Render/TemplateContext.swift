import ModelGenMustache
import ModelGenSchema

/// Every name that a template can use, and the text that it stands for.
///
/// The names are promised to users, and docs/templates.md lists them all.
package enum TemplateContext {
    /// All the names, whatever their section.
    package static var names: Set<String> { Set(outlines.flatMap { $0.names.map(\.text) }) }

    /// The outline of every kind of section, outermost first.
    static let outlines: [ContextOutline] = [
        model.outline, file.outline, entity.outline, composite.outline, property.outline, toMany.outline,
        method.outline,
        field.outline, initializer.outline, finder.outline, fetchRequest.outline, snapshot.outline,
        transformable.outline, version.outline, row.outline,
    ]

    // Where the built-in templates put a value: at the top level, in a type, and in a member of a type.
    private static let topLevel: CodeLayout = CodeLayout(indentation: 0)
    private static let inType: CodeLayout = CodeLayout(indentation: 4)
    private static let inMember: CodeLayout = CodeLayout(indentation: 8)
    private static let inNestedMember: CodeLayout = CodeLayout(indentation: 12)

    /// Room is left for the longest level, so that changing the level moves no line break.
    private static let access: String = "package "
    private static let fieldStart: String = access + "var "

    static let model: ContextTable<ModelPlan> = ContextTable(
        "the model",
        [
            "modelName": .text { SwiftLiteral.commentLines($0.name).joined(separator: " ") },
            "schemaName": .text { $0.schemaName?.declared },
            "access": .text { $0.options.access.modifier },
            "module": .text { $0.module },
            "release": .text { _ in "v" + String(Release.version.map { $0.isLetter || $0.isNumber ? $0 : "_" }) },
            "imports": .texts { $0.options.imports },
            "isCoreData": .flag { $0.options.backend == .coreData },
            "isXcodeStyle": .flag { $0.options.style == .xcode },
            "isPlain": .flag { $0.options.isPlain },
            "types": .open("the library's types") { LibraryTypesScope($0.libraryTypes) },
            "contextType": .text { $0.contextType.description },
            "entities": .list(entity) { $0.entities },
            "composites": .list(composite) { $0.composites },
            "transformables": .list(transformable) { $0.transformables },
            "hasTransformables": .flag { !$0.transformables.isEmpty },
            "versions": .list(version) { $0.versions },
            "hasVersions": .flag { !$0.versions.isEmpty },
            "hasUnlockedChanges": .flag { $0.hasUnlockedChanges },
            "json": .text { $0.schemaName == nil ? nil : SchemaLiteral.text(of: $0.model.description) },
        ])

    /// Its plan is what precedes the back end's import.
    static let file: ContextTable<String> = ContextTable("the template 'imports'", ["importModifier": .text { $0 }])

    static let entity: ContextTable<EntityPlan> = ContextTable(
        "an entity",
        [
            "className": .text { $0.name.declared },
            "access": .access { $0.access },
            "classType": .text { $0.name.type.description },
            "alias": .text { $0.name.alias },
            "entityName": .text { SwiftLiteral.string($0.entity.name) },
            "superclass": .text { $0.superclass },
            "conformances": .text { $0.conformances.map(\.description).joined(separator: ", ") },
            "objcName": .text { $0.objcName },
            "parent": .text { $0.parent?.declared },
            "isRoot": .flag { $0.parent == nil },
            "hasSubentities": .flag { !$0.entity.children.isEmpty },
            "isAbstract": .flag { $0.entity.description.isAbstract },
            "doc": .texts { topLevel.docComment($0.entity.description.doc) },
            "userInfo": .open("userInfo") { UserInfoScope($0.entity.description.userInfo) },
            "attributes": .list(property) { $0.attributes },
            "hasAttributes": .flag { !$0.attributes.isEmpty },
            "relationships": .list(property) { $0.relationships },
            "hasRelationships": .flag { !$0.relationships.isEmpty },
            "properties": .list(property) { $0.properties },
            "hasProperties": .flag {
                !($0.attributes.isEmpty && $0.relationships.isEmpty && $0.fetchedProperties.isEmpty)
            },
            "needsPrimitives": .flag { $0.needsPrimitives },
            "needsPrimitiveGetter": .flag { $0.needsPrimitiveGetter },
            "needsPrimitiveSetter": .flag { $0.needsPrimitiveSetter },
            "needsFetchRequest": .flag { $0.needsFetchRequest },
            "hasValidators": .flag { !$0.generatedValidators.isEmpty },
            "validators": .texts { $0.generatedValidators },
            "initializer": .object(initializer) { $0.initializer },
            "toManys": .list(toMany) { $0.toManys },
            "fields": .list(field) { $0.fields },
            "hasBooleanFields": .flag { $0.fields.contains(where: \.isBoolean) },
            "finders": .list(finder) { $0.finders },
            "fetchRequests": .list(fetchRequest) { $0.fetchRequests },
            "snapshot": .object(snapshot) { $0.snapshot },
        ])

    private static let composite: ContextTable<CompositePlan> = ContextTable(
        "a composite",
        [
            "className": .text { $0.name.declared },
            "alias": .text { $0.name.alias },
            "properties": .list(property) { $0.properties },
            "hasProperties": .flag { !$0.properties.isEmpty },
            "parameters": .text { declaration(of: $0.parameters) },
            "signature": .text { signature(.initializer($0.parameters), after: "") },
            "hasRenamedProperties": .flag { $0.hasRenamedProperties },
        ])

    private static let property: ContextTable<PropertyPlan> = propertyTable(at: inType, accessorsAt: inMember)
    private static let snapshotProperty: ContextTable<PropertyPlan> = propertyTable(
        at: inMember, accessorsAt: inNestedMember)

    private static func propertyTable(at layout: CodeLayout, accessorsAt inner: CodeLayout) -> ContextTable<
        PropertyPlan
    > {
        ContextTable(
            "a property",
            [
                "name": .text { $0.name.declared },
                "label": .text { SwiftLiteral.string($0.name.bare) },
                "type": .text { $0.accessors.type.description },
                "access": .access { $0.access },
                "key": .text { SwiftLiteral.string($0.storedName) },
                "getter": .text { $0.accessors.getter?.description },
                "setter": .text { $0.isReadOnly ? nil : $0.accessors.setter?.description },
                "accessors": .text { inner.text(ofEach: $0.accessorCode) },
                "isDeclaredByUser": .flag { $0.isDeclaredByUser },
                "isReadOnly": .flag { $0.isReadOnly },
                "isObjC": .flag { $0.accessors.isObjC },
                "isOptional": .flag { $0.facts.isOptional },
                "isTransient": .flag { $0.facts.isTransient },
                "attributeType": .text { $0.facts.attributeType?.rawValue },
                "defaultValue": .text { $0.facts.defaultValue },
                "isToMany": .flag { $0.facts.relationship?.isToMany == true },
                "isOrdered": .flag { $0.facts.relationship?.isOrdered == true },
                "destination": .text { $0.facts.destination?.description },
                "inverse": .text { $0.facts.inverse?.declared },
                "deleteRule": .text { $0.facts.relationship?.description.deleteRule.rawValue },
                "doc": .texts { layout.docComment($0.documentation) },
                "userInfo": .open("userInfo") { UserInfoScope($0.userInfo) },
            ])
    }

    private static let toMany: ContextTable<ToManyPlan> = ContextTable(
        "a to-many",
        [
            "name": .text { $0.capitalizedName },
            "access": .access { $0.access },
            "objcName": .text { $0.objcName },
            "key": .text { $0.key },
            "type": .text { $0.collection.description },
            "destination": .text { $0.destination.description },
            "isOrdered": .flag { $0.isOrdered },
            "methods": .list(method) { $0.methods.filter { $0.selector == nil || $0.operation.needsOrder } },
            "managedMethods": .list(method) { $0.methods.filter { $0.selector != nil && !$0.operation.needsOrder } },
        ])

    private static let method: ContextTable<ToManyMethodPlan> = ContextTable(
        "a method of a to-many",
        [
            "selector": .text { $0.selector },
            "declaration": .text {
                inType.text(of: $0.code, after: ($0.selector == nil ? "" : "@NSManaged ") + access + "func ")
            },
        ])

    private static let field: ContextTable<FieldPlan> = ContextTable(
        "a field",
        [
            "name": .text { $0.name.declared },
            "access": .access { $0.access },
            "kind": .text { $0.genericType.description },
            "isBoolean": .flag { $0.isBoolean },
            "type": .text { $0.valueType.description },
            "label": .text { $0.keyArgument.label },
            "key": .text { $0.keyArgument.value },
            "declaration": .text { inMember.text(of: $0.code, after: fieldStart) },
        ])

    private static let initializer: ContextTable<InitializerPlan> = ContextTable(
        "the initializer",
        [
            "access": .access { $0.access },
            "parameters": .text { declaration(of: $0.parameters) },
            "signature": .text { signature($0.signature, after: "convenience ") },
            "statements": .texts { $0.statements.map { inMember.text(of: $0) } },
            "isDeclaredByUser": .flag { $0.isDeclaredByUser },
        ])

    private static let finder: ContextTable<FinderPlan> = ContextTable(
        "a finder",
        [
            "parameters": .text { declaration(of: $0.parameters) },
            "arguments": .text { $0.arguments.description },
            "signature": .text { signature($0.signature, after: "static func ") },
            "body": .text { inMember.text(of: $0.body) },
            "isDeclaredByUser": .flag { $0.isDeclaredByUser },
        ])

    private static let fetchRequest: ContextTable<FetchRequestPlan> = ContextTable(
        "a fetch request",
        [
            "name": .text { $0.signature.name.declared },
            "parameters": .text { declaration(of: $0.signature.parameters) },
            "getter": .text { $0.expression.description },
            "signature": .text { signature($0.signature, after: "static func ") },
            "body": .text { inMember.text(of: $0.expression) },
            "isDeclaredByUser": .flag { $0.isDeclaredByUser },
        ])

    private static let snapshot: ContextTable<[PropertyPlan]> = ContextTable(
        "the snapshot",
        [
            "properties": .list(snapshotProperty) { $0 },
            "hasProperties": .flag { !$0.isEmpty },
            "arguments": .text { SwiftCode.dictionary($0.map { ($0.name.bare, .text($0.name.declared)) }).description },
        ])

    private static let transformable: ContextTable<TransformablePlan> = ContextTable(
        "a transformable",
        [
            "key": .text { SwiftLiteral.string($0.qualifiedName) },
            "type": .text { $0.type.description },
            "entry": .text {
                let parts: [SwiftCode] = ["\(SwiftLiteral.string($0.qualifiedName)):", "\($0.type).self"]
                return inNestedMember.text(of: .chain(parts, separator: " "), before: ",")
            },
        ])

    private static func signature(_ signature: FunctionSignature, after keywords: String) -> String {
        inType.text(of: signature.code, after: access + keywords, before: " {")
    }

    private static func declaration(of parameters: [ParameterPlan]) -> String {
        parameters.map(\.code.description).joined(separator: ", ")
    }
}

extension ContextTable.Entry {
    /// Nil leaves the model's level.
    fileprivate static func access(_ read: @escaping @Sendable (Plan) -> GeneratorOptions.Access?) -> Self {
        Self { read($0).map { .text($0.modifier) } }
    }
}

/// `types.Data` is the library's type of that name, qualified if the model hides it.
private final class LibraryTypesScope: MustacheScope {
    private let types: LibraryTypes

    init(_ types: LibraryTypes) {
        self.types = types
    }

    func value(for name: MustacheTemplate.Name) -> MustacheValue? { .text(types.spelling(of: name.text)) }
}

/// `userInfo.key` is an entry's text as it stands, and `userInfo.literal.key` the same as a string literal.
private final class UserInfoScope: MustacheScope {
    private let entries: [String: String]
    private let isLiteral: Bool

    init(_ entries: [String: String], isLiteral: Bool = false) {
        self.entries = entries
        self.isLiteral = isLiteral
    }

    func value(for name: MustacheTemplate.Name) -> MustacheValue? {
        let name = name.text
        if !isLiteral, name == "literal" { return .scope(UserInfoScope(entries, isLiteral: true)) }
        // A dot in a tag starts a new name, so an underscore stands for one in a key.
        let dotted = String(name.map { $0 == "_" ? "." : $0 })
        return (entries[name] ?? entries[dotted]).map { .text(isLiteral ? SwiftLiteral.string($0) : $0) }
    }
}
