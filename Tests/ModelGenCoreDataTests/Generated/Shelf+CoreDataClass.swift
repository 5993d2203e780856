// Created by modelgen from the model "Library".
// This file is yours: once you edit it, modelgen leaves it alone. (eea21c1e)

@_exported public import ModelGenCoreData

nonisolated class Shelf: NSManagedObject {}
