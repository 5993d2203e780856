// Created by modelgen from the model "GitHub".
// This file is yours: once you edit it, modelgen leaves it alone. (1d87d0ea)

import ModelGenRuntime

nonisolated class Author: ManagedObject, ManagedCodable {}
