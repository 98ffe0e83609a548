"""A spaCy pipeline's own weights, from token embeddings to tags and parser features, as one onnxruntime graph."""

from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from thinc.api import Model

from models.arrays import Floats


def layers(model: Model[Any, Any], name: str) -> list[Model[Any, Any]]:
    return [layer for layer in model.walk(order="dfs_pre") if layer.name == name]


def weights(layer: Model[Any, Any], name: str) -> Floats:
    return np.asarray(layer.get_param(name), np.float32)


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def apply(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(operator, names, [f"value{len(self.nodes)}"], **attributes))
        return f"value{len(self.nodes) - 1}"

    def affine(self, rows: str, matrix: Floats, bias: Floats) -> str:
        return self.apply("Gemm", rows, np.ascontiguousarray(matrix.T), bias)

    def window_layer(self, rows: str, maxout: Model[Any, Any], norm: Model[Any, Any]) -> str:
        padded = self.apply("Pad", rows, np.array([1, 0, 1, 0]))
        before, after = (self.apply("Slice", padded, np.array([a]), np.array([b])) for a, b in [(0, -2), (2, 2**31)])
        window = self.apply("Concat", before, rows, after, axis=1)
        matrix, bias = weights(maxout, "W"), weights(maxout, "b")
        pieces = [self.affine(window, matrix[:, piece], bias[:, piece]) for piece in range(bias.shape[1])]
        best = self.apply("Max", *pieces)
        normal = self.apply("LayerNormalization", best, weights(norm, "G"), weights(norm, "b"), epsilon=1e-8)
        return self.apply("Add", rows, normal)


def compile_network(encoder: Model[Any, Any], tagger: Model[Any, Any], parser: Model[Any, Any]) -> Any:
    """A session that maps `embeddings` to each row's tag, and to what the row adds in each of the parser's slots."""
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
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it keeps a plan for every batch size that it has seen
    model = helper.make_model(described, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
