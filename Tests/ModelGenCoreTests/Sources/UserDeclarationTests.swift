import Foundation
import ModelGenCore
import ModelGenSchema
import ModelGenTestSupport
import Testing

/// What is generated beside the user's own declarations compiles with them, on both back ends.
@Suite struct UserDeclarationTests {
    private static let model = """
        {"version": 1, "name": "Shop", "entities": [
          {"name": "Shelf", "attributes": [{"name": "name", "type": "string"}],
           "relationships": [{"name": "items", "destination": "Item", "inverse": "shelf", "toMany": true, "optional": true}],
           "fetchedProperties": [{"name": "own", "entity": "Item", "predicate": "SELF IN $FETCH_SOURCE.items"}]},
          {"name": "Item", "unique": [["code"]],
           "attributes": [{"name": "code", "type": "string"}, {"name": "kind", "type": "int16"},
             {"name": "id", "type": "uuid", "optional": true}],
           "relationships": [{"name": "shelf", "destination": "Shelf", "inverse": "items", "optional": true}]},
          {"name": "Book", "parent": "Item", "attributes": [{"name": "pages", "type": "int32"}]}]}
        """

    private func files(
        beside code: String, in folder: TemporaryFolder, _ configure: (inout GeneratorOptions) -> Void
    ) throws -> [URL] {
        var options = GeneratorOptions()
        configure(&options)
        let model = try ResolvedModel(#require(ModelJSON.read(Array(Self.model.utf8), file: "Shop.json").model))
        let sources = UserSources(files: [SwiftFile(Array(code.utf8), path: FilePath("App.swift"))])
        let (files, diagnostics) = Generator.generate(model, options: options, sources: sources)
        #expect(diagnostics.filter { $0.severity == .error } == [])
        return try files.map { try folder.write($0.contents, to: $0.name) } + [folder.write(code, to: "App.swift")]
    }

    @Test func onTheRuntimeTheUsersPropertyIsSavedFilteredAndFound() throws {
        let folder = try TemporaryFolder()
        let code = """
            import ModelGenRuntime
            enum Kind: Int16 { case plain, rare }
            class Item: ManagedObject, Identifiable {
                var code: String {
                    get { _get("code") }
                    set { _set("code", newValue.uppercased()) }
                }
                var kind: Kind { Kind(rawValue: _get("kind")) ?? .plain }
            }
            extension Shelf {
                convenience init(context: ManagedObjectContext, name: String) {
                    self.init(context: context)
                    self.name = "my " + name
                }
                func addToItems(_ item: Item) { item.shelf = self; name += "!" }
            }
            """
        let main = """
            import ModelGenRuntime
            let context = try PersistentContainer(model: ShopSchema.model).newContext()
            let shelf = Shelf(context: context, name: "top")
            shelf.addToItems(Book(context: context, code: "ab", kind: 1, pages: 9))
            try context.save()
            let rare = try context.fetch(Item.all().filter { $0.kind == 1 }, as: Item.Snapshot.self)
            print(shelf.name, rare.map(\\.code), try Item.find(code: "AB", in: context)?.kind == .rare, shelf.own.count)
            """
        let sources =
            try files(beside: code, in: folder) { $0.snapshots = true } + [folder.write(main, to: "main.swift")]
        expectSilence(try SwiftCompiler.build(sources, to: folder["app"]).complaints)
        #expect(try Subprocess.run(folder["app"].path).output == "my top! [\"AB\"] true 1\n")
    }

    @Test(arguments: [false, true]) func onCoreDataNothingIsDeclaredTwice(isPlain: Bool) throws {
        let folder = try TemporaryFolder()
        let code = """
            \(isPlain ? "public" : "@_exported") import CoreData
            public class Base: NSManagedObject { @NSManaged public var name: String? }
            public class Shelf: Base {
                @NSManaged var items: NSSet?
                @NSManaged func addItemsObject(_ item: Item)
                @nonobjc static func fetchRequest() -> NSFetchRequest<Shelf> { .init(entityName: "Shelf") }
            }
            class Item: NSManagedObject {
                @NSManaged var code: Data
            }
            final class Book: Item, Identifiable { @NSManaged var id: UUID?; @NSManaged var kind: Int16 }
            func use(_ context: NSManagedObjectContext) {
                Shelf(context: context, name: "top").removeFromItems(Book(context: context, code: "a", kind: 1, pages: 2))
            }
            """
        let sources = try files(beside: code, in: folder) {
            $0.backend = .coreData
            $0.isPlain = isPlain
            $0.access = .public
        }
        expectSilence(try CoreDataCompiler.typeCheck(sources).complaints)
    }
}
