"""Layer normalisation."""

from typing import NamedTuple

import numpy as np

from models.arrays import Floats
from models.compilation import compiled_in_any_order


class Norm(NamedTuple):
    gain: Floats
    bias: Floats
    epsilon: float

    def run(self, rows: Floats) -> Floats:
        normal = np.empty_like(rows)
        _normalize(rows, *self, normal)
        return normal


@compiled_in_any_order
def _normalize(rows: Floats, gain: Floats, bias: Floats, epsilon: float, normal: Floats) -> None:
    width = len(gain)
    for row in range(len(rows)):
        total, squares = np.float32(0), np.float32(0)
        for column in range(width):
            total += rows[row, column]
        mean = total / np.float32(width)
        for column in range(width):
            squares += (rows[row, column] - mean) * (rows[row, column] - mean)
        scale = np.float32(1 / np.sqrt(squares / width + epsilon))
        for column in range(width):
            normal[row, column] = (rows[row, column] - mean) * scale * gain[column] + bias[column]
