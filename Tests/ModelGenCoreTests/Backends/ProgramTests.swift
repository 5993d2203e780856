import Foundation
import ModelGenCore
import ModelGenSchema
import ModelGenTestSupport
import Testing

/// Programs that are built from real models and run.
@Suite(.enabled(if: TestData.isAvailable)) struct ProgramTests {
    private func build(_ output: Output, main: String, in folder: TemporaryFolder) throws -> String {
        let files = try output.write(to: folder, adding: ["main.swift": main])
        let complaints = try SwiftCompiler.build(files, to: folder["app"]).complaints
        try #require(complaints == "")
        return folder["app"].path
    }

    @Test func oneProcessSavesAndAnotherFetches() throws {
        let folder = try TemporaryFolder()
        let main = """
            let store = URL(fileURLWithPath: CommandLine.arguments[2])
            let context = try PersistentContainer(model: Project38Schema.model, url: store).newContext()
            let cutoff = Date(timeIntervalSince1970: 1)
            if CommandLine.arguments[1] == "save" {
                for name in ["Ann", "Bo"] {
                    let author = Author(context: context, email: "\\(name)@example.com", name: name)
                    for second in [2.0, 0, 3, 1] {
                        let date = Date(timeIntervalSince1970: second)
                        let sha = "\\(name)\\(Int(second))"
                        Commit(context: context, date: date, message: "", sha: sha, url: "").author = author
                    }
                }
                try context.save()
            } else {
                let request = Commit.fetchRequest().filter { $0.author.name == "Ann" && $0.date > cutoff }
                    .sorted(by: \\.date, .descending)
                print(try context.fetch(request).map { "\\($0.sha) of \\($0.author?.commits.count ?? 0)" })
            }
            """
        let path = TestData.file("corpus/twostraws+HackingWithSwift/Project38.xcdatamodeld").path
        let app = try build(Output(path: path), main: main, in: folder)
        expectSilence(try Subprocess.run(app, ["save", folder["store.sqlite"].path]).complaints)
        #expect(
            try Subprocess.run(app, ["fetch", folder["store.sqlite"].path]).output == "[\"Ann3 of 4\", \"Ann2 of 4\"]\n"
        )
        withExtendedLifetime(folder) {}
    }

    private static let modelsWithRequests = CorpusModel.readable.filter {
        guard let model = ModelReader.read(path: $0.path, version: nil, name: nil).model else { return false }
        return !model.fetchRequests.isEmpty || model.entities.contains { !$0.fetchedProperties.isEmpty }
    }

    /// Each helper is called on a store that holds one new object of its entity, with arguments made for their types.
    @Test(arguments: modelsWithRequests)
    func everyPredicateHasAHelperThatRuns(corpus: CorpusModel) throws {
        let model = try #require(ModelReader.read(path: corpus.path, version: nil, name: "M").model)
        let output = try Output(model) { $0.singleFile = true }
        var calls: [String] = []
        let code = output.text.unwrapped
        for match in code.matches(of: /static func (\w+)\((.*)\) -> EntityRequest<(\w+)>/) {
            let arguments = match.2.matches(of: /(\w+):\s/).map { "\($0.1): sample()" }.joined(separator: ", ")
            calls.append(
                "_ = \(match.3)(context: context); print(try context.fetch(\(match.3).\(match.1)(\(arguments))).count)")
        }
        #expect(calls.count == model.fetchRequests.count)
        for entity in model.entities {
            let name = SwiftNames.className(of: entity)
            // A fetched property that fails reads as empty, so its text is run as a request too.
            for property in entity.fetchedProperties {
                let target = try #require(model.entities.first { $0.name == property.request.entity })
                let request = try #require(
                    code.firstMatch(of: try Regex("var \(property.name): .*\\s+_fetched\\((.*)\\)\\s+\\}")))
                let text = try #require(request[1].substring).replacing("self", with: "owner")
                calls.append(
                    """
                    do {
                        let owner = \(name)(context: context)
                        _ = \(SwiftNames.className(of: target))(context: context)
                        let found: [\(SwiftNames.className(of: target))] = try context.fetch(\(text))
                        precondition(found == owner.\(property.name))
                        print(found.count)
                    }
                    """)
            }
        }
        let objects = model.entities.map(SwiftNames.className).map {
            "@MainActor func sample() -> \($0) { \($0)(context: context) }"
        }
        let main = """
            \(Fixtures.userTypes(for: corpus))
            let context = try PersistentContainer(model: MSchema.model).newContext()
            func sample<Value: AttributeValue>() -> Value { Value._empty }
            \(objects.joined(separator: "\n"))
            \(calls.joined(separator: "\n"))
            """
        let folder = try TemporaryFolder()
        let run = try Subprocess.run(build(output, main: main, in: folder))
        #expect(run.complaints == "")
        #expect(run.output.split(separator: "\n").compactMap { Int($0) }.count == calls.count)
        withExtendedLifetime(folder) {}
    }
}
