"""Reaches into a spaCy component's model for its weights."""

from typing import Any

import numpy as np
from thinc.api import Model

from models.arrays import Floats


def layers(model: Model[Any, Any], name: str) -> list[Model[Any, Any]]:
    return [layer for layer in model.walk(order="dfs_pre") if layer.name == name]


def weights(layer: Model[Any, Any], name: str) -> Floats:
    return np.asarray(layer.get_param(name), np.float32)
