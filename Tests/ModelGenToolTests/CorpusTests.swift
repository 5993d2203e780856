import ModelGenChanges
import ModelGenCore
import ModelGenSchema
import ModelGenTestSupport
import ModelGenTool
import Testing

@Suite(.enabled(if: TestData.isAvailable))
struct CorpusTests {
    @Test(arguments: CorpusModel.readable)
    func isReadWithItsCounts(_ entry: CorpusModel) throws {
        let (found, diagnostics) = ModelReader.read(path: entry.path)
        #expect(diagnostics.filter { !$0.message.contains(/(mogenerator|SwiftGen|Groot|Sync)'s \S+ is ignored/) } == [])
        let model = try #require(found)
        #expect(model.entities.count == entry.entities)
        #expect(model.entities.flatMap(\.attributes).count == entry.attributes)
        #expect(model.entities.flatMap(\.relationships).count == entry.relationships)
    }

    @Test(arguments: CorpusModel.readable)
    func goesToJSONAndBackUnchanged(_ entry: CorpusModel) throws {
        let folder = try TemporaryFolder()
        let original = try #require(ModelReader.read(path: entry.path).model)
        let before = try ResolvedModel(original)
        let files = Generator.generate(before, options: GeneratorOptions()).files
        #expect(files.count > original.entities.count)
        var model = original
        for suffix in [".model.json", ".xcdatamodeld"] {
            let path = folder[original.name + suffix].path
            #expect(try ModelConverter.write(model, to: FilePath(path)).diagnostics == [])
            model = try #require(ModelReader.read(path: path).model)
            #expect(model == original)
        }
        let after = try ResolvedModel(model)
        #expect(Generator.generate(after, options: GeneratorOptions()).files == files)
        #expect(ModelChange.between(before, after) == [])
    }

    @Test(arguments: CorpusModel.refused)
    func isRefusedByItsCause(_ entry: CorpusModel) throws {
        let (model, diagnostics) = ModelReader.read(path: entry.path)
        #expect(model == nil)
        #expect(diagnostics.count == 1)
        #expect(try #require(diagnostics.first).message.contains(entry.expected.dropFirst("refused: ".count)))
    }
}
