import ModelGenSchema

/// Builds a model from the tags of Xcode's XML, in the order in which they stand.
///
/// It knows which element may stand in which, and puts each description where it belongs; `XMLTagReader` makes them. It
/// goes on after a fault, so that one run reports them all. The model that it gives has not been checked.
struct XMLModelBuilder {
    private(set) var model: ModelDescription = ModelDescription(name: "", entities: [])

    private let diagnostics: DiagnosticCollector
    private var tags: XMLTagReader
    /// The open elements. Nil stands for one that is skipped with all that it holds.
    private var path: [XMLName?] = []
    private var entity: EntityDescription = EntityDescription(name: "")
    /// Those of the open entity or composite.
    private var attributes: [AttributeDescription] = []
    private var entries: [String: String] = [:]
    /// The values of the open `uniquenessConstraint` or `compoundIndex`.
    private var names: [String] = []
    private var oldIndexes: OldIndexes = OldIndexes()
    private var hasEncodedDefaults: Bool = false

    init(file: String, diagnostics: DiagnosticCollector) {
        self.diagnostics = diagnostics
        self.tags = XMLTagReader(file: file, diagnostics: diagnostics)
    }

    mutating func start(_ tag: XMLTag) {
        guard let parent = path.last else {
            readModel(tag)
            return path.append(.model)
        }
        path.append(parent.map { read(tag, in: $0) } == true ? tag.name : nil)
    }

    /// Returns whether what the element holds is read too.
    private mutating func read(_ tag: XMLTag, in parent: XMLName) -> Bool {
        switch (parent, tag.name) {
        case (.entity, .attribute), (.composite, .attribute):
            attributes.append(tags.attribute(tag))
            noteIfIndexed(tag)
        case (.entity, .relationship):
            guard let relationship = tags.relationship(tag) else { return false }
            entity.relationships.append(relationship)
            noteIfIndexed(tag)
        case (.entity, .fetchedProperty):
            entity.fetchedProperties.append(tags.fetchedProperty(tag))
            noteIfIndexed(tag)
        case (.fetchedProperty, .fetchRequest):
            let request = tags.request(tag, name: entity.fetchedProperties.last?.name ?? "")
            entity.fetchedProperties.changeLast { $0.request = request }
        case (.entity, .userInfo), (.attribute, .userInfo), (.relationship, .userInfo), (.fetchedProperty, .userInfo):
            entries = [:]
        case (.userInfo, .entry):
            entries[tag[.key]?.text ?? ""] = tag[.value]?.text ?? ""
        case (.entity, .fetchIndex):
            var index = IndexDescription(name: tag[.name]?.text ?? "", properties: [])
            index.partialPredicate = tag[.partialIndexPredicate]?.filledText
            index.origin = tags.origin(of: tag)
            entity.indexes.append(index)
        case (.fetchIndex, .fetchIndexElement):
            if let element = tags.indexElement(tag) { entity.indexes.changeLast { $0.elements.append(element) } }
        case (.entity, .uniquenessConstraints), (.entity, .compoundIndexes):
            break
        case (.uniquenessConstraints, .uniquenessConstraint), (.compoundIndexes, .compoundIndex):
            names = []
        case (.uniquenessConstraint, .constraint), (.compoundIndex, .index):
            if let name = tag[.value]?.filledText { names.append(name) }
        case (.model, .entity):
            entity = tags.entity(tag)
            tags.owner = entity.name
        case (.model, .composite):
            tags.owner = tag[.name]?.text ?? ""
            model.composites.append(CompositeDescription(name: tags.owner, attributes: []))
            model.composites[model.composites.count - 1].origin = tags.origin(of: tag)
        case (.model, .fetchRequest):
            let request = tags.request(tag, name: tag[.name]?.text ?? "")
            if isComplete(request, subject: request.name, at: request.origin) { model.fetchRequests.append(request) }
        case (.model, .configuration):
            var configuration = ConfigurationDescription(name: tag[.name]?.text ?? "", entities: [])
            configuration.isUsedWithCloudKit = tag[.usedWithCloudKit]?.flag == true
            configuration.origin = tags.origin(of: tag)
            model.configurations.append(configuration)
        case (.configuration, .memberEntity):
            model.configurations.changeLast { $0.entities.append(tag[.name]?.text ?? "") }
        case (.model, .elements):
            return false
        default:
            let message = "<\(tag.spelling)> is skipped: modelgen knows no such element in <\(parent.rawValue)>"
            diagnostics.warning(message, at: tags.origin(of: tag))
            return false
        }
        return true
    }

    mutating func end() {
        switch path.popLast() ?? nil {
        case .userInfo: assignEntries()
        case .uniquenessConstraint where !names.isEmpty: entity.unique.append(names)
        case .compoundIndex where !names.isEmpty: oldIndexes.add(compound: names, origin: entity.origin)
        case .fetchedProperty:
            guard let property = entity.fetchedProperties.last else { return }
            if !isComplete(property.request, subject: "\(tags.owner).\(property.name)", at: property.traits.origin) {
                entity.fetchedProperties.removeLast()
            }
        case .entity: endEntity()
        case .composite:
            model.composites.changeLast { swap(&$0.attributes, &attributes) }
            oldIndexes = OldIndexes()
        case .model where hasEncodedDefaults: diagnostics.add(UserInfoKeys.applyDefaults(to: &model))
        default: break
        }
    }

    private mutating func readModel(_ tag: XMLTag) {
        model.origin = tags.origin(of: tag)
        for field in tag.attributes {
            switch field.name {
            case .usedWithCloudKit: model.isUsedWithCloudKit = field.flag
            // These say which Xcode saved the file, and change when the model does not.
            case .type, .documentVersion, .lastSavedToolsVersion, .systemVersion: break
            default:
                guard !XMLName.usualModelSettings.contains(where: { $0 == (field.spelling, field.text) }) else {
                    continue
                }
                model.xcodeSettings[field.spelling] = field.filledText
            }
        }
    }

    /// Xcode keeps a request whose entity was deleted, or never chosen.
    private func isComplete(_ request: FetchRequestDescription, subject: String, at origin: Origin) -> Bool {
        if request.entity.isEmpty {
            diagnostics.warning("\(subject) is skipped: it names no entity to fetch", at: origin)
        }
        return !request.entity.isEmpty
    }

    private mutating func assignEntries() {
        var keys = UserInfoKeys(entries, owner: tags.owner)
        switch path.last ?? nil {
        case .attribute: attributes.changeLast { keys.apply(to: &$0) }
        case .relationship: entity.relationships.changeLast { keys.apply(to: &$0) }
        case .fetchedProperty: entity.fetchedProperties.changeLast { keys.apply(to: &$0) }
        default: entity.userInfo = entries
        }
        hasEncodedDefaults = hasEncodedDefaults || entries[UserInfoKeys.Key.default.entry] != nil
        diagnostics.add(keys.diagnostics)
    }

    private mutating func endEntity() {
        swap(&entity.attributes, &attributes)
        attributes.reserveCapacity(entity.attributes.count)
        // An entity's identity may come from its attributes' entries, so its own wait until here.
        var keys = UserInfoKeys(entity.userInfo, owner: tags.owner)
        keys.apply(to: &entity)
        diagnostics.add(keys.diagnostics)
        oldIndexes.append(to: &entity)
        oldIndexes = OldIndexes()
        model.entities.append(entity)
    }

    private mutating func noteIfIndexed(_ tag: XMLTag) {
        guard tag[.indexed]?.flag == true else { return }
        oldIndexes.add(property: tag[.name]?.text ?? "", origin: tags.origin(of: tag))
    }
}

extension Array {
    fileprivate mutating func changeLast(_ change: (inout Element) -> Void) {
        if !isEmpty { change(&self[count - 1]) }
    }
}
