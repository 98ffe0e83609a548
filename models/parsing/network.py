"""Runs the graphs of `models.parsing.graph`, which are kept in the cache since onnx takes half a second to import."""

import hashlib
from pathlib import Path
from typing import Any

import onnxruntime
from thinc.api import Model

from models.cache import cached_folder
from models.parsing.layers import weights


def load_network(encoder: Model[Any, Any], parser: Model[Any, Any], *choosers: Model[Any, Any]) -> Any:
    return _load("build_graph", encoder, parser, *choosers)


def load_mixer(mix: Model[Any, Any]) -> Any:
    return _load("build_mixer", mix)


def _load(builder: str, *models: Model[Any, Any]) -> Any:
    digest = hashlib.sha256(Path(__file__).with_name("graph.py").read_bytes())
    for layer in (layer for model in models for layer in model.walk()):
        for name in layer.param_names:
            digest.update(weights(layer, name).tobytes())

    def build(folder: Path) -> None:
        from models.parsing import graph

        (folder / "parser.onnx").write_bytes(getattr(graph, builder)(*models))

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it keeps a plan for every batch size that it has seen
    folder = cached_folder(f"parser-{digest.hexdigest()[:16]}", build, doing="Building")
    return onnxruntime.InferenceSession(folder / "parser.onnx", options, ["CPUExecutionProvider"])
