/// The elements and attributes of Xcode's XML that modelgen understands.
package enum XMLName: String {
    // Elements. Some are attributes too.
    case model, entity, attribute, relationship, fetchedProperty, fetchRequest, composite, userInfo, entry
    case fetchIndex, fetchIndexElement, compoundIndexes, compoundIndex, index, elements
    case uniquenessConstraints, uniquenessConstraint, constraint, configuration, memberEntity

    // The model and its entities.
    case name, type, documentVersion, lastSavedToolsVersion, systemVersion, usedWithCloudKit, syncable
    case representedClassName, parentEntity, isAbstract, codeGenerationType, key, value

    // Properties.
    case optional, transient, indexed, elementID, renamingIdentifier, versionHashModifier
    case attributeType, usesScalarValueType, customClassName, valueTransformerName, derived, derivationExpression
    case defaultValueString, minValueString, maxValueString, regularExpressionString
    case defaultDateTimeInterval, minDateTimeInterval, maxDateTimeInterval
    case allowsExternalBinaryDataStorage, preserveAfterDeletion, allowsCloudEncryption
    case destinationEntity, inverseName, inverseEntity, toMany, ordered, minCount, maxCount, deletionRule

    // Indexes and requests.
    case property, expression, order, partialIndexPredicate, predicateString, fetchLimit

    /// The `type` of a model.
    package static let modelType: String = "com.apple.IDECoreDataModeler.DataModel"

    /// What Xcode gives a new model. These are not recorded among its settings, and are always written.
    package static let usualModelSettings: KeyValuePairs<String, String> = [
        "minimumToolsVersion": "Automatic", "sourceLanguage": "Swift", "userDefinedModelVersionIdentifier": "",
    ]
}
