// Created by modelgen from the model "Library".
// This file is yours: once you edit it, modelgen leaves it alone. (ea3e2cb4)

import ModelGenRuntime

nonisolated class Book: ManagedObject {}
