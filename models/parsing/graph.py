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
        return self.apply("Add", self.apply("Mul", self.int8_product(rounded, matrix), step), bias)

    def int8_product(self, rounded: str, matrix: Floats) -> str:
        steps = np.abs(matrix).max(axis=1) / _WEIGHT_LEVELS
        levels = np.round(matrix.T / steps).astype(np.int8, order="C")
        return self.apply("MatMulIntegerToFloat", rounded, levels, _ONE, steps, _ZERO_POINT, domain=_RUNTIME_OPERATORS)

    def int8_rankings(self, rows: str, affines: list[tuple[Floats, Floats]]) -> list[str]:
        """Scores in the right order within a row. With the bias as four more inputs, no row needs rescaling."""
        padded = self.apply("Pad", rows, np.array([0, 0, 0, 4]), _ONE)
        rounded, _ = self.rounded(padded, self.largest(self.apply("Abs", padded)))
        matrices = (np.hstack([matrix, np.tile(bias[:, None] / 4, 4)]) for matrix, bias in affines)
        # Adding the same to every label's weights changes no order, and centred weights round more finely.
        return [self.int8_product(rounded, matrix - np.median(matrix, axis=0)) for matrix in matrices]

    def rounded(self, rows: str, peaks: str) -> tuple[str, str]:
        """Each row in int8 on its own scale, so that none depends on the rest of the batch; and the scales."""
        steps = self.apply("Max", self.apply("Mul", peaks, _ONE / 127), _ONE * 1e-9)
        zero_points = self.apply("Expand", _ZERO_POINT, self.apply("Shape", steps))
        return self.apply("QuantizeLinear", rows, steps, zero_points, axis=0), steps

    def neighbours(self, rows: str) -> str:
        """For each row, the positions of the one before, itself and the one after. The rows at both ends are gaps."""
        count, zero, one = self.apply("Squeeze", self.apply("Shape", rows, end=1)), np.array(0), np.array(1)
        positions = self.apply("Unsqueeze", self.apply("Range", zero, count, one), np.array([1]))
        return self.apply("Clip", self.apply("Add", positions, np.arange(-1, 2)), zero, self.apply("Sub", count, one))

    def window_layer(self, rows: str, neighbours: str, maxout: Model[Any, Any], norm: Model[Any, Any]) -> str:
        peaks = self.largest(self.apply("Gather", self.largest(self.apply("Abs", rows)), neighbours))
        rounded, steps = self.rounded(self.apply("Flatten", self.apply("Gather", rows, neighbours)), peaks)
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


def build_graph(encoder: Model[Any, Any], parser: Model[Any, Any], *choosers: Model[Any, Any]) -> bytes:
    """It maps `embeddings` to what each row adds in each of the parser's slots, and to its scores for each chooser."""
    graph = _Graph()
    rows = "embeddings"
    neighbours = graph.neighbours(rows)
    for maxout, norm in zip(layers(encoder, "maxout"), layers(encoder, "layernorm"), strict=True):
        rows = graph.window_layer(rows, neighbours, maxout, norm)

    outputs = [(weights(layer, "W"), weights(layer, "b")) for layer in (each.get_ref("softmax") for each in choosers)]
    # Several choosers have up to 2,000 labels between them, which in full precision cost more than the encoder.
    scores = graph.int8_rankings(rows, outputs) if len(outputs) > 1 else [graph.affine(rows, *outputs[0])]

    narrow = parser.get_ref("tok2vec").layers[-1]
    narrowed = graph.affine(rows, weights(narrow, "W"), weights(narrow, "b"))
    lower = weights(parser.get_ref("lower"), "W").transpose(3, 0, 2, 1)  # input, slot, piece, unit
    slots = graph.apply("MatMul", narrowed, lower.reshape(len(lower), -1))

    return graph.serialized("embeddings", weights(narrow, "W").shape[1], [slots, *scores])


def build_mixer(mix: Model[Any, Any]) -> bytes:
    """The last layer of the embedding. It maps `features`, the rows looked up for each form, to `embeddings`."""
    graph = _Graph()
    [maxout], [norm] = layers(mix, "maxout"), layers(mix, "layernorm")
    matrix, bias = _pieces(maxout)
    embeddings = graph.normalized_maxout(graph.affine("features", matrix, bias), norm)
    return graph.serialized("features", matrix.shape[1], [embeddings])
