"""Runs a spaCy pipeline's layers with its own weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from thinc.api import Model

from models.arrays import Floats, Ints, product
from models.compilation import compiled_in_any_order
from models.networks.int8 import Int8Layer, Weights
from models.networks.norm import Norm
from models.networks.window import Window
from models.parsing.layers import layers, weights

Layer = Model[Any, Any]


class Mixer:
    """The last layer of the embedding."""

    def __init__(self, mix: Layer) -> None:
        [maxout], [norm] = layers(mix, "maxout"), layers(mix, "layernorm")
        (self._matrix, self._bias), self._norm = _pieces(maxout), _norm(norm)

    def run(self, features: Floats) -> Floats:
        return _normalized_maxout(product(features, self._matrix) + self._bias, self._norm)


class ParserNetwork:
    def __init__(self, encoder: Layer, parser: Layer, choosers: Sequence[Layer]) -> None:
        pairs = zip(layers(encoder, "maxout"), layers(encoder, "layernorm"), strict=True)
        self._windows = [(Window(*_pieces(maxout), dilation=1), _norm(norm)) for maxout, norm in pairs]

        outputs = [_affine(chooser.get_ref("softmax")) for chooser in choosers]
        # Adding the same to every label's weights changes no order, and centred weights round more finely.
        self._choosers = [
            Int8Layer(Weights.rounded(each - np.median(each, axis=1)[:, None], bias)) for each, bias in outputs
        ]

        matrix, bias = _affine(parser.get_ref("tok2vec").layers[-1])
        lower = weights(parser.get_ref("lower"), "W").transpose(3, 0, 2, 1)  # input, slot, piece, unit
        lower = lower.reshape(len(lower), -1)
        self._slots = Int8Layer(Weights.rounded(product(matrix, lower), product(bias[None], lower)[0]))

    def run(self, rows: Floats, tokens: Ints) -> tuple[Floats, list[Ints]]:
        """From embeddings, what each row adds in each of the parser's slots, and each chooser's label for `tokens`."""
        bounds = np.array([0, len(rows)], np.int32)
        for window, norm in self._windows:
            rows = rows + _normalized_maxout(window.run(rows, bounds), norm)
        return self._slots.run(rows), [chooser.run(rows[tokens]).argmax(axis=1) for chooser in self._choosers]


def _affine(layer: Layer) -> tuple[Floats, Floats]:
    return weights(layer, "W").T, weights(layer, "b")


def _pieces(maxout: Layer) -> tuple[Floats, Floats]:
    """The matrix and bias of one affine layer that gives all the pieces, one after another."""
    return np.concatenate(weights(maxout, "W").transpose(1, 0, 2)).T.copy(), weights(maxout, "b").T.flatten()


def _norm(layer: Layer) -> Norm:
    return Norm(weights(layer, "G").copy(), weights(layer, "b").copy(), 1e-8)


def _normalized_maxout(pieces: Floats, norm: Norm) -> Floats:
    best = np.empty((len(pieces), len(norm.gain)), np.float32)
    _keep_largest(pieces, best)
    return norm.run(best)


@compiled_in_any_order
def _keep_largest(pieces: Floats, best: Floats) -> None:
    """Of up to three pieces."""
    width = best.shape[1]
    for row in range(len(best)):
        second, last = pieces[row, min(width, pieces.shape[1] - width) :], pieces[row, pieces.shape[1] - width :]
        for unit in range(width):
            best[row, unit] = max(pieces[row, unit], max(second[unit], last[unit]))
