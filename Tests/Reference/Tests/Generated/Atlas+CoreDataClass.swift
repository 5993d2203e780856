// Created by modelgen from the model "Library".
// This file is yours: once you edit it, modelgen leaves it alone. (64287ac3)

import ModelGenRuntime

nonisolated class Atlas: Book {}
