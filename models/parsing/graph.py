"""A spaCy pipeline's own weights, from token embeddings to tags and parser features, as one ONNX graph."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from thinc.api import Model

from models.arrays import Floats
from models.parsing.layers import layers, weights

_ONE, _ZERO_POINT = np.array(1, np.float32), np.array(128, np.uint8)
_WEIGHT_LEVELS = 63  # with all 127, processors that lack VNNI overflow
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
        return self.apply("Gemm", rows, np.ascontiguousarray(matrix.T), bias)

    def int8_affine(self, rounded: str, step: str, matrix: Floats, bias: Floats) -> str:
        steps = np.abs(matrix).max(axis=1) / _WEIGHT_LEVELS
        levels = np.round(matrix.T / steps).astype(np.int8, order="C")
        product = self.apply(
            "MatMulIntegerToFloat", rounded, levels, _ONE, steps, _ZERO_POINT, domain=_RUNTIME_OPERATORS
        )
        return self.apply("Add", self.apply("Mul", product, step), bias)

    def window_layer(self, rows: str, maxout: Model[Any, Any], norm: Model[Any, Any]) -> str:
        padded = self.apply("Pad", rows, np.array([1, 0, 1, 0]))
        before, after = (self.apply("Slice", padded, np.array([a]), np.array([b])) for a, b in [(0, -2), (2, 2**31)])
        window = self.apply("Concat", before, rows, after, axis=1)
        # Each row is rounded to int8 on its own scale, so that no row's result depends on the rest of the batch.
        peak = self.apply("ReduceMax", self.apply("Abs", window), axes=[1])
        step = self.apply("Max", self.apply("Mul", peak, _ONE / 127), _ONE * 1e-9)
        rounded = self.apply("QuantizeLinear", self.apply("Div", window, step), _ONE, _ZERO_POINT)
        matrix, bias = weights(maxout, "W"), weights(maxout, "b")
        pieces = [self.int8_affine(rounded, step, matrix[:, piece], bias[:, piece]) for piece in range(bias.shape[1])]
        best = self.apply("Max", *pieces)
        normal = self.apply("LayerNormalization", best, weights(norm, "G"), weights(norm, "b"), epsilon=1e-8)
        return self.apply("Add", rows, normal)


def build_graph(encoder: Model[Any, Any], tagger: Model[Any, Any], parser: Model[Any, Any]) -> bytes:
    """It maps `embeddings` to each row's tag, and to what the row adds in each of the parser's slots."""
    graph = _Graph()
    rows = "embeddings"
    for maxout, norm in zip(layers(encoder, "maxout"), layers(encoder, "layernorm"), strict=True):
        rows = graph.window_layer(rows, maxout, norm)

    softmax = tagger.get_ref("softmax")
    tags = graph.apply("ArgMax", graph.affine(rows, weights(softmax, "W"), weights(softmax, "b")), axis=1, keepdims=0)

    narrow = parser.get_ref("tok2vec").layers[-1]
    narrowed = graph.affine(rows, weights(narrow, "W"), weights(narrow, "b"))
    lower = weights(parser.get_ref("lower"), "W").transpose(3, 0, 2, 1)  # input, slot, piece, unit
    slots = graph.apply("MatMul", narrowed, lower.reshape(len(lower), -1))

    described = helper.make_graph(
        graph.nodes,
        "pipeline",
        [helper.make_tensor_value_info("embeddings", TensorProto.FLOAT, ["rows", weights(narrow, "W").shape[1]])],
        [
            helper.make_tensor_value_info(tags, TensorProto.INT64, None),
            helper.make_tensor_value_info(slots, TensorProto.FLOAT, None),
        ],
        graph.constants,
    )
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_OPERATORS, 1)]
    return bytes(helper.make_model(described, opset_imports=operators, ir_version=8).SerializeToString())
