"""A spaCy pipeline's own weights, as ONNX graphs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from thinc.api import Model

from models.arrays import Floats
from models.parsing.layers import layers, weights

_ONE, _ZERO_POINT = np.array(1, np.float32), np.array(128, np.uint8)
_WEIGHT_LEVELS = 63  # with all 127, processors that lack VNNI overflow
_FLOAT = TensorProto.FLOAT
_RUNTIME_OPERATORS = "com.microsoft"


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def apply(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(operator, names, [f"value{len(self.nodes)}"], **attributes))
        return f"value{len(self.nodes) - 1}"

    def affine(self, rows: str, matrix: Floats, bias: Floats) -> str:
        # Gemm, which a plain MatMul and Add would become, spends longer on copying the bias than on multiplying.
        product = self.apply("FusedMatMul", rows, np.ascontiguousarray(matrix.T), domain=_RUNTIME_OPERATORS)
        return self.apply("Add", product, bias)

    def int8_affine(self, rounded: str, step: str, matrix: Floats, bias: Floats) -> str:
        steps = np.abs(matrix).max(axis=1) / _WEIGHT_LEVELS
        levels = np.round(matrix.T / steps).astype(np.int8, order="C")
        product = self.apply(
            "MatMulIntegerToFloat", rounded, levels, _ONE, steps, _ZERO_POINT, domain=_RUNTIME_OPERATORS
        )
        return self.apply("Add", self.apply("Mul", product, step), bias)

    def neighbours(self, rows: str) -> str:
        """For each row, the positions of the one before, itself and the one after. The rows at both ends are gaps."""
        count, zero, one = self.apply("Squeeze", self.apply("Shape", rows, end=1)), np.array(0), np.array(1)
        positions = self.apply("Unsqueeze", self.apply("Range", zero, count, one), np.array([1]))
        return self.apply("Clip", self.apply("Add", positions, np.arange(-1, 2)), zero, self.apply("Sub", count, one))

    def window_layer(self, rows: str, neighbours: str, maxout: Model[Any, Any], norm: Model[Any, Any]) -> str:
        # Each window is rounded to int8 on its own scale, so that no row's result depends on the rest of the batch.
        peaks = self.largest(self.apply("Gather", self.largest(self.apply("Abs", rows)), neighbours))
        steps = self.apply("Max", self.apply("Mul", peaks, _ONE / 127), _ONE * 1e-9)
        zero_points = self.apply("Expand", _ZERO_POINT, self.apply("Shape", steps))
        windows = self.apply("Flatten", self.apply("Gather", rows, neighbours))
        rounded = self.apply("QuantizeLinear", windows, steps, zero_points, axis=0)
        pieces = self.int8_affine(rounded, self.apply("Unsqueeze", steps, np.array([1])), *_pieces(maxout))
        return self.apply("Add", rows, self.normalized_maxout(pieces, norm))

    def largest(self, values: str) -> str:
        return self.apply("ReduceMax", values, axes=[1], keepdims=0)

    def normalized_maxout(self, pieces: str, norm: Model[Any, Any]) -> str:
        gain = weights(norm, "G")
        best = self.largest(self.apply("Reshape", pieces, np.array([0, -1, gain.size])))
        return self.apply("LayerNormalization", best, gain, weights(norm, "b"), epsilon=1e-8)

    def serialized(self, source: str, width: int, outputs: list[str]) -> bytes:
        described = helper.make_graph(
            self.nodes,
            "pipeline",
            [helper.make_tensor_value_info(source, _FLOAT, ["rows", width])],
            [helper.make_tensor_value_info(name, _FLOAT, None) for name in outputs],
            self.constants,
        )
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_OPERATORS, 1)]
        return bytes(helper.make_model(described, opset_imports=operators, ir_version=8).SerializeToString())


def _pieces(maxout: Model[Any, Any]) -> tuple[Floats, Floats]:
    """The matrix and bias of one affine layer that gives all the pieces, one after another."""
    return np.concatenate(weights(maxout, "W").transpose(1, 0, 2)), weights(maxout, "b").T.flatten()


def build_graph(encoder: Model[Any, Any], tagger: Model[Any, Any], parser: Model[Any, Any]) -> bytes:
    """It maps `embeddings` to each row's scores of the tags, and to what the row adds in each of the parser's slots."""
    graph = _Graph()
    rows = "embeddings"
    neighbours = graph.neighbours(rows)
    for maxout, norm in zip(layers(encoder, "maxout"), layers(encoder, "layernorm"), strict=True):
        rows = graph.window_layer(rows, neighbours, maxout, norm)

    softmax = tagger.get_ref("softmax")
    tags = graph.affine(rows, weights(softmax, "W"), weights(softmax, "b"))

    narrow = parser.get_ref("tok2vec").layers[-1]
    narrowed = graph.affine(rows, weights(narrow, "W"), weights(narrow, "b"))
    lower = weights(parser.get_ref("lower"), "W").transpose(3, 0, 2, 1)  # input, slot, piece, unit
    slots = graph.apply("MatMul", narrowed, lower.reshape(len(lower), -1))

    return graph.serialized("embeddings", weights(narrow, "W").shape[1], [tags, slots])


def build_mixer(mix: Model[Any, Any]) -> bytes:
    """The last layer of the embedding. It maps `features`, the rows looked up for each form, to `embeddings`."""
    graph = _Graph()
    [maxout], [norm] = layers(mix, "maxout"), layers(mix, "layernorm")
    matrix, bias = _pieces(maxout)
    embeddings = graph.normalized_maxout(graph.affine("features", matrix, bias), norm)
    return graph.serialized("features", matrix.shape[1], [embeddings])
