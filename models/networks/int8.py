"""A layer's matrix product in 8-bit integers. Each row is rounded on its own scale, so none depends on the batch.

The sums are exact, whichever of two ways takes them. onnxruntime is the faster where the processor has instructions for
int8. With AVX2 alone it widens each pair of products to 32 bits, whereas `int8_tile` stays in 16 for a while.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.arrays import Floats, Ints, whole
from models.cache import cached_folder
from models.compilation import compiled, compiled_in_any_order, processor_features
from models.networks.tiles import HEIGHT, STEPS, WIDTH, int8_tile

Levels = NDArray[np.uint8]

_ZERO, _INPUT_LEVELS = 128, 127
_FINEST = np.float32(1e-12)
_WEIGHT_LEVELS = 63  # with all 127, a pair of products overflows 16 bits
_RUN = 4 * STEPS  # inputs. Of every four, the first two go to one 16-bit sum and the others to another.
_IN_FIRST_SUM = np.resize(np.array([1, 1, 0, 0], np.float32), _RUN)


class Weights(NamedTuple):
    levels: NDArray[np.int8]  # input, output
    steps: Floats  # by output: what one level is worth
    bias: Floats

    @classmethod
    def rounded(cls, matrix: Floats, bias: Floats, steps: Floats | None = None) -> "Weights":
        if steps is None:
            steps = np.abs(matrix).max(axis=0).clip(min=_FINEST) / _WEIGHT_LEVELS
        return cls(np.round(matrix / steps).astype(np.int8), steps, bias)


class Int8Layer:
    def __init__(self, weights: Weights) -> None:
        self._spare = -len(weights.levels) % _RUN
        weights = weights._replace(levels=np.ascontiguousarray(np.pad(weights.levels, [(0, self._spare), (0, 0)])))
        self._longest = _longest_inputs(weights.levels)
        graph = _graph()  # on any processor, since a cache may be filled on one and only read on another
        self._product = _TiledProduct(weights) if has_only_avx2() else _RuntimeProduct(weights, graph)

    def run(self, rows: Floats) -> Floats:
        rows = np.pad(rows, [(0, 0), (0, self._spare)]) if self._spare else rows
        levels, steps = np.empty(rows.shape, np.uint8), np.empty(len(rows), np.float32)
        _round(rows, rows.view(np.int32), self._longest, levels, steps)
        return self._product.run(levels, steps)


def has_only_avx2() -> bool:
    features = processor_features()
    return "+avx2" in features and not {"+avxvnni", "+avx512vnni"} & set(features)


def _longest_inputs(weights: NDArray[np.int8]) -> np.float32:
    """How long the inputs of a 16-bit sum may be, as a vector: no sum is more than that times its weights' length."""
    by_sum = weights.reshape(-1, STEPS, 2, 2, weights.shape[1]).astype(np.float32)
    longest_weights = np.sqrt(np.square(by_sum).sum(axis=(1, 3)).max(initial=1))
    rounding = np.sqrt(_RUN / 2) / 2 + 1  # half a level in each input, and one to spare
    return np.float32(np.iinfo(np.int16).max / longest_weights - rounding)


@compiled_in_any_order
def _round(rows: Floats, bits: Ints, longest: np.float32, levels: Levels, steps: Floats) -> None:
    """Each row's step is the finest on which it fits 8 bits, and none of its sums can overflow 16.

    Without their signs, the floats' `bits` rank as the floats do, and are compared eight at once.
    """
    for at in range(len(rows)):
        row, peak, squares = rows[at], np.int32(0), np.float32(0)
        for column in range(len(row)):
            peak = max(peak, np.int32(bits[at, column] & 0x7FFFFFFF))
        for start in range(0, len(row), _RUN):
            run, first, both = row[start:], np.float32(0), np.float32(0)
            for column in range(_RUN):
                square = run[column] * run[column]
                first, both = first + square * _IN_FIRST_SUM[column], both + square
            squares = max(squares, max(first, both - first))
        steps[at] = max(
            np.int32(peak).view(np.float32) / np.float32(_INPUT_LEVELS), np.sqrt(squares) / longest, _FINEST
        )
    for at in range(len(rows)):
        scale = np.float32(1) / steps[at]
        for column in range(rows.shape[1]):
            levels[at, column] = np.int32(rows[at, column] * scale + np.float32(_ZERO + 0.5))


class _TiledProduct:
    def __init__(self, weights: Weights) -> None:
        self._outputs = len(weights.bias)
        spare = -self._outputs % WIDTH
        levels = np.pad(weights.levels, [(0, 0), (0, spare)])
        count = levels.shape[1] // WIDTH
        by_sum = levels.reshape(-1, STEPS, 4, count, WIDTH).transpose(3, 0, 1, 4, 2).reshape(count, -1, STEPS, 32, 2)
        # A sum starts from minus what the inputs' zero will add. It may wrap on the way, but ends in range.
        firsts = (-_ZERO * by_sum.sum(axis=(2, 4))).astype(np.int16, order="C").view(np.int8)
        runs = np.concatenate([firsts, by_sum.reshape(*firsts.shape[:2], -1)], axis=2)
        endings = [np.pad(each, (0, spare)).astype(np.float32).view(np.int8) for each in (weights.steps, weights.bias)]
        self._panels = _aligned(np.hstack([part.reshape(count, -1) for part in (runs, *endings)]))

    def run(self, levels: Levels, steps: Floats) -> Floats:
        outputs = np.empty((whole(len(levels), HEIGHT), len(self._panels) * WIDTH), np.float32)
        _multiply_tiles(levels, steps, self._panels, outputs)
        return np.ascontiguousarray(outputs[: len(levels), : self._outputs])


def _aligned(array: NDArray[np.int8]) -> NDArray[np.int8]:
    """A load that straddles two lines of the processor's cache takes twice as long."""
    room = np.empty(array.size + 64, np.int8)
    aligned = room[-room.ctypes.data % 64 :][: array.size].reshape(array.shape)
    aligned[:] = array
    return aligned


@compiled
def _multiply_tiles(levels: Levels, steps: Floats, panels: NDArray[np.int8], outputs: Floats) -> None:
    for row in range(0, len(levels), HEIGHT):
        for panel in range(len(panels)):
            int8_tile(row, panel * WIDTH, levels, panels[panel], outputs, steps)


class _RuntimeProduct:
    def __init__(self, weights: Weights, graph: Path) -> None:
        self._weights, self._session = weights, _session(graph)

    def run(self, levels: Levels, steps: Floats) -> Floats:
        [sums] = self._session.run(None, {"levels": levels, "weights": self._weights.levels})
        outputs = np.empty(sums.shape, np.float32)
        _rescale(sums, steps, self._weights.steps, self._weights.bias, outputs)
        return outputs


@compiled
def _rescale(sums: Ints, row_steps: Floats, column_steps: Floats, bias: Floats, outputs: Floats) -> None:
    for row in range(len(outputs)):
        step = row_steps[row]
        for column in range(len(bias)):
            outputs[row, column] = np.float32(sums[row, column]) * step * column_steps[column] + bias[column]


def _graph() -> Path:
    """Kept in the cache, since onnx takes half a second to import."""

    def build(folder: Path) -> None:
        import onnx.parser

        text = f"""<ir_version: 8, opset_import: ["": 17]>
            product (uint8[m, k] levels, int8[k, n] weights) => (int32[m, n] sums) <uint8 zero = {{{_ZERO}}}>
            {{ sums = MatMulInteger(levels, weights, zero) }}"""
        onnx.save(onnx.parser.parse_model(text), folder / "product.onnx")

    return cached_folder("int8-product-1", build, doing="Building") / "product.onnx"


@cache
def _session(graph: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it keeps a plan for every size that it has seen
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
