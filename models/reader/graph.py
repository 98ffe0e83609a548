"""Takes the weights out of the ONNX graph that `trainer.reader.export` writes."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from models.cache import cached_folder


def weights_in(graph: bytes) -> dict[str, Any]:
    """By the names of the student's parts. They are kept in the cache, since onnx takes half a second to import."""
    digest = hashlib.sha256(graph + Path(__file__).read_bytes()).hexdigest()
    folder = cached_folder(
        f"reader-{digest[:16]}", lambda folder: np.savez(folder / "weights.npz", **_extracted(graph)), doing="Building"
    )
    with np.load(folder / "weights.npz") as arrays:
        return dict(arrays)


def _extracted(graph: bytes) -> dict[str, Any]:
    import onnx
    from onnx.numpy_helper import to_array

    model = onnx.load_from_string(graph).graph
    values = {tensor.name: to_array(tensor) for tensor in model.initializer}
    weights = {name: value for name, value in values.items() if not name.startswith("onnx::")}
    for node in model.node:
        part, _, step = node.name.strip("/").replace("/", ".").rpartition(".")
        if node.op_type == "Constant":
            values[node.output[0]] = to_array(node.attribute[0].t)
        elif node.op_type == "Identity":
            values[node.output[0]] = values[node.input[0]]
        elif node.op_type == "MatMulInteger":
            weights[f"{part}.levels"] = values[node.input[1]]
            weights[f"{part}.steps"] = values[node.input[1].replace("_quantized", "_scale")]
        elif node.op_type == "Gather" and node.input[0].endswith(".by_place"):
            places = values[node.input[1]]  # of each pair of tokens
            weights[f"{part}.by_offset"] = values[node.input[0]][:, np.append(places[-1, :-1], places[0])]
        elif step == "Slice_2" and f"{part}.gate.bias" in values:  # the last row of a window, in the padded passage
            weights[f"{part}.dilation"] = values[node.input[1]] // 2
    return weights
