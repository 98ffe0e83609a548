"""Runs the layers of `trainer.reader.student` over several passages at once, none of which affects another."""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from models.arrays import Floats, Ints, multiply, whole
from models.compilation import compiled, compiled_in_any_order
from models.networks.int8 import Int8Layer, Weights
from models.networks.norm import Norm
from models.networks.tiles import HEIGHT, WIDTH
from models.networks.window import Window
from models.reader.graph import weights_in
from models.reader.passages import LONGEST_PASSAGE

_FAR = np.float32(20)  # the exponential of minus this is as good as nothing


class ReaderNetwork:
    def __init__(self, graph: bytes) -> None:
        weights = weights_in(graph)
        blocks = [f"blocks.{at}" for at in range(len(weights)) if f"blocks.{at}.norm.bias" in weights]
        self._blocks = [
            (_Convolution if f"{each}.dilation" in weights else _Attention)(weights, each) for each in blocks
        ]
        self._norm, self._head = _norm(weights, "norm"), Int8Layer(_weights(weights, "head"))

    def run(self, words: Floats, passages: Ints) -> Floats:
        rows = words.copy()
        for block in self._blocks:
            block.add_to(rows, passages)
        return self._head.run(self._norm.run(rows))


class _Convolution:
    def __init__(self, weights: dict[str, Any], name: str) -> None:
        self._norm = _norm(weights, f"{name}.norm")
        levels, steps, bias = _weights(weights, f"{name}.value", f"{name}.gate")
        self._window = Window(levels * steps, bias, weights[f"{name}.dilation"].item(), steps)

    def add_to(self, rows: Floats, passages: Ints) -> None:
        _add_gated(self._window.run(self._norm.run(rows), passages), rows)


class _Attention:
    def __init__(self, weights: dict[str, Any], name: str) -> None:
        self._norm, self._by_offset = _norm(weights, f"{name}.norm"), weights[f"{name}.by_offset"].copy()
        self._inward, self._outward = (Int8Layer(_weights(weights, f"{name}.{way}ward")) for way in ("in", "out"))

    def add_to(self, rows: Floats, passages: Ints) -> None:
        parts = self._inward.run(self._norm.run(rows))
        attended = np.empty((len(rows), parts.shape[1] // 3), np.float32)
        _attend(parts, passages, self._by_offset, attended)
        rows += self._outward.run(attended)


def _norm(weights: dict[str, Any], name: str) -> Norm:
    return Norm(weights[f"{name}.weight"], weights[f"{name}.bias"], 1e-5)


def _weights(weights: dict[str, Any], *names: str) -> Weights:
    """Of one layer that gives the outputs of each of `names` in turn."""
    return Weights._make(np.hstack([weights[f"{name}.{part}"] for name in names]) for part in Weights._fields)


@register_jitable(inline="always")
def _exp(power: np.float32) -> np.float32:
    """To a part in 10,000 where it matters, in steps that take eight numbers at once, as the C library's do not."""
    one = np.float32(1)
    small = (-_FAR if power < -_FAR else _FAR if power > _FAR else power) * np.float32(1 / 32)
    root = one + small * (one + small * (np.float32(1 / 2) + small * (np.float32(1 / 6) + small * np.float32(1 / 24))))
    for _ in range(5):
        root *= root
    return root


@compiled
def _add_gated(values_and_gates: Floats, rows: Floats) -> None:
    for row in range(len(rows)):
        gates = values_and_gates[row, rows.shape[1] :]
        for unit in range(rows.shape[1]):
            rows[row, unit] += values_and_gates[row, unit] / (np.float32(1) + _exp(-gates[unit]))


@compiled
def _attend(parts: Floats, passages: Ints, by_offset: Floats, attended: Floats) -> None:
    """`parts` has every head's queries, then their keys, then their values."""
    heads = len(by_offset)
    width = attended.shape[1] // heads
    panel, scale = np.zeros((LONGEST_PASSAGE, WIDTH), np.float32), np.float32(1 / np.sqrt(width))
    for passage in range(len(passages) - 1):
        first, length = passages[passage], passages[passage + 1] - passages[passage]
        height, room = whole(length, HEIGHT), whole(length, WIDTH)
        queries, mixed = np.empty((height, width), np.float32), np.empty((height, width), np.float32)
        keys, values = np.zeros((width, room), np.float32), np.zeros((room, width), np.float32)
        scores, totals = np.empty((height, room), np.float32), np.empty(length, np.float32)
        for head in range(heads):
            for token in range(length):
                query, key = parts[first + token, head * width :], parts[first + token, (heads + head) * width :]
                value = parts[first + token, (2 * heads + head) * width :]
                for unit in range(width):
                    queries[token, unit], values[token, unit] = query[unit] * scale, value[unit]
                for unit in range(width):
                    keys[unit, token] = key[unit]
            multiply(queries[:length], keys, panel, scores)
            _raise_scores(scores[:length], by_offset[head], totals)
            multiply(scores[:length], values, panel, mixed)
            for token in range(length):
                own, share = attended[first + token, head * width :], np.float32(1) / totals[token]
                for unit in range(width):
                    own[unit] = mixed[token, unit] * share


@compiled_in_any_order
def _raise_scores(scores: Floats, by_offset: Floats, totals: Floats) -> None:
    """Turns each token's scores into weights, and sums them. The columns past the last token get none."""
    length, room = scores.shape
    for token in range(length):
        row, biases = scores[token], by_offset[LONGEST_PASSAGE - 1 - token :]
        for other in range(room):
            row[other] += biases[other]
        for other in range(length, room):
            row[other] = -1e9
        best, total = np.int32(-1e9), np.float32(0)  # near enough, and whole numbers are compared eight at once
        for other in range(room):
            best = max(best, np.int32(row[other]))
        for other in range(room):
            row[other] = weight = _exp(row[other] - np.float32(best))
            total += weight
        totals[token] = total
