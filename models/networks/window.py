"""A layer that reads each row between two neighbours, with four products for two rows where it would take six.

This is Winograd's F(2, 3). The windows of two neighbours cover the rows a, b, c and d. The products are of a - c,
b + c, c - b and b - d, and each of the two outputs is a sum of three of them.
"""

import numpy as np

from models.arrays import Floats, Ints
from models.compilation import compiled
from models.networks.int8 import Int8Layer, Weights

_ABSENT = -1


class Window:
    def __init__(self, matrix: Floats, bias: Floats, dilation: int, steps: Floats | None = None) -> None:
        """`matrix` has the weights of the row before, the row itself and the row after. It may be in whole `steps`."""
        before, own, after = np.split(matrix, 3)
        no_bias, half = np.zeros_like(bias), np.float32(0.5)
        weights = (
            Weights.rounded(before, no_bias, steps),
            Weights.rounded((before + own + after) * half, bias),
            Weights.rounded((before - own + after) * half, no_bias),
            Weights.rounded(after, no_bias, steps),
        )
        self._layers, self._dilation = [Int8Layer(each) for each in weights], dilation

    def run(self, rows: Floats, bounds: Ints) -> Floats:
        """Rows beyond a row's own `bounds` count as zeros."""
        covered = np.empty((len(rows), 4), np.int32)
        covered = covered[: _pair(bounds, self._dilation, covered)]
        mixed = np.empty((4, len(covered), rows.shape[1]), np.float32)
        _mix(rows, np.zeros(rows.shape[1], np.float32), covered, mixed)
        products = [layer.run(inputs) for layer, inputs in zip(self._layers, mixed, strict=True)]
        outputs = np.empty((len(rows), products[0].shape[1]), np.float32)
        _combine(tuple(products), covered, outputs)
        return outputs


@compiled
def _pair(bounds: Ints, dilation: int, covered: Ints) -> int:
    """Lists the four rows of each pair, and counts the pairs. They start at each bound, so the batch changes none."""
    count = 0
    for run in range(len(bounds) - 1):
        first, stop = bounds[run], bounds[run + 1]
        for start in range(first, stop, 2 * dilation):
            for row in range(start, min(start + dilation, stop)):
                for place in range(4):
                    other = row + (place - 1) * dilation
                    covered[count, place] = other if first <= other < stop else _ABSENT
                count += 1
    return count


@compiled
def _mix(rows: Floats, zeros: Floats, covered: Ints, mixed: Floats) -> None:
    for pair in range(len(covered)):
        a = zeros if covered[pair, 0] == _ABSENT else rows[covered[pair, 0]]
        b = rows[covered[pair, 1]]
        c = zeros if covered[pair, 2] == _ABSENT else rows[covered[pair, 2]]
        d = zeros if covered[pair, 3] == _ABSENT else rows[covered[pair, 3]]
        for unit in range(len(zeros)):
            mixed[0, pair, unit], mixed[1, pair, unit] = a[unit] - c[unit], b[unit] + c[unit]
        for unit in range(len(zeros)):
            mixed[2, pair, unit], mixed[3, pair, unit] = c[unit] - b[unit], b[unit] - d[unit]


@compiled
def _combine(products: tuple[Floats, ...], covered: Ints, outputs: Floats) -> None:
    first, second, third, fourth = products
    for pair in range(len(covered)):
        output = outputs[covered[pair, 1]]
        for unit in range(len(output)):
            output[unit] = first[pair, unit] + second[pair, unit] + third[pair, unit]
        if covered[pair, 2] != _ABSENT:
            output = outputs[covered[pair, 2]]
            for unit in range(len(output)):
                output[unit] = second[pair, unit] - third[pair, unit] - fourth[pair, unit]
