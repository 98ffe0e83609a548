"""Writes a student as the file that `models.reader.reader` runs."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from models.arrays import Floats
from trainer.reader.student import ReaderStudent


def write_reader(student: ReaderStudent, sign_weights: Floats, levels: int, path: Path) -> None:
    with torch.no_grad():
        vectors = student.vectors(torch.arange(len(student.known))).numpy()
    scales = np.abs(vectors).max(axis=1).clip(min=1e-6) / levels
    with tempfile.TemporaryDirectory() as scratch:
        exact, rounded = Path(scratch, "float.onnx"), Path(scratch, "int8.onnx")
        example = (torch.from_numpy(vectors[None, :20]),)
        torch.onnx.export(
            student.layers, example, exact, input_names=["words"], dynamic_axes={"words": {1: "tokens"}}, dynamo=False
        )
        # With the full range, processors that lack VNNI overflow.
        quantize_dynamic(exact, rounded, ["MatMul"], per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)
        graph = _rounded_before_windows(onnx.load(rounded))
    np.savez_compressed(
        path,
        graph=np.frombuffer(graph, np.uint8),
        vocabulary=np.frombuffer("\n".join(student.vocabulary.pieces).encode(), np.uint8),
        lemmas=student.vocabulary.lemmas,
        vectors=np.round(vectors / scales[:, None]).astype(np.int8),
        scales=scales,
        signs=sign_weights,
    )


def _rounded_before_windows(model: onnx.ModelProto) -> bytes:
    """The quantiser rounds each window of three rows. Rounding the rows first gives the same, with far less copying."""
    nodes = model.graph.node
    makers = {node.output[0]: node for node in nodes}
    for rounding in nodes:
        window = makers.get(rounding.input[0]) if rounding.op_type == "DynamicQuantizeLinear" else None
        if window is None or window.op_type != "Concat":
            continue
        padding, levels = makers[makers[window.input[0]].input[0]], f"{window.input[1]}/levels"
        rounding.input[0], window.output[0] = window.input[1], rounding.output[0]
        rounding.output[0] = window.input[1] = levels
        padding.input[:] = [levels, padding.input[1], rounding.output[2]]
    del model.graph.value_info[:]
    return bytes(model.SerializeToString())
