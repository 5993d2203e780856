import ModelGenChanges
import ModelGenSchema
import Testing

@Suite struct RenameHintTests {
    /// The messages of the changes to an entity whose properties are written `name:type` or `name>Destination`.
    private func messages(_ old: String, _ new: String, file: String? = "M.json") throws -> [String] {
        func model(_ properties: String) throws -> ResolvedModel {
            var entity = EntityDescription(name: "E")
            for property in properties.split(separator: " ") {
                let parts = property.split { $0 == ":" || $0 == ">" }.map(String.init)
                if let type = AttributeType(rawValue: parts[1]) {
                    var attribute = AttributeDescription(name: parts[0], type: type, isOptional: true)
                    attribute.traits.origin = Origin(file.map { SourcePosition(file: $0) })
                    entity.attributes.append(attribute)
                } else {
                    entity.relationships.append(RelationshipDescription(name: parts[0], destination: parts[1]))
                }
            }
            return try ResolvedModel(ModelDescription(name: "M", entities: [entity, EntityDescription(name: "F")]))
        }
        return ModelChange.between(try model(old), try model(new)).map { "\($0.subject) \($0.message)" }
    }

    @Test(arguments: [
        ("due:date", "deadline:date", ["E.due 'deadline'"]),
        ("win_streak:int32 a:int32", "winStreak:int32 b:int32", ["E.win_streak 'winStreak'"]),
        ("read:bool", "isRead:bool", ["E.read 'isRead'"]),
        ("owner>F", "keeper>F", ["E.owner 'keeper'"]),
        ("remoteIdentifier:string", "remoteID:string note:string", ["E.remoteIdentifier 'remoteID'"]),
        ("startDate:date", "endDate:date note:string", []),
        ("isStarred:bool", "isHidden:bool", []),
        ("owner>F", "keeper>E", []),
        ("size:int32", "sizeText:string", []),
        ("path:string note:string", "kind:string", []),
        ("state:int16", "step:int16 note:string", []),
        ("name:string", "firstName:string lastName:string", []),
        ("firstName:string lastName:string", "name:string", []),
    ])
    func hintsNeedEvidence(old: String, new: String, expected: [String]) throws {
        let hints = try messages(old, new).filter { $0.contains("if it is now") }
        #expect(hints.map { $0.replacing(/removed.* now |,.*/, with: "") } == expected)
    }

    @Test(arguments: [
        ("M.model.json", #"give that "renamedFrom": "due")"#),
        ("M.xcdatamodel/contents", "give that the Renaming ID 'due')"),
        (nil, #"give that "renamedFrom": "due", or in Xcode the Renaming ID 'due')"#),
    ])
    func hintsSpeakTheModelsFormat(file: String?, ending: String) throws {
        #expect(try messages("due:date", "deadline:date", file: file).contains { $0.hasSuffix(ending) })
    }
}
