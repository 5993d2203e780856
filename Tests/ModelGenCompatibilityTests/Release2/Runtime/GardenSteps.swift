/// The steps that the store records, rewritten as the changelog says. Garden.versions was locked by its upgrade step too.
extension GardenSchema {
    nonisolated static func edibleFromNote(_ step: MigrationStep<V1, V2>) throws {
        try step.forEach(V2.Plant.self) { old, plant in plant.isEdible = old.note == "edible" }
    }

    nonisolated static func heightsInCentimetres(_ step: MigrationStep<V2, V3>) throws {
        try step.forEach(V3.Plant.self) { old, plant in
            if old.height > 0 { plant.height = old.height * 10 }
        }
    }
}
