import ModelGenCore
import ModelGenSchema
import ModelGenTestSupport
import Testing

struct CheckerTests {
    @Test func reportsEveryFaultWithItsLine() {
        let text = xml(
            """
            <entity name="A" parentEntity="B"/>
            <entity name="B" parentEntity="A"/>
            <entity name="Base"><attribute name="x" attributeType="String"/></entity>
            <entity name="Base" parentEntity="Bsae"/>
            <entity name="C" parentEntity="Base">
            <attribute name="x" attributeType="Strng"/>
            <attribute name="y"/>
            <relationship name="y" toMany="YES" destinationEntity="Nowhere"/>
            <attribute name="z" attributeType="Composite" composite="Frame"/>
            <uniquenessConstraints><uniquenessConstraint><constraint value="w"/><constraint value="y"/></uniquenessConstraint></uniquenessConstraints>
            </entity>
            """)
        #expect(
            messages(text) == [
                "M:3: error: A inherits from itself: A -> B -> A",
                "M:6: error: there is already one entity named 'Base', on line 5",
                "M:6: error: the parent of Base: no entity named 'Bsae'; did you mean 'Base'?",
                "M:7: error: C: a unique key names 'w', which is not one of its properties; did you mean 'x'?",
                "M:7: error: C: a unique key can hold stored attributes and to-ones, and 'y' is neither",
                "M:8: error: C.x: unknown type 'Strng'; did you mean 'String'?",
                "M:8: error: C.x: it already inherits this from Base",
                "M:9: error: C.y: its type is undefined; give it a type, or make it transient",
                "M:10: error: C: there is already one property named 'y'",
                "M:10: error: C.y: no entity named 'Nowhere'",
                "M:11: error: C.z: no composite named 'Frame'",
            ])
    }

    @Test(arguments: [(100, false, 0), (101, false, 1), (3000, false, 1), (1, true, 1), (3000, true, 1)])
    func limitsChains(length: Int, isRing: Bool, errors: Int) {
        func next(_ index: Int) -> String? { index + 1 < length || isRing ? "N\((index + 1) % length)" : nil }
        let entities = (0..<length).map { EntityDescription(name: "N\($0)", parent: next($0)) }
        #expect(ModelChecker.diagnostics(for: ModelDescription(name: "M", entities: entities)).count == errors)
        let composites = (0..<length).map { index in
            var member = AttributeDescription(name: "inner", type: next(index) == nil ? .bool : .composite)
            member.compositeName = next(index)
            return CompositeDescription(name: "N\(index)", attributes: [member])
        }
        #expect(
            ModelChecker.diagnostics(for: ModelDescription(name: "M", entities: [], composites: composites)).count
                == errors)
    }

    @Test func checksAModelWrittenByHand() {
        let attribute = AttributeDescription(name: "age", type: .int16, defaultValue: .string("old"))
        let model = ModelDescription(name: "M", entities: [EntityDescription(name: "A", attributes: [attribute])])
        let error = #expect(throws: ModelError.self) { try ResolvedModel(model) }
        #expect(error?.description == #"A.age: the default "old" is not a value of type int16"#)
    }
}
