// Created by modelgen from the model "Library".
// This file is yours: once you edit it, modelgen leaves it alone. (c81f4357)

@_exported public import ModelGenCoreData

@objc(Writer)
nonisolated class Writer: NSManagedObject {}
