"""Runs a language's reader over a batch of parsed reviews."""

from collections.abc import Sequence
from functools import cache
from importlib import resources
from itertools import pairwise
from typing import IO, NamedTuple

import numpy as np

from models.arrays import Floats, Ints, product, weighted_sums
from models.parsing.parse import Parse
from models.reader.decoding import decode
from models.reader.network import ReaderNetwork
from models.reader.passages import passage_bounds
from models.reader.spelling import NO_LEMMAS, Speller

_TOKENS_AT_ONCE = 512  # few enough for the intermediate results to stay in the processor's cache


class Findings(NamedTuple):
    tags: Floats  # token, tag
    # The rest have a row for each possible opinion; see `Candidates`.
    targets: Ints
    cues: Ints
    polarities: Floats
    realities: Floats  # the chance that it is an opinion at all


class ReaderWeights:
    """Its file is a NumPy archive: an ONNX graph, the word pieces with their int8 vectors, and the signs' weights."""

    def __init__(self, file: IO[bytes]) -> None:
        with np.load(file, allow_pickle=False) as arrays:
            self.network = ReaderNetwork(arrays["graph"].tobytes())
            self.speller = Speller(arrays["vocabulary"].tobytes().decode().split("\n"), arrays.get("lemmas", NO_LEMMAS))
            self.vectors, self.scales, self.signs = arrays["vectors"], arrays["scales"], arrays["signs"]


class Reader(NamedTuple):
    lang: str
    weights: ReaderWeights

    def find(self, texts: Sequence[str], parse: Parse) -> Findings:
        own = self.weights
        runs, rows, weights = own.speller.spell(texts, [self.lang] * len(texts), parse.tokens, parse.review_bounds)
        weights *= own.scales[rows]
        passages, parts = passage_bounds(parse), []
        edges = np.unique(np.searchsorted(passages, np.arange(0, passages[-1], _TOKENS_AT_ONCE)))
        for low, high in pairwise([0, *edges[1:].tolist(), len(passages) - 1]):
            first, bounds = passages[low], passages[low : high + 1] - passages[low]
            words = weighted_sums(own.vectors, runs[first : passages[high] + 1], rows.view(np.int32), weights)
            outputs = own.network.run(words, bounds)
            tags, (targets, cues, polarities, signs) = decode(outputs, parse.tokens[first : passages[high]], bounds)
            realities = 1 / (1 + np.exp(-product(signs, own.signs[:, None])[:, 0]))
            parts.append((tags, np.where(targets < 0, targets, targets + first), cues + first, polarities, realities))
        return Findings._make(map(np.concatenate, zip(*parts, strict=True)))


def load_reader(lang: str) -> Reader:
    """English has weights of its own. All other languages share theirs."""
    return Reader(lang, _weights("en" if lang == "en" else "multilingual"))


@cache
def _weights(name: str) -> ReaderWeights:
    with (resources.files("models") / "readers" / f"{name}.npz").open("rb") as file:
        return ReaderWeights(file)
