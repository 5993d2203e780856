// Created by modelgen from the model "Library".
// This file is yours: once you edit it, modelgen leaves it alone. (82dc8549)

import ModelGenRuntime

nonisolated class Shelf: ManagedObject {}
