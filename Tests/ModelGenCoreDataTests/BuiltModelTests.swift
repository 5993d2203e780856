// These run where Apple's framework is. On Linux they are only type-checked, by ModelGenCoreTests.
#if canImport(CoreData)
    @_spi(Generated) import ModelGenCoreData
    import ModelGenCoreDataHashes
    import ModelGenCoreDataModel
    import Testing

    /// A model with all that is said to make Core Data raise, and the hash rules that no real store confirms.
    @Suite struct BuiltModelTests {
        private let schema = _Schema(
            modelJSON: """
                { "version": 1, "name": "Boxes", "xcode": { "userDefinedModelVersionIdentifier": "2.0" },
                  "entities": [{ "name": "Box", "versionHashModifier": "2", "unique": [["size", "first"]],
                    "attributes": [
                      { "name": "size", "type": "int32" }, { "name": "first", "type": "string" },
                      { "name": "total", "type": "int32", "optional": true, "derived": "parts.size.@sum",
                        "renamedFrom": ["sum"] },
                      { "name": "folded", "type": "string", "optional": true, "derived": "canonical:(first)" },
                      { "name": "outerSize", "type": "int32", "optional": true, "derived": "outer.size" },
                      { "name": "saved", "type": "date", "optional": true, "derived": "now()" },
                      { "name": "spot", "type": "composite", "composite": "Spot", "optional": true,
                        "preserveAfterDeletion": true } ],
                    "relationships": [
                      { "name": "outer", "destination": "Box", "inverse": "parts", "optional": true },
                      { "name": "parts", "destination": "Box", "inverse": "outer", "toMany": true },
                      { "name": "twins", "destination": "Box", "inverse": "twins", "toMany": true,
                        "versionHashModifier": "3" } ] }],
                  "composites": [{ "name": "Spot", "attributes": [
                    { "name": "y", "type": "double" }, { "name": "x", "type": "double" } ] }],
                  "fetchRequests": [{ "name": "large", "entity": "Box", "predicate": "size > 3" }] }
                """)

        @Test func itBuildsAndAStoreOpens() throws {
            let model = NSManagedObjectModel._model(of: schema)
            #expect(model.versionIdentifiers == ["2.0"])
            #expect(model.fetchRequestTemplate(forName: "large")?.predicate != nil)
            let properties = model.entitiesByName["Box"]?.propertiesByName
            #expect(properties?["total"] is NSDerivedAttributeDescription)
            #expect((properties?["spot"] as? NSAttributeDescription)?.preservesValueInHistoryOnDeletion == true)
            try NSPersistentStoreCoordinator(managedObjectModel: model).addPersistentStore(
                ofType: NSSQLiteStoreType, configurationName: nil, at: URL(fileURLWithPath: "/dev/null"))
        }

        @Test func theComputedHashesAreTheFrameworks() throws {
            for (schema, model) in [(schema, ._model(of: schema)), (LibrarySchema._schema, LibrarySchema.model)]
                as [(_Schema, NSManagedObjectModel)]
            {
                let computed = VersionHashes(CoreDataModel(try schema.model.get())).entities
                #expect(model.entityVersionHashesByName.mapValues { $0.base64EncodedString() } == computed)
            }
        }
    }
#endif
