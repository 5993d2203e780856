// Created by modelgen from the model "Library".
// This file is yours: once you edit it, modelgen leaves it alone. (575781f7)

@_exported public import ModelGenCoreData

@objc(Book)
nonisolated class Book: NSManagedObject {}
