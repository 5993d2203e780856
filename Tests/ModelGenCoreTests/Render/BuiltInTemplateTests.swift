import Foundation
import ModelGenCore
import ModelGenTestSupport
import Testing

@Suite struct BuiltInTemplateTests {
    @Test func theyAreThoseOfTheTemplatesFolder() throws {
        let files = try FileManager.default.contentsOfDirectory(atPath: Project.file("Templates").path)
        let names = files.compactMap { $0.stem(before: ".mustache") }
        #expect(Set(names) == Set(BuiltInTemplates.all.keys), "run .ci/embed-templates")
        for name in names {
            let text = try String(contentsOf: Project.file("Templates/\(name).mustache"), encoding: .utf8)
            #expect(BuiltInTemplates.all[name] == text.replacing("\r\n", with: "\n"), "run .ci/embed-templates")
        }
    }
}
