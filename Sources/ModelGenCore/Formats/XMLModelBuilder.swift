import ModelGenSchema

/// Builds a model from the tags of Xcode's XML, in the order in which they stand.
struct XMLModelBuilder {
    private(set) var model: ModelDescription = ModelDescription(name: "", entities: [])
    var diagnostics: [Diagnostic] = []
    /// The name of the entity or composite that is open.
    private(set) var owner: String = ""

    private let file: String
    /// The open elements. Nil stands for one that is skipped with all that it holds.
    private var path: [XMLName?] = []
    private var entity: EntityDescription = EntityDescription(name: "")
    /// Those of the open entity or composite.
    private var attributes: [AttributeDescription] = []
    private var entries: [String: String] = [:]
    /// The values of the open `uniquenessConstraint` or `compoundIndex`.
    private var names: [String] = []
    /// The open entity's indexes in the forms from before Xcode 9: `indexed` and `compoundIndex`.
    private var oldIndexes: [IndexDescription] = []
    private var hasEncodedDefaults: Bool = false

    init(file: String) {
        self.file = file
    }

    func origin(of tag: XMLTag) -> Origin { Origin(SourcePosition(file: file, line: tag.line)) }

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
            attributes.append(attribute(tag))
        case (.entity, .relationship):
            guard let relationship = relationship(tag) else { return false }
            entity.relationships.append(relationship)
        case (.entity, .fetchedProperty):
            entity.fetchedProperties.append(fetchedProperty(tag))
        case (.fetchedProperty, .fetchRequest):
            let request = request(tag, name: entity.fetchedProperties.last?.name ?? "")
            entity.fetchedProperties.changeLast { $0.request = request }
        case (.entity, .userInfo), (.attribute, .userInfo), (.relationship, .userInfo), (.fetchedProperty, .userInfo):
            entries = [:]
        case (.userInfo, .entry):
            entries[tag[.key]?.text ?? ""] = tag[.value]?.text ?? ""
        case (.entity, .fetchIndex):
            var index = IndexDescription(name: tag[.name]?.text ?? "", properties: [])
            (index.partialPredicate, index.origin) = (tag[.partialIndexPredicate]?.filledText, origin(of: tag))
            entity.indexes.append(index)
        case (.fetchIndex, .fetchIndexElement):
            if let element = indexElement(tag) { entity.indexes.changeLast { $0.elements.append(element) } }
        case (.entity, .uniquenessConstraints), (.entity, .compoundIndexes):
            break
        case (.uniquenessConstraints, .uniquenessConstraint), (.compoundIndexes, .compoundIndex):
            names = []
        case (.uniquenessConstraint, .constraint), (.compoundIndex, .index):
            if let name = tag[.value]?.filledText { names.append(name) }
        case (.model, .entity):
            entity = entity(tag)
            owner = entity.name
        case (.model, .composite):
            owner = tag[.name]?.text ?? ""
            model.composites.append(CompositeDescription(name: owner, attributes: []))
            model.composites[model.composites.count - 1].origin = origin(of: tag)
        case (.model, .fetchRequest):
            let request = request(tag, name: tag[.name]?.text ?? "")
            if isComplete(request, subject: request.name, at: request.origin) { model.fetchRequests.append(request) }
        case (.model, .configuration):
            var configuration = ConfigurationDescription(
                name: tag[.name]?.text ?? "", entities: [])
            (configuration.isUsedWithCloudKit, configuration.origin) = (
                tag[.usedWithCloudKit]?.flag == true, origin(of: tag)
            )
            model.configurations.append(configuration)
        case (.configuration, .memberEntity):
            model.configurations.changeLast { $0.entities.append(tag[.name]?.text ?? "") }
        case (.model, .elements):
            return false
        default:
            let message = "<\(tag.spelling)> is skipped: modelgen knows no such element in <\(parent.rawValue)>"
            diagnostics.append(.warning(message, at: origin(of: tag).position))
            return false
        }
        return true
    }

    mutating func end() {
        switch path.popLast() ?? nil {
        case .userInfo: assignEntries()
        case .uniquenessConstraint where !names.isEmpty: entity.unique.append(names)
        case .compoundIndex where !names.isEmpty: noteOldIndex(named: "compoundIndex", on: names, origin: entity.origin)
        case .fetchedProperty:
            guard let property = entity.fetchedProperties.last else { return }
            if !isComplete(property.request, subject: "\(owner).\(property.name)", at: property.traits.origin) {
                entity.fetchedProperties.removeLast()
            }
        case .entity: endEntity()
        case .composite:
            model.composites.changeLast { swap(&$0.attributes, &attributes) }
            oldIndexes = []
        case .model where hasEncodedDefaults: diagnostics += UserInfoKeys.applyDefaults(to: &model)
        default: break
        }
    }

    private mutating func readModel(_ tag: XMLTag) {
        model.origin = origin(of: tag)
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
    private mutating func isComplete(_ request: FetchRequestDescription, subject: String, at origin: Origin) -> Bool {
        if request.entity.isEmpty {
            diagnostics.append(.warning("\(subject) is skipped: it names no entity to fetch", at: origin.position))
        }
        return !request.entity.isEmpty
    }

    private mutating func assignEntries() {
        var keys = UserInfoKeys(entries, owner: owner)
        switch path.last ?? nil {
        case .attribute: attributes.changeLast { keys.apply(to: &$0) }
        case .relationship: entity.relationships.changeLast { keys.apply(to: &$0) }
        case .fetchedProperty: entity.fetchedProperties.changeLast { keys.apply(to: &$0) }
        default: entity.userInfo = entries
        }
        hasEncodedDefaults = hasEncodedDefaults || entries[UserInfoKeys.Key.default.entry] != nil
        diagnostics += keys.diagnostics
    }

    private mutating func endEntity() {
        swap(&entity.attributes, &attributes)
        attributes.reserveCapacity(entity.attributes.count)
        // An entity's identity may come from its attributes' entries, so its own wait until here.
        var keys = UserInfoKeys(entity.userInfo, owner: owner)
        keys.apply(to: &entity)
        diagnostics += keys.diagnostics
        if !oldIndexes.isEmpty { addOldIndexes() }
        model.entities.append(entity)
    }

    /// Adds those that repeat no other index, each under a name of its own, as Xcode does.
    private mutating func addOldIndexes() {
        var columns = Set(entity.indexes.map(\.elements))
        var taken = Set(entity.indexes.map(\.name))
        var number = 0
        for var index in oldIndexes where columns.insert(index.elements).inserted {
            let stem = index.name
            while !taken.insert(index.name).inserted {
                number += 1
                index.name = stem + number.description
            }
            entity.indexes.append(index)
        }
        oldIndexes = []
    }

    mutating func noteOldIndex(named name: String, on properties: [String], origin: Origin) {
        var index = IndexDescription(name: name, properties: properties)
        index.origin = origin
        oldIndexes.append(index)
    }
}

extension Array {
    fileprivate mutating func changeLast(_ change: (inout Element) -> Void) {
        if !isEmpty { change(&self[count - 1]) }
    }
}
