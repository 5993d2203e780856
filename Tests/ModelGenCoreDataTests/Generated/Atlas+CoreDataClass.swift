// Created by modelgen from the model "Library".
// This file is yours: once you edit it, modelgen leaves it alone. (1f889321)

@_exported public import ModelGenCoreData

@objc(Atlas)
nonisolated class Atlas: Book {}
