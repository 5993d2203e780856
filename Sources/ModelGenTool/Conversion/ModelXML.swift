import ModelGenCore
import ModelGenSchema

/// Writes a model as the `contents` file of an `.xcdatamodel`.
///
/// Reading that file gives the same description again. What Xcode has no field for goes into `userInfo`.
package enum ModelXML {
    package static func write(_ model: ModelDescription) -> String {
        var xml = XMLWriter()
        xml.model(model)
        return xml.text + "\n"
    }
}

extension XMLWriter {
    fileprivate mutating func model(_ model: ModelDescription) {
        element(.model) { (tag: inout Attributes) in
            tag.set(.type, XMLName.modelType)
            tag.set(.documentVersion, "1.0")
            // Xcode 15, the first that has composites. Xcode replaces both when it saves.
            tag.set(.lastSavedToolsVersion, "22222")
            tag.set(.systemVersion, "23A344")
            tag.set(.usedWithCloudKit, model.isUsedWithCloudKit)
            tag.add(model.xcodeSettings.merging(XMLName.usualModelSettings.map { ($0, $1) }) { own, _ in own })
        } content: { (xml: inout XMLWriter) in
            for composite in model.composites {
                xml.element(
                    .composite, { $0.set(.name, composite.name) }, content: { $0.attributes(composite.attributes) })
            }
            for entity in model.entities { xml.entity(entity) }
            for request in model.fetchRequests { xml.request(request, name: request.name) }
            for configuration in model.configurations {
                xml.element(.configuration) { (tag: inout Attributes) in
                    tag.set(.name, configuration.name)
                    tag.set(.usedWithCloudKit, configuration.isUsedWithCloudKit)
                } content: { (xml: inout XMLWriter) in
                    for name in configuration.entities { xml.element(.memberEntity, { $0.set(.name, name) }) }
                }
            }
        }
    }

    private mutating func entity(_ entity: EntityDescription) {
        element(.entity) { (tag: inout Attributes) in
            tag.set(.name, entity.name)
            tag.set(.representedClassName, entity.className)
            tag.set(.isAbstract, entity.isAbstract)
            tag.set(.parentEntity, entity.parent)
            tag.set(.elementID, entity.renamedFrom.first)
            tag.set(.versionHashModifier, entity.versionHashModifier)
            tag.set(.syncable, true)
            tag.set(.codeGenerationType, entity.codeGenerationType)
            tag.add(entity.xcodeSettings)
        } content: { (xml: inout XMLWriter) in
            xml.attributes(entity.attributes)
            for relationship in entity.relationships { xml.relationship(relationship) }
            for property in entity.fetchedProperties { xml.fetchedProperty(property) }
            for index in entity.indexes { xml.index(index) }
            xml.uniqueKeys(entity.unique)
            xml.userInfo(UserInfoWriter.entries(of: entity))
        }
    }

    private mutating func attributes(_ attributes: [AttributeDescription]) {
        for attribute in attributes {
            element(.attribute) { (tag: inout Attributes) in
                let isDate = attribute.type == .date
                tag.set(.name, attribute.name)
                tag.set(.optional, attribute.isOptional)
                tag.set(.transient, attribute.isTransient)
                tag.set(.attributeType, attribute.type == .undefined ? nil : attribute.type.xcodeName)
                tag.set(.valueTransformerName, attribute.valueTransformerName)
                tag.set(.customClassName, attribute.customClassName)
                tag.set(.composite, attribute.compositeName)
                tag.set(.derived, attribute.derivation != nil)
                tag.set(.derivationExpression, attribute.derivation)
                tag.set(isDate ? .minDateTimeInterval : .minValueString, attribute.minimum?.xcodeText(attribute.type))
                tag.set(isDate ? .maxDateTimeInterval : .maxValueString, attribute.maximum?.xcodeText(attribute.type))
                tag.set(
                    isDate ? .defaultDateTimeInterval : .defaultValueString,
                    attribute.defaultValue?.xcodeText(attribute.type))
                tag.set(.regularExpressionString, attribute.pattern)
                tag.set(.usesScalarValueType, attribute.usesScalarValueType.map { $0 ? "YES" : "NO" })
                tag.set(.allowsExternalBinaryDataStorage, attribute.allowsExternalStorage)
                tag.set(.preserveAfterDeletion, attribute.preservesValueAfterDeletion)
                tag.set(.allowsCloudEncryption, attribute.allowsCloudEncryption)
                tag.set(attribute.traits, renamedFrom: attribute.renamedFrom)
            } content: {
                $0.userInfo(UserInfoWriter.entries(of: attribute))
            }
        }
    }

    private mutating func relationship(_ link: RelationshipDescription) {
        element(.relationship) { (tag: inout Attributes) in
            tag.set(.name, link.name)
            tag.set(.optional, link.isOptional)
            tag.set(.transient, link.isTransient)
            tag.set(.toMany, link.isToMany)
            tag.set(.minCount, link.minCount?.description)
            tag.set(.maxCount, link.isToMany ? link.maxCount?.description : "1")
            tag.set(.deletionRule, link.deleteRule.xcodeName)
            tag.set(.ordered, link.isOrdered)
            tag.set(.destinationEntity, link.destination)
            tag.set(.inverseName, link.inverse)
            tag.set(.inverseEntity, link.inverse == nil ? nil : link.destination)
            tag.set(link.traits, renamedFrom: link.renamedFrom)
        } content: {
            $0.userInfo(UserInfoWriter.entries(of: link))
        }
    }

    private mutating func fetchedProperty(_ property: FetchedPropertyDescription) {
        element(.fetchedProperty) { (tag: inout Attributes) in
            tag.set(.name, property.name)
            tag.set(.optional, property.isOptional)
            tag.set(property.traits, renamedFrom: property.renamedFrom)
        } content: { (xml: inout XMLWriter) in
            xml.request(property.request, name: "fetchedPropertyFetchRequest")
            xml.userInfo(UserInfoWriter.entries(of: property))
        }
    }

    private mutating func request(_ request: FetchRequestDescription, name: String) {
        element(.fetchRequest) { (tag: inout Attributes) in
            tag.set(.name, name)
            tag.set(.entity, request.entity)
            tag.set(.predicateString, request.predicate)
            tag.set(.fetchLimit, request.limit?.description)
            tag.add(request.xcodeSettings)
        }
    }

    private mutating func index(_ index: IndexDescription) {
        element(.fetchIndex) { (tag: inout Attributes) in
            tag.set(.name, index.name)
            tag.set(.partialIndexPredicate, index.partialPredicate)
        } content: { (xml: inout XMLWriter) in
            for column in index.elements {
                xml.element(.fetchIndexElement) { (tag: inout Attributes) in
                    tag.set(.property, column.property)
                    tag.set(.expression, column.expression)
                    tag.set(.type, column.isRTree ? "RTree" : "Binary")
                    tag.set(.order, column.isDescending ? "descending" : "ascending")
                    tag.add(column.xcodeSettings)
                }
            }
        }
    }

    private mutating func uniqueKeys(_ keys: [[String]]) {
        guard !keys.isEmpty else { return }
        element(
            .uniquenessConstraints,
            content: { (xml: inout XMLWriter) in
                for key in keys {
                    xml.element(
                        .uniquenessConstraint,
                        content: { (xml: inout XMLWriter) in
                            for name in key { xml.element(.constraint, { $0.set(.value, name) }) }
                        })
                }
            })
    }

    private mutating func userInfo(_ entries: [String: String]) {
        guard !entries.isEmpty else { return }
        element(
            .userInfo,
            content: { (xml: inout XMLWriter) in
                for (key, value) in entries.sorted(by: { $0.key < $1.key }) {
                    xml.element(.entry) { (tag: inout Attributes) in
                        tag.set(.key, key)
                        tag.set(.value, value)
                    }
                }
            })
    }
}

extension XMLWriter.Attributes {
    fileprivate mutating func set(_ traits: PropertyTraits, renamedFrom: [String]) {
        set(.elementID, renamedFrom.first)
        set(.versionHashModifier, traits.versionHashModifier)
        add(traits.xcodeSettings)
    }
}

extension StoredValue {
    /// Nil for the kinds that Xcode has no field for.
    func xcodeText(_ type: AttributeType) -> String? {
        switch self {
        case .null, .binary, .composite: nil
        case .string(let text): text
        case .bool(let flag): flag ? "YES" : "NO"
        case .double(let number) where type == .float: Float(number).description
        case .date(let date):
            Int64(exactly: date.timeIntervalSinceReferenceDate)?.description
                ?? date.timeIntervalSinceReferenceDate.description
        case .integer, .double, .decimal, .uuid, .url: description
        }
    }
}
