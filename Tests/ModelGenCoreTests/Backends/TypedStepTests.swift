import Foundation
import ModelGenTestSupport
import Testing

/// An app with two versions, whose step is compiled against the generated rows. Its names are awkward on purpose.
@Suite struct TypedStepTests {
    private let folder: TemporaryFolder

    private static let shared = """
        { "name": "Data", "attributes": [{ "name": "default", "type": "binary", "optional": true },
                                         { "name": "var", "type": "date", "optional": true }] },
        { "name": "V1", "attributes": [{ "name": "objectID", "type": "uuid", "optional": true }] },
        { "name": "Type" }, { "name": "String" },
        { "name": "Comic", "parent": "Book", "attributes": [{ "name": "panels", "type": "int16", "default": 6 }] }
        """
    private static let composites = #"[{ "name": "Size", "attributes": [{ "name": "width", "type": "int16" }] }]"#

    private static let first = """
        { "composites": \(composites), "entities": [\(shared),
          { "name": "Book", "attributes": [
              { "name": "cache", "type": "int16", "optional": true, "transient": true },
              { "name": "title", "type": "string" }, { "name": "publisher", "type": "string", "optional": true },
              { "name": "size", "type": "composite", "composite": "Size", "optional": true },
              { "name": "pages", "type": "transformable", "swiftType": "[Int]", "optional": true }],
            "relationships": [
              { "name": "tags", "destination": "Tag", "inverse": "book", "toMany": true, "ordered": true }] },
          { "name": "Tag", "attributes": [{ "name": "word", "type": "string" }],
            "relationships": [{ "name": "book", "destination": "Book", "inverse": "tags", "optional": true }] }] }
        """

    private static let second = """
        { "composites": \(composites), "entities": [\(shared),
          { "name": "Book", "attributes": [
              { "name": "name", "type": "string", "renamedFrom": "title" },
              { "name": "size", "type": "composite", "composite": "Size", "optional": true },
              { "name": "pages", "type": "transformable", "swiftType": "[Bool]", "optional": true }],
            "relationships": [
              { "name": "house", "destination": "House", "inverse": "books", "optional": true },
              { "name": "notes", "destination": "Note", "inverse": "book", "toMany": true, "ordered": true }] },
          { "name": "House", "unique": [["name"]], "attributes": [{ "name": "name", "type": "string" }],
            "relationships": [{ "name": "books", "destination": "Book", "inverse": "house", "toMany": true }] },
          { "name": "Note", "unique": [["book", "text"]], "attributes": [{ "name": "text", "type": "string" }],
            "relationships": [{ "name": "book", "destination": "Book", "inverse": "notes" }] }] }
        """

    private static let step = """
        import ModelGenRuntime

        extension ShopSchema {
            nonisolated static func splitUp(_ step: MigrationStep<V1, V2>) throws {
                try step.forEach(V2.Book.self) { old, book in
                    if old.title.isEmpty { return step.delete(book) }
                    if let name = old.publisher {
                        let house: V2.House = try step.find(V2.House.self, by: \\.name, name) ?? step.insert(V2.House.self)
                        house.name = name
                        house.books.append(book)
                    }
                    for tag: Old<V1.Tag> in old.tags {
                        guard try step.find(V2.Note.self, by: [RowKey(\\.book, book), RowKey(\\.text, tag.word)]) == nil
                        else { continue }
                        let note = step.insert(V2.Note.self)
                        note.text = tag.word
                        note.book = book
                    }
                    book.pages = try old.pages.map {
                        try JSONEncoder().encode(JSONDecoder().decode([Int].self, from: $0).map { $0 > 1 })
                    }
                    book.size?.members["width"] = .integer(9)
                    if let comic = book.as(V2.Comic.self) { comic.panels += old.as(V1.Comic.self)?.panels ?? 0 }
                }
                try step.forEach(old: V1.Tag.self) { tag in
                    try step.find(V2.Book.self, for: tag.book)?.name += "!"
                }
                try step.forEach(new: V2.Data.self) { $0.var = $0.default == nil ? nil : Date() }
                try step.forEach(V2.V1.self) { old, new in new.objectID_ = old.objectID_ }
            }
        }
        """

    private static let main = """
        import ModelGenRuntime

        let url = URL(fileURLWithPath: "store")
        let old = try PersistentContainer(model: ShopSchema.V1.model, url: url).newContext()
        for (entity, title) in [("Book", "Emma"), ("Comic", "Maus"), ("Book", "")] {
            let book = try old.insertObject(entityName: entity)
            try book.setValue(title, forKey: "title")
            try book.setValue("Faber", forKey: "publisher")
            try book.setValue(["width": 2], forKey: "size")
            try book.setValue(Foundation.Data("[1,2]".utf8), forKey: "pages")
            let tags = try ["x", "y", "x"].prefix(title.count).map { word in
                let tag = try old.insertObject(entityName: "Tag")
                try tag.setValue(word, forKey: "word")
                return tag
            }
            try book.setValue(Array(tags.dropFirst() + tags.prefix(1)), forKey: "tags")
        }
        try old.save()
        let context = try PersistentContainer(model: ShopSchema.model, url: url).newContext()
        for book in try context.fetch(Book.all()) {
            print(book.name, book.house?.books.count ?? 0, book.notes.map(\\.text), book.pages ?? [], book.size?.width ?? 0)
        }
        print(try context.fetch(Comic.all()).map(\\.panels))
        """

    init() throws {
        folder = try TemporaryFolder()
        try folder.write(Self.first, to: "Shop.model.json")
        try modelgen("lock")
        try folder.write(Self.second, to: "Shop.model.json")
        try modelgen("lock", "--step", "split-up", "--replacing", "Book.publisher,Book.pages,Book.tags,Tag")
        try modelgen("generate", "--single-file", "--access", "public")
        try folder.write(Self.step, to: "Step.swift")
    }

    private func modelgen(_ command: String, _ options: String...) throws {
        let run = try Subprocess.run(
            Project.executable("modelgen"), [command, "Shop.model.json"] + options, in: folder.url)
        try #require(run.status == 0, "\(run.errors)")
    }

    @Test func aStepMovesDataThroughItsRows() throws {
        let files = [
            folder["Shop+Generated.swift"], folder["Step.swift"], try folder.write(Self.main, to: "main.swift"),
        ]
        let build = try SwiftCompiler.build(files, to: folder["app"], options: ["-default-isolation", "MainActor"])
        try #require(build.status == 0, "\(build.errors)")
        let run = try Subprocess.run(folder["app"].path, in: folder.url)
        #expect(
            run.output == """
                Emma!!! 2 ["y", "x"] [false, true] 9
                Maus!!! 2 ["y", "x"] [false, true] 9
                [12]

                """, "\(run.errors)")
    }

    @Test func mistakesDoNotCompile() throws {
        let wrong = """
            func wrong(_ step: MigrationStep<ShopSchema.V1, ShopSchema.V2>, _ old: Old<ShopSchema.V1.Book>) throws {
                old.title = "read-only"
                _ = old.name
                _ = step.insert(ShopSchema.V1.Book.self)
                try step.forEach(Book.self) { _, _ in }
                step.insert(ShopSchema.V2.Note.self).text = 1
            }
            """
        try folder.write(
            Self.second.replacing(#"{ "name": "Type" }"#, with: #"{ "name": "Type" }, { "name": "More" }"#),
            to: "Shop.model.json")
        try modelgen("generate", "--single-file")
        let errors = try SwiftCompiler.typeCheck(
            [folder["Shop+Generated.swift"], folder.write(wrong, to: "Wrong.swift")], options: ["-DDEBUG"]
        ).errors
        #expect(errors.contains("has no member 'splitUp'"))
        for line in 2...6 { #expect(errors.contains("Wrong.swift:\(line):"), "\(errors)") }
        #expect(!errors.contains("cannot ship"))
        #expect(try SwiftCompiler.typeCheck([folder["Shop+Generated.swift"]]).errors.contains("cannot ship"))
    }
}
