"""A frozen sentence transformer, in int8, that describes quotes for the teacher."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoModel, AutoTokenizer

from models.arrays import Floats, unit
from trainer.encoder.quotes import Excerpt

_LONGEST, _PIECES_A_BATCH = 48, 500  # word pieces


class _States(torch.nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.model = AutoModel.from_pretrained(name, attn_implementation="eager")

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        states: torch.Tensor = self.model.encoder(self.model.embeddings(input_ids=ids))[0]
        return states


class Transformer:
    def __init__(self, name: str) -> None:
        self.tokenizer, network = AutoTokenizer.from_pretrained(name), _States(name).eval()
        self.width: int = network.model.config.hidden_size
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        with tempfile.TemporaryDirectory() as scratch:
            exact, rounded = Path(scratch, "float.onnx"), Path(scratch, "int8.onnx")
            example, axes = (torch.ones(2, 5, dtype=torch.long),), {"ids": {0: "texts", 1: "pieces"}}
            torch.onnx.export(network, example, exact, input_names=["ids"], dynamic_axes=axes, dynamo=False)
            quantize_dynamic(exact, rounded, ["MatMul"], True, reduce_range=True, weight_type=QuantType.QInt8)
            self._session = onnxruntime.InferenceSession(rounded, options, ["CPUExecutionProvider"])

    def encode(self, texts: Sequence[str]) -> Floats:
        means = {text: states.mean(axis=0) for text, states, _ in self._read(texts)}
        return unit(np.array([means[text] for text in texts]))

    def describe(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        """Excerpt, view, dimension. The views: its target and its cue in place, all of it, and its bare phrase."""
        views = np.zeros((len(excerpts), 4, self.width), np.float16)
        places: dict[str, list[int]] = {}
        for place, excerpt in enumerate(excerpts):
            places.setdefault(excerpt.text, []).append(place)
        for text, states, offsets in self._read(list(places)):
            for place in places[text]:
                spans = (excerpts[place].target, excerpts[place].cue)
                inside = [(offsets[:, 1] > start) & (offsets[:, 0] < end) & (start < end) for start, end in spans]
                views[place, :3] = unit(np.array([*inside, np.ones(len(states))], np.float32) @ states)
        views[:, 3] = self.encode([excerpt.phrase for excerpt in excerpts])
        return views

    def _read(self, texts: Sequence[str]) -> Iterator[tuple[str, Floats, np.ndarray]]:
        """Each distinct text, with a state and offsets for each piece. Texts of one length go together, unpadded."""
        texts = list(dict.fromkeys(texts))
        pieces = self.tokenizer(texts, truncation=True, max_length=_LONGEST, return_offsets_mapping=True)
        ids, offsets = pieces["input_ids"], pieces["offset_mapping"]
        lengths = np.array(list(map(len, ids)))
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for batch in np.array_split(alike, -(-len(alike) * length // _PIECES_A_BATCH)):
                states = self._session.run(None, {"ids": np.array([ids[at] for at in batch], np.int64)})[0]
                yield from ((texts[at], own, np.array(offsets[at])) for at, own in zip(batch, states, strict=True))
