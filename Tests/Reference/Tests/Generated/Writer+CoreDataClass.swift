// Created by modelgen from the model "Library".
// This file is yours: once you edit it, modelgen leaves it alone. (7dd05c1a)

import ModelGenRuntime

nonisolated class Writer: ManagedObject {}
