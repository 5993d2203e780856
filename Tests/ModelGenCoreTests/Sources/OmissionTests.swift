import ModelGenCore
import ModelGenSchema
import Testing

/// The plan leaves the user's members out for the built-in templates, and `MemberFilter` for the user's own.
@Suite struct OmissionTests {
    private static let model = """
        {"version": 1, "name": "Shop", "entities": [
          {"name": "Shelf", "unique": [["class", "made"]],
           "attributes": [{"name": "class", "type": "string"}, {"name": "made", "type": "date"},
             {"name": "size", "type": "int16", "optional": true, "readOnly": true}],
           "relationships": [{"name": "items", "destination": "Data", "toMany": true},
             {"name": "queue", "destination": "Data", "toMany": true, "ordered": true}],
           "fetchedProperties": [{"name": "all", "entity": "Data"}]},
          {"name": "Data", "attributes": [{"name": "bytes", "type": "binary"}]}],
         "fetchRequests": [{"name": "Sized", "entity": "Shelf", "predicate": "size IN $sizes"}]}
        """

    private func generate(_ options: GeneratorOptions, beside code: String = "") throws -> SwiftFile {
        let model = try ResolvedModel(#require(ModelJSON.read(Array(Self.model.utf8), file: "Shop.json").model))
        let sources = UserSources(files: [SwiftFile(Array(code.utf8), path: FilePath("App.swift"))])
        return SwiftFile(try #require(Generator.generate(model, options: options, sources: sources).files.first))
    }

    /// The header says whether there are templates of the user's.
    private func body(of file: SwiftFile) -> ArraySlice<UInt8> { file.bytes[GeneratedHeader.length(in: file.bytes)...] }

    @Test(arguments: [
        (GeneratorOptions.Backend.runtime, GeneratorOptions.Style.swift, false), (.coreData, .swift, false),
        (.coreData, .swift, true), (.coreData, .xcode, true),
    ])
    func eachMemberGivesWayToItsCopyAlone(
        backend: GeneratorOptions.Backend, style: GeneratorOptions.Style, isPlain: Bool
    ) throws {
        var options = GeneratorOptions()
        (options.backend, options.style, options.isPlain, options.singleFile) = (backend, style, isPlain, true)
        var filtered = options
        filtered.templates["extras"] = .init(text: "", path: "extras.mustache")
        let whole = try generate(options)
        for className in ["Shelf", "Data"] {
            // `_schema` is the library's business, and no user's.
            let members = whole.members(of: className).filter {
                [.property, .function, .initializer].contains($0.kind) && $0.name != "_schema"
            }
            #expect(!members.isEmpty)
            for member in members {
                let copy = "extension \(className) {\n\(String(decoding: whole.bytes[member.range], as: UTF8.self))\n}"
                let planned = try generate(options, beside: copy)
                let titles = planned.members(of: className).map(\.title)
                let namesakeCount = members.count { $0.title == member.title }
                #expect(titles.count { $0 == member.title } == namesakeCount - 1, "\(copy)")
                #expect(try body(of: planned) == body(of: generate(filtered, beside: copy)), "\(copy)")
            }
        }
    }
}
