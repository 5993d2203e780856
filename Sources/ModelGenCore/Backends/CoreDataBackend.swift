import ModelGenSchema

/// Code for Apple's Core Data: with `ModelGenCoreData`, or plain, with nothing but the framework.
struct CoreDataBackend: Backend {
    let style: GeneratorOptions.Style
    let isPlain: Bool

    var module: String { isPlain ? "CoreData" : "ModelGenCoreData" }
    let needsImportLevel: Bool = true
    let baseClass: String = "NSManagedObject"
    let contextClass: String = "NSManagedObjectContext"
    var rootProtocol: String? { isPlain ? nil : "_CoreDataEntity" }
    var usesSwiftTypes: Bool { style == .swift }
    /// Xcode generates neither, so an app that takes the drop-in may have written its own.
    var addsConveniences: Bool { !(isPlain && style == .xcode) }
    /// Plain output declares no types or generic code of its own, so only `Identifiable` hides a name.
    var shadowedTypes: Set<String> { isPlain ? ["ID"] : SwiftNames.shadowedTypes }

    /// Core Data bars the name of every method of `NSObject` and `NSManagedObject` that takes no argument.
    let reservedMembers: Set<String> = SwiftNames.objectMembers.union(
        SwiftNames.words(
            """
            isFault faultingState hasPersistentChangedValues objectWillChange class superclass classForCoder copy \
            mutableCopy debugDescription isProxy retain release autorelease retainCount zone dealloc finalize \
            observationInfo awakeFromFetch awakeFromInsert willSave didSave prepareForDeletion willTurnIntoFault \
            didTurnIntoFault validateForInsert validateForUpdate validateForDelete changedValues \
            changedValuesForCurrentEvent className classDescription attributeKeys objectSpecifier _primitive \
            _setPrimitive _get _set _getRaw _setRaw _getCodable _setCodable validateAccessors
            """))

    func diagnostics(for model: ResolvedModel, generating entities: [ResolvedEntity]) -> [Diagnostic] {
        CoreDataRefusals.diagnostics(for: model, isPlain: isPlain)
            + CoreDataWarnings(style: style, isPlain: isPlain).warnings(for: entities)
    }

    /// Core Data's transformer archives an object of any class, unless modelgen's library encodes a `swiftType` first.
    func valueType(of transformable: TransformableAttribute, types: LibraryTypes, warn: (String) -> Void) -> ValueType {
        let attribute = transformable.attribute
        let object = types["NSObject"]
        if attribute.isTransient {
            return .opaque(transformable.namedType ?? (attribute.type == .transformable ? object : .any))
        }
        if attribute.isKeptAsJSONByCoreData, isPlain {
            if style == .swift { warn("plain output cannot encode a swiftType, so the property is an NSObject") }
            return .opaque(object)
        }
        guard let type = transformable.namedType else { return .opaque(object) }
        if type.isStandard { return .standard(type, isOptional: attribute.isOptional) }
        return attribute.isKeptAsJSONByCoreData ? .codable(type) : .opaque(type)
    }

    func accessors(for member: Member, assigning value: AssignedValue, types: LibraryTypes) -> Accessors {
        switch style {
        case .swift: SwiftStyleAccessors(member: member, value: value, types: types, isPlain: isPlain).accessors
        case .xcode: XcodeStyleAccessors(member: member, value: value, types: types).accessors
        }
    }

    func methods(of toMany: ToManyPlan, types: LibraryTypes) -> [ToManyMethodPlan] {
        if toMany.isOrdered, style == .swift { return orderedSetMethods(of: toMany, types: types) }
        // Xcode's order.
        let operations: [ToManyOperation] = [
            .insertOne, .removeAtIndex, .insertMany, .removeAtIndexes, .replaceAtIndex, .replaceAtIndexes,
            .addOne, .removeOne, .addMany, .removeMany,
        ]
        return operations.filter { toMany.isOrdered || !$0.needsOrder }.map {
            $0.managedMethod(of: toMany, types: types)
        }
    }

    /// Core Data's own methods take an `NSOrderedSet`, where Swift's style has an array.
    private func orderedSetMethods(of toMany: ToManyPlan, types: LibraryTypes) -> [ToManyMethodPlan] {
        let calls: KeyValuePairs<ToManyOperation, SwiftCode> = [
            .addOne: ".add(value)",
            .addMany: ".addObjects(from: values)",
            .removeOne: ".remove(value)",
            .removeMany: ".removeObjects(in: values)",
            .insertOne: ".insert(value, at: index)",
            .insertMany: ".insert(values, at: .init(index..<index + values.count))",
            .removeAtIndex: ".removeObject(at: index)",
            .replaceAtIndex: ".replaceObject(at: index, with: value)",
        ]
        let orderedSet: SwiftCode = "mutableOrderedSetValue(forKey: \(toMany.key))"
        return calls.map {
            $0.key.method(of: toMany, types: types, body: .chain([orderedSet, $0.value], separator: ""))
        }
    }

    /// `name` and `Name` are two properties to Swift, but have one setter in Objective-C.
    func impliedNames(of member: Member, types: LibraryTypes) -> [String] {
        let accessors = accessors(for: member, assigning: .newValue, types: types)
        return accessors.isVisibleToObjC ? ["set\(SwiftNames.capitalized(member.name.bare)):"] : []
    }

    func fetchedPropertyGetter(named name: String, element: SwiftType) -> SwiftCode? {
        guard isPlain else { return nil }
        let value: SwiftCode = "self.value(forKey: \(SwiftLiteral.string(name)))"
        return .chain([value, "as? \(SwiftType.array(element)) ?? []"], separator: " ")
    }

    /// Xcode gives one only to a class that the model does not place in a module.
    func objcName(of entity: EntityDescription, className: TypeName) -> String? {
        guard SwiftNames.hasOwnClass(entity), let name = entity.className else { return className.bare }
        return name.contains(".") ? nil : SwiftNames.isIdentifier(name) ? name : className.bare
    }
}
